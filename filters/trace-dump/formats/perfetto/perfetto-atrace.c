/* Android's atrace markers, which are ftrace print events such as "B|pid|name". */
#include "formats/perfetto/perfetto-internal.h"
#include "text/text.h"

static struct track *
process_track(struct perfetto *perfetto, char kind, int64_t pid, struct str name, struct str cookie)
{
	struct buf *key = &perfetto->text;

	key->len = 0;
	buf_printf(key, "atrace %c %lld %.*s|", kind, (long long)pid, STR_SHOWN(cookie));
	buf_add(key, name);
	return perfetto_keyed_track(perfetto, buf_str(key), pid, NO_NUMBER, name);
}

static bool
take_counter(struct perfetto *perfetto, struct event *event, int64_t pid, struct str rest)
{
	struct str value = STR("");
	struct number number;

	str_split(&rest, '|', &event->name);
	str_split(&rest, '|', &value);
	if (!number_parse(value, &number))
		return false;
	perfetto->value.len = 0;
	if (!str_ends(value, "inf"))
		number_put(&perfetto->value, number);
	event->kind = KIND_COUNTER;
	event->value = buf_str(&perfetto->value);
	event->track = process_track(perfetto, 'C', pid, event->name, STR(""));
	sink_put(perfetto->out, event);
	return true;
}

static bool
take_marker(struct perfetto *perfetto, struct event *event, int64_t tid, struct str text)
{
	struct str rest = text, letter, pid_text = STR(""), track_name = STR(""), cookie = STR("");
	int64_t pid = NO_NUMBER;

	if (!str_split(&rest, '|', &letter) || letter.len != 1 || !letter.ptr[0] ||
	    !strchr("BEISFCGHN", letter.ptr[0]))
		return false;
	char phase = letter.ptr[0];

	str_split(&rest, '|', &pid_text);
	if (phase != 'E' && (!num_int(pid_text, &pid) || !rest.ptr))
		return false;
	if (phase == 'C')
		return take_counter(perfetto, event, pid, rest);
	/* A name may hold the separator, but a cookie cannot. */
	if (strchr("SFGH", phase))
		cookie = text_take_last(&rest, '|');
	if (strchr("GHN", phase))
		str_split(&rest, '|', &track_name);
	if (strchr("BEI", phase)) {
		const int64_t key[] = {'T', tid};

		event->track = perfetto_keyed_track(perfetto, KEY_OF(key), pid, tid, STR(""));
	} else {
		bool named = strchr("GHN", phase);

		event->track = process_track(perfetto, named ? 'G' : 'S', pid,
		                             named ? track_name : rest, cookie);
	}
	if (strchr("EFH", phase)) {
		sink_end(perfetto->out, event);
		return true;
	}
	event->name = rest;
	event->kind = strchr("IN", phase) ? KIND_INSTANT : KIND_SLICE;
	(event->kind == KIND_INSTANT ? sink_nest : sink_begin)(perfetto->out, event);
	return true;
}

static void
take_ftrace_event(struct perfetto *perfetto, struct str bytes)
{
	uint64_t ts = proto_find(bytes, 1, &perfetto->corrupt).value;
	int64_t tid = (int64_t)proto_find(bytes, 2, &perfetto->corrupt).value;
	struct str text =
		proto_find(proto_find(bytes, 3, &perfetto->corrupt).bytes, 2, &perfetto->corrupt)
			.bytes;

	while (text.len && (text.ptr[text.len - 1] == '\n' || !text.ptr[text.len - 1]))
		text.len--;
	if (perfetto->corrupt)
		return;
	perfetto_convert(perfetto, CLOCK_ID_BOOT, &ts);
	if (ts > INT64_MAX)
		sink_repair(perfetto->out, WRAPPED_TIME);
	else if (!take_marker(perfetto, &(struct event){.ts = (int64_t)ts}, tid, text))
		perfetto_leave_out(perfetto, "ftrace events that are no atrace markers");
}

void
perfetto_take_ftrace(struct perfetto *perfetto, struct str bundle)
{
	struct proto message = proto_open(bundle, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 2)
			take_ftrace_event(perfetto, field.bytes);
		else if (field.number == 4)
			perfetto_leave_out(perfetto, "bundles of scheduler events");
	}
}
