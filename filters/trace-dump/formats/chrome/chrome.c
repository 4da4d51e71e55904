#include "formats/chrome/chrome.h"

#include <errno.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/units.h"
#include "sink/words.h"
#include "text/json.h"
#include "text/text.h"

/* Gives a dialect its state, and lists those that have one in the order of their table. */
static void
start_dialect(struct chrome *chrome, size_t place)
{
	struct chrome_speaker *speaker = chrome->speakers;

	chrome->states[place] = sink_alloc(chrome->out, chrome_dialects[place]->state_size + 1);
	if (chrome_dialects[place]->put_slice)
		chrome->putter =
			(struct chrome_speaker){chrome_dialects[place], chrome->states[place]};
	for (size_t i = 0; chrome_dialects[i]; i++)
		if (chrome->states[i])
			*speaker++ = (struct chrome_speaker){chrome_dialects[i], chrome->states[i]};
}

struct chrome
chrome_start(struct input *in, struct sink *out)
{
	struct chrome chrome = {.in = in,
	                        .out = out,
	                        .names = TABLE_OF(struct str),
	                        .chooses_args = sink_chooses_args(out)};

	for (size_t i = 0; chrome_dialects[i]; i++)
		if (!chrome_dialects[i]->recognises)
			start_dialect(&chrome, i);
	chrome_start_processes(&chrome);
	return chrome;
}

/* A key for a table, which lasts until the next is made. */
static struct str
make_key(struct chrome *chrome, char tag, const struct str *parts, size_t count)
{
	chrome->key.len = 0;
	buf_add_char(&chrome->key, tag);
	for (size_t i = 0; i < count; i++) {
		buf_add(&chrome->key, parts[i]);
		buf_add_char(&chrome->key, '\0');
	}
	return buf_str(&chrome->key);
}

enum lane
chrome_lane(const struct chrome *chrome, const struct track *track)
{
	return (enum lane)table_key(sink_tracks(chrome->out), track).ptr[0];
}

static bool
is_of_stream(enum lane lane)
{
	return lane >= LANE_STREAM && lane <= LANE_STREAM_SYNC;
}

static struct track *
find_track(struct chrome *chrome, enum lane lane, struct str tid, struct chrome_process *owner)
{
	const struct str parts[] = {chrome_pid(chrome), tid,
	                            owner ? KEY_OF(owner->number) : STR("")};
	bool fresh;
	struct track *track =
		sink_track(chrome->out, make_key(chrome, (char)lane, parts, owner ? 3 : 2), &fresh);

	if (fresh) {
		track->pid = sink_keep(chrome->out, parts[0]);
		track->tid = sink_keep(chrome->out, tid);
		if (owner)
			chrome_give_track(chrome, track, owner);
	}
	return track;
}

/* For ids, which are too short to be worth a call. */
static inline bool
is_same_id(struct str a, struct str b)
{
	size_t same = 0;

	while (a.len == b.len && same < a.len && a.ptr[same] == b.ptr[same])
		same++;
	return a.len == b.len && same == a.len;
}

struct track *
chrome_track(struct chrome *chrome, enum lane lane)
{
	struct chrome_process *owner = is_of_stream(lane) ? chrome->process : NULL;
	struct chrome_recent *recent = &chrome->recent[lane];
	struct str tid = lane == LANE_PROCESS ? STR("") : chrome_tid(chrome);

	if (!recent->track || owner != recent->owner || !is_same_id(recent->track->tid, tid) ||
	    !is_same_id(recent->track->pid, chrome_pid(chrome)))
		*recent = (struct chrome_recent){find_track(chrome, lane, tid, owner), owner};
	return recent->track;
}

struct track *
chrome_device_track(struct chrome *chrome, enum lane lane, int64_t device)
{
	struct track *track = chrome_track(chrome, lane);

	track->device = device;
	return track;
}

/* A track that is no thread's: global, async or a counter's. */
static struct track *
named_track(struct chrome *chrome, struct str key, struct str pid, struct str name)
{
	bool fresh;
	struct track *track = sink_track(chrome->out, key, &fresh);

	if (fresh)
		track->pid = sink_keep(chrome->out, pid);
	if (!track->name.len && name.len)
		track->name = sink_keep(chrome->out, name);
	return track;
}

static void
let_dialects_notice(struct chrome *chrome)
{
	for (size_t i = 0; chrome_dialects[i]; i++) {
		if (!chrome->states[i] && chrome_dialects[i]->recognises(chrome))
			start_dialect(chrome, i);
		if (chrome->states[i] && chrome_dialects[i]->notice)
			chrome_dialects[i]->notice(chrome, chrome->states[i]);
	}
}

static void
take_metadata(struct chrome *chrome)
{
	struct str what = chrome->event.fields[KEY_NAME], name = chrome_arg(&chrome->event, "name");
	const struct str parts[] = {chrome_pid(chrome), chrome_tid(chrome)};

	let_dialects_notice(chrome);
	if (!name.len || (!str_is(what, "process_name") && !str_is(what, "thread_name")))
		return;
	struct str *known = table_get(
		&chrome->names, make_key(chrome, 'n', parts, what.ptr[0] == 'p' ? 1 : 2), NULL);

	name = text_trim(json_text(name, &chrome->text));
	if (!str_eq(*known, name))
		*known = sink_keep(chrome->out, name);
}

struct str
chrome_stated_name(struct chrome *chrome, struct str pid, struct str tid)
{
	const struct str parts[] = {pid, tid};
	const struct str *name =
		table_find(&chrome->names, make_key(chrome, 'n', parts, tid.ptr ? 2 : 1));

	return name ? *name : STR("");
}

struct str
chrome_process_name(struct chrome *chrome)
{
	return chrome_stated_name(chrome, chrome_pid(chrome), (struct str){0});
}

/* A stated name; else the id itself, if that is a word. */
static struct str
name_of(struct chrome *chrome, const struct track *track, bool of_thread)
{
	struct str name =
		chrome_stated_name(chrome, track->pid, of_thread ? track->tid : (struct str){0});
	struct str id = of_thread ? track->tid : track->pid;

	return name.len || json_is_number(id) ? name : id;
}

static void
name_stream(struct chrome *chrome, struct track *track)
{
	enum lane lane = chrome_lane(chrome, track);
	struct str name = track->name.len ? track->name
	                                  : sink_keepf(chrome->out, "stream %s", track->tid.ptr);
	int64_t stream;

	/* A stream's syncs may be written on the stream's number plus a million. */
	if (lane == LANE_STREAM_SYNC && !track->name.len && num_int(track->tid, &stream) &&
	    stream >= 1000000)
		name = sink_keepf(chrome->out, "stream %lld", (long long)stream - 1000000);
	if (lane != LANE_STREAM)
		name = sink_keepf(chrome->out, "%s (%s)", name.ptr,
		                  lane == LANE_STREAM_SYNC ? "sync" : "ranges");
	track->name = name;
	track->pid = chrome_owner(chrome, track)->pid;
	track->tid = STR("");
}

static void
name_tracks(struct chrome *chrome)
{
	const struct table *tracks = sink_tracks(chrome->out);

	for (size_t i = 0; i < tracks->count; i++) {
		struct track *track = tracks->values[i];
		enum lane lane = chrome_lane(chrome, track);

		if (lane != LANE_NAMED)
			track->name = lane == LANE_PROCESS ? STR("process")
			                                   : name_of(chrome, track, true);
		if (lane == LANE_THREAD && !track->name.len && track->tid.len)
			track->name = sink_keepf(chrome->out, "thread %s", track->tid.ptr);
		const struct chrome_process *process =
			is_of_stream(lane) ? chrome_owner(chrome, track)
					   : chrome_process_of_pid(chrome, track->pid);

		if (process)
			track->rank = process->rank;
		if (is_of_stream(lane))
			name_stream(chrome, track);
		track->process = name_of(chrome, track, false);
	}
}

bool
chrome_time(struct chrome *chrome, enum chrome_key key, int64_t *ns)
{
	struct str text = chrome->event.fields[key];

	if (units_decimal(text_trim(text), 3, ns))
		return true;
	if (!text.ptr)
		input_fail(chrome->in, "an event has no ts");
	else
		input_fail(chrome->in, "%s '%.*s' is not a time that fits 64 bits of nanoseconds",
		           key == KEY_TS ? "ts" : "dur", STR_SHOWN(text));
	return false;
}

/* As chrome_time, but quicker. */
__attribute__((always_inline)) static inline bool
take_time(struct chrome *chrome, enum chrome_key key, int64_t *ns)
{
	const struct chrome_event *event = &chrome->event;

	if (!event->is_timed)
		return chrome_microseconds(event->fields[key], ns) || chrome_time(chrome, key, ns);
	*ns = key == KEY_TS ? event->ts : event->dur;
	return true;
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
	struct chrome_flow end = {LINK_FLOW, LANE_THREAD, fields[KEY_ID], 0};
	int64_t ts;

	for (const struct chrome_speaker *next = chrome->speakers; next->dialect; next++)
		if (next->dialect->keeps_flow &&
		    !next->dialect->keeps_flow(chrome, next->state, &end))
			return;
	if (!take_time(chrome, KEY_TS, &ts))
		return;
	struct flow flow = flow_with_id(chrome, end.type,
	                                phase == 's'   ? FLOW_START
	                                : phase == 't' ? FLOW_STEP
	                                               : FLOW_TARGET,
	                                end.id);
	const struct str scope[] = {fields[KEY_CAT], fields[KEY_NAME],
	                            chrome->event.local_id ? chrome_pid(chrome) : STR("")};

	flow.scope = table_hash(make_key(chrome, 'f', scope, 3)) + end.scope;
	sink_flow(chrome->out, chrome_track(chrome, end.lane), ts, &flow,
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

void
chrome_put_counters(struct chrome *chrome, struct event *event, int64_t device)
{
	const struct chrome_event *source = &chrome->event;
	struct str id = source->fields[KEY_ID];
	struct buf *name = &chrome->link;

	for (size_t i = 0; i < source->arg_count; i++) {
		const struct json_member *member = &source->members[i];

		if (!chrome_counter_value(chrome, json_member_value(chrome_args(source), member)))
			continue;
		name->len = 0;
		buf_add(name, source->fields[KEY_NAME]);
		if (id.len)
			buf_printf(name, " id: %.*s", (int)id.len, id.ptr);
		if (member->key_len)
			buf_add_char(name, ' ');
		buf_add(name,
		        text_of_json(json_member_key(chrome_args(source), member), &chrome->text));
		const struct str key[] = {STR("counter"), chrome_pid(chrome), buf_str(name)};

		event->name = buf_str(name);
		event->value = buf_str(&chrome->value);
		event->track =
			named_track(chrome, make_key(chrome, LANE_NAMED, key, 3), key[1], key[2]);
		if (device != NO_NUMBER)
			event->track->device = device;
		sink_put(chrome->out, event);
	}
}

static void
take_counters(struct chrome *chrome, struct event *event)
{
	event->kind = KIND_COUNTER;
	for (const struct chrome_speaker *next = chrome->speakers; next->dialect; next++)
		if (next->dialect->put_counter &&
		    next->dialect->put_counter(chrome, next->state, event))
			return;
	chrome_put_counters(chrome, event, NO_NUMBER);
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

	event->track = named_track(chrome, make_key(chrome, LANE_NAMED, key, 6), chrome_pid(chrome),
	                           event->name);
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
		event->track = named_track(chrome, make_key(chrome, LANE_NAMED, &global, 1),
		                           STR(""), global);
	else if (str_is(scope, "p"))
		event->track = chrome_track(chrome, LANE_PROCESS);
	sink_put(chrome->out, event);
}

/* The sink would find the same, but the members are listed already. */
static struct str
chosen_args(struct chrome *chrome, const struct track *track)
{
	const struct chrome_event *event = &chrome->event;
	const struct buf *args = chrome_args(event);
	struct buf *chosen = &chrome->chosen_args;

	/* A dialect may have added members, or want them all later. */
	if (!event->arg_count || !chrome->chooses_args || track->amend ||
	    event->members[event->arg_count - 1].value_end + 1 != args->len)
		return buf_str(args);
	chosen->len = 0;
	for (size_t i = 0; i < event->arg_count; i++) {
		struct str key = json_member_key(args, &event->members[i]);

		if (!sink_keeps_arg(chrome->out, key))
			continue;
		buf_add_char(chosen, chosen->len ? ',' : '{');
		buf_add(chosen, str_between(key.ptr - 1, args->ptr + event->members[i].value_end));
	}
	return json_close(chosen);
}

static bool
is_same_text(struct str a, struct str b)
{
	return a.ptr == b.ptr && a.len == b.len;
}

static void
classify(struct chrome *chrome, struct event *event)
{
	const struct str *fields = chrome->event.fields;

	chrome->may_repeat = chrome->is_frame = chrome->is_allocation = false;
	for (const struct chrome_speaker *next = chrome->speakers; next->dialect; next++)
		if (next->dialect->classify && next->dialect->classify(chrome, next->state, event))
			break;
	if (!event->track)
		event->track = chrome_track(chrome, LANE_THREAD);
	event->args = chosen_args(chrome, event->track);
	if (chrome->verdict && is_same_text(event->name, fields[KEY_NAME]) &&
	    is_same_text(event->category, fields[KEY_CAT]))
		event->label_memo = &chrome->verdict->label_memo;
}

static void
put_whole(struct chrome *chrome, const struct event *event)
{
	struct chrome_verdict *verdict = chrome->verdict;

	if (!chrome->is_frame || event->flow_count ||
	    !sink_drops_frame(chrome->out, event->ts, event->dur))
		sink_put_enclosing(chrome->out, event);
	else if (event->label_memo)
		sink_learn_label(chrome->out, event);
	if (chrome->may_repeat && event->label_memo && *event->label_memo && !verdict->track) {
		verdict->track = event->track;
		verdict->class = (uint8_t)event->class;
		verdict->is_frame = chrome->is_frame;
	}
}

static void
take_on_thread(struct chrome *chrome, struct event *event, char phase)
{
	const struct str *fields = chrome->event.fields;
	bool flow_in = str_is(fields[KEY_FLOW_IN], "true"),
	     flow_out = str_is(fields[KEY_FLOW_OUT], "true");
	struct flow flow;

	if (!take_time(chrome, KEY_TS, &event->ts) ||
	    (phase == 'X' && fields[KEY_DUR].ptr && !take_time(chrome, KEY_DUR, &event->dur)))
		return;
	if (fields[KEY_BIND_ID].len && (flow_in || flow_out)) {
		flow = flow_with_id(chrome, LINK_FLOW,
		                    !flow_in   ? FLOW_START
		                    : flow_out ? FLOW_STEP
		                               : FLOW_TARGET,
		                    fields[KEY_BIND_ID]);
		event->flows = &flow;
		event->flow_count = 1;
	}
	classify(chrome, event);
	if (phase == 'B') {
		sink_begin(chrome->out, event);
	} else if (phase == 'E') {
		sink_end(chrome->out, event);
	} else if (phase != 'X') {
		if (!chrome->is_allocation || event->flow_count ||
		    !sink_drops_allocation(chrome->out, event->ts))
			take_instant(chrome, event);
	} else if (!fields[KEY_DUR].ptr) {
		sink_repair(chrome->out, "an X event has no dur; it was read as never ended");
		event->unended = true;
		sink_put(chrome->out, event);
	} else {
		put_whole(chrome, event);
	}
	event->flows = NULL;
}

bool
chrome_take_repeat(struct chrome *chrome)
{
	struct chrome_verdict *verdict = chrome->verdict;
	struct event *event = &chrome->repeat;

	event->track = verdict->track;
	event->class = verdict->class;
	event->ts = chrome->event.ts;
	if (!event->track)
		return false;
	for (const struct chrome_speaker *next = chrome->speakers; next->dialect; next++)
		if (!next->dialect->repeats || !next->dialect->repeats(chrome, next->state, event))
			return false;
	event->dur = chrome->event.dur;
	if (verdict->is_frame && sink_drops_frame(chrome->out, event->ts, event->dur))
		return true;
	event->args = chosen_args(chrome, event->track);
	event->label_memo = &verdict->label_memo;
	sink_put_enclosing(chrome->out, event);
	return true;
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
		if (!chrome->has_slices)
			let_dialects_notice(chrome);
		chrome->has_slices = true;
		if (!chrome->putter.dialect || phase != 'X' ||
		    !chrome->putter.dialect->put_slice(chrome, chrome->putter.state))
			take_on_thread(chrome, &event, phase);
		break;
	case 'b':
	case 'e':
	case 'n':
	case 'S':
	case 'T':
	case 'p':
	case 'F':
		event.args = buf_str(chrome_args(&chrome->event));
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
		take_metadata(chrome);
		break;
	default:
		break;
	}
}

void
chrome_finish(struct chrome *chrome)
{
	bool named = false;

	for (const struct chrome_speaker *next = chrome->speakers; next->dialect; next++)
		named |= next->dialect->finish && next->dialect->finish(chrome, next->state);
	if (!named)
		name_tracks(chrome);
	chrome_event_free(&chrome->event);
	chrome_free_processes(chrome);
	table_free(&chrome->names);
	buf_free(&chrome->key);
	buf_free(&chrome->text);
	buf_free(&chrome->value);
	buf_free(&chrome->link);
	buf_free(&chrome->chosen_args);
}
