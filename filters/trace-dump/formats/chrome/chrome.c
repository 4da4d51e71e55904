#include "formats/chrome/chrome.h"

#include <errno.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/units.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

struct chrome
chrome_start(struct input *in, struct sink *out)
{
	return (struct chrome){
		.in = in, .out = out, .names = TABLE_OF(struct str), .npu_pids = TABLE_OF(char)};
}

/* Microseconds to nanoseconds, with a short way for the usual three decimals. */
static inline bool
parse_time(struct str text, int64_t *ns)
{
	struct str whole = {text.ptr, text.len - 4};
	uint64_t fraction;

	if (whole.len - 1 < 15 && text.ptr[whole.len] == '.' && text.ptr[0] != '-' &&
	    num_int_padded(whole, ns) && num_digits(text.ptr + whole.len + 1, 3, &fraction)) {
		*ns = *ns * 1000 + (int64_t)fraction;
		return true;
	}
	return units_decimal(text_trim(text), 3, ns);
}

static bool
take_time(struct chrome *chrome, enum chrome_key key, int64_t *ns)
{
	struct str text = chrome->event.fields[key];

	if (parse_time(text, ns))
		return true;
	if (!text.ptr)
		input_fail(chrome->in, "an event has no ts");
	else
		input_fail(chrome->in, "%s '%.*s' is not a time that fits 64 bits of nanoseconds",
		           key == KEY_TS ? "ts" : "dur", STR_SHOWN(text));
	return false;
}

/* Writers mix "0x1f" and 31. */
static struct flow
flow_with_id(struct chrome *chrome, enum link_type type, enum flow_role role, struct str id)
{
	if (str_starts(id, "0x")) {
		char *end;

		chrome->text.len = 0;
		buf_add(&chrome->text, id);
		errno = 0;
		uint64_t number = strtoull(buf_cstr(&chrome->text), &end, 16);

		if (!errno && end == chrome->text.ptr + id.len)
			return flow_numbered(type, role, number);
	}
	return flow_named(type, role, id);
}

static void
take_flow(struct chrome *chrome, char phase)
{
	const struct str *fields = chrome->event.fields;
	struct str id = fields[KEY_ID];
	enum lane lane = LANE_THREAD;
	enum link_type type;
	int64_t ts;

	if (!kineto_flow_type(fields[KEY_CAT], fields[KEY_NAME], &type) ||
	    (chrome->ascend && !ascend_json_flow(chrome, &type, &lane, &id)) ||
	    !take_time(chrome, KEY_TS, &ts))
		return;
	struct flow flow = flow_with_id(chrome, type,
	                                phase == 's'   ? FLOW_START
	                                : phase == 't' ? FLOW_STEP
	                                               : FLOW_TARGET,
	                                id);
	const struct str scope[] = {fields[KEY_CAT], fields[KEY_NAME],
	                            chrome->event.local_id ? chrome_pid(chrome) : STR("")};

	flow.scope = table_hash(chrome_join(chrome, 'f', scope, 3));
	sink_flow(chrome->out, chrome_track(chrome, lane), ts, &flow,
	          phase == 'f' && !str_is(fields[KEY_BP], "e"));
}

bool
chrome_counter_value(struct chrome *chrome, struct str json)
{
	struct str text = json_text(json, &chrome->text);
	struct number number;

	chrome->value.len = 0;
	if (!words_not_finite(text) && number_parse(text, &number))
		number_put(&chrome->value, number);
	else if (words_not_finite(text) || json_is_number(text))
		sink_repair(chrome->out, NOT_FINITE);
	else
		return false;
	return true;
}

static void
take_counters(struct chrome *chrome, struct event *event)
{
	const struct chrome_event *source = &chrome->event;
	struct str id = source->fields[KEY_ID];
	struct buf *name = &chrome->link;

	event->kind = KIND_COUNTER;
	if (chrome->ascend && ascend_json_counter(chrome, event))
		return;
	for (size_t i = 0; i < source->arg_count; i++) {
		const struct json_member *member = &source->scan.members[i];

		if (!chrome_counter_value(chrome, json_member_value(&source->args, member)))
			continue;
		name->len = 0;
		buf_add(name, source->fields[KEY_NAME]);
		if (id.len)
			buf_printf(name, " id: %.*s", (int)id.len, id.ptr);
		if (member->key_len)
			buf_add_char(name, ' ');
		buf_add(name, text_of_json(json_member_key(&source->args, member), &chrome->text));
		const struct str key[] = {STR("counter"), chrome_pid(chrome), buf_str(name)};

		event->name = buf_str(name);
		event->value = buf_str(&chrome->value);
		event->track = chrome_named_track(chrome, chrome_join(chrome, LANE_NAMED, key, 3),
		                                  key[1], key[2]);
		sink_put(chrome->out, event);
	}
}

static void
take_async(struct chrome *chrome, struct event *event, char phase)
{
	const struct str *fields = chrome->event.fields;
	const struct str key[] = {
		STR("async"),
		fields[KEY_CAT],
		fields[KEY_SCOPE],
		fields[KEY_ID],
		chrome->event.local_id ? chrome_pid(chrome) : STR(""),
		strchr("ben", phase) ? STR("") : fields[KEY_NAME],
	};

	event->track = chrome_named_track(chrome, chrome_join(chrome, LANE_NAMED, key, 6),
	                                  chrome_pid(chrome), event->name);
	if (phase == 'b' || phase == 'S') {
		sink_begin(chrome->out, event);
	} else if (phase == 'e' || phase == 'F') {
		sink_end(chrome->out, event);
	} else {
		event->kind = KIND_INSTANT;
		sink_nest(chrome->out, event);
	}
}

static void
take_instant(struct chrome *chrome, struct event *event)
{
	struct str scope = chrome->event.fields[KEY_S], global = STR("global");

	event->kind = KIND_INSTANT;
	if (str_is(scope, "g"))
		event->track = chrome_named_track(
			chrome, chrome_join(chrome, LANE_NAMED, &global, 1), STR(""), global);
	else if (str_is(scope, "p"))
		event->track = chrome_track(chrome, LANE_PROCESS);
	sink_put(chrome->out, event);
}

static void
take_on_thread(struct chrome *chrome, struct event *event, char phase)
{
	const struct str *fields = chrome->event.fields;
	bool flow_in = str_is(fields[KEY_FLOW_IN], "true"),
	     flow_out = str_is(fields[KEY_FLOW_OUT], "true");
	struct flow flow;

	if (fields[KEY_BIND_ID].len && (flow_in || flow_out)) {
		flow = flow_with_id(chrome, LINK_FLOW,
		                    !flow_in   ? FLOW_START
		                    : flow_out ? FLOW_STEP
		                               : FLOW_TARGET,
		                    fields[KEY_BIND_ID]);
		event->flows = &flow;
		event->flow_count = 1;
	}
	if (!chrome->has_slices)
		ascend_json_notice(chrome);
	chrome->has_slices = true;
	(chrome->ascend ? ascend_json_classify : kineto_classify)(chrome, event);
	if (phase == 'B') {
		sink_begin(chrome->out, event);
	} else if (phase == 'E') {
		sink_end(chrome->out, event);
	} else if (phase != 'X') {
		take_instant(chrome, event);
	} else if (!fields[KEY_DUR].ptr) {
		sink_repair(chrome->out, "an X event has no dur; it was read as never ended");
		event->unended = true;
		sink_put(chrome->out, event);
	} else if (take_time(chrome, KEY_DUR, &event->dur)) {
		sink_put_enclosing(chrome->out, event);
	}
	event->flows = NULL;
}

void
chrome_take_event(struct chrome *chrome)
{
	const struct str *fields = chrome->event.fields;
	struct event event = {.category = fields[KEY_CAT], .name = fields[KEY_NAME]};

	if (fields[KEY_PH].len != 1)
		return;
	char phase = fields[KEY_PH].ptr[0];

	switch (phase) {
	case 'X':
	case 'B':
	case 'E':
	case 'i':
	case 'I':
	case 'R':
		if (take_time(chrome, KEY_TS, &event.ts))
			take_on_thread(chrome, &event, phase);
		break;
	case 'b':
	case 'e':
	case 'n':
	case 'S':
	case 'T':
	case 'p':
	case 'F':
		event.args = buf_str(&chrome->event.args);
		if (take_time(chrome, KEY_TS, &event.ts))
			take_async(chrome, &event, phase);
		break;
	case 'C':
		if (take_time(chrome, KEY_TS, &event.ts))
			take_counters(chrome, &event);
		break;
	case 's':
	case 't':
	case 'f':
		take_flow(chrome, phase);
		break;
	case 'M':
		chrome_take_metadata(chrome);
		break;
	default:
		break;
	}
}

void
chrome_finish(struct chrome *chrome)
{
	if (!chrome->ascend || !ascend_json_finish(chrome))
		chrome_name_tracks(chrome);
	chrome_event_free(&chrome->event);
	table_free(&chrome->names);
	table_free(&chrome->npu_pids);
	buf_free(&chrome->key);
	buf_free(&chrome->text);
	buf_free(&chrome->value);
	buf_free(&chrome->link);
}
