/* The legacy part of a track event, in which Chrome still writes the phases of its JSON. */
#include "formats/perfetto/perfetto-internal.h"

void
perfetto_parse_legacy(struct perfetto *perfetto, struct str bytes, struct legacy *legacy,
                      struct str *name)
{
	struct proto message = proto_open(bytes, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);) {
		switch (field.number) {
		case 1:
			*name = perfetto_interned(perfetto, INTERNED_NAME, field.value);
			break;
		case 2:
			legacy->phase = (char)field.value;
			break;
		case 3:
			legacy->dur_us = field.value;
			break;
		case 6:
		case 10:
		case 11:
			legacy->id = field.value;
			legacy->local_id = field.number == 10;
			break;
		case 7:
			legacy->id_scope = field.bytes;
			break;
		case 8:
			legacy->bind_id = field.value;
			break;
		case 12:
			legacy->binds_enclosing = field.value;
			break;
		case 13:
			legacy->flow_direction = field.value;
			break;
		case 14:
			legacy->scope = field.value;
			break;
		case 18:
			legacy->pid = (int64_t)field.value;
			break;
		case 19:
			legacy->tid = (int64_t)field.value;
			break;
		default:
			break;
		}
	}
}

/* What tells an async slice or a flow from the others. */
static struct str
legacy_scope(struct perfetto *perfetto, const struct legacy *legacy, int64_t pid, struct str label)
{
	struct buf *key = &perfetto->text;

	key->len = 0;
	buf_add(key, KEY_OF(legacy->id));
	buf_add_int(key, legacy->local_id ? pid : -1);
	buf_add_char(key, '\0');
	buf_add(key, label);
	buf_add_char(key, '\0');
	buf_add(key, legacy->id_scope);
	return buf_str(key);
}

int
perfetto_place_legacy(struct perfetto *perfetto, const struct legacy *legacy, struct event *event)
{
	int64_t pid = ((const struct descriptor *)event->track->note)->pid;
	char phase = legacy->phase;

	if (pid == NO_NUMBER && perfetto->sequence->has_thread)
		pid = perfetto->sequence->pid;
	if (phase && strchr("benSTpF", phase)) {
		struct str key = legacy_scope(perfetto, legacy, pid,
		                              strchr("ben", phase) ? event->category : event->name);

		event->track = perfetto_keyed_track(perfetto, key, pid, NO_NUMBER, event->name);
		return strchr("bS", phase) ? 'B' : strchr("eF", phase) ? 'E' : 'i';
	}
	if (phase && strchr("iIR", phase)) {
		if (legacy->scope == 1)
			event->track = perfetto_keyed_track(perfetto, STR("global"), NO_NUMBER,
			                                    NO_NUMBER, STR("global"));
		else if (legacy->scope == 2)
			event->track = perfetto_thread_track(perfetto, pid, NO_NUMBER);
		return 'i';
	}
	if (phase && strchr("stf", phase)) {
		struct flow flow = flow_numbered(LINK_FLOW,
		                                 phase == 's'   ? FLOW_START
		                                 : phase == 't' ? FLOW_STEP
		                                                : FLOW_TARGET,
		                                 legacy->id);

		flow.scope = table_hash(legacy_scope(perfetto, legacy, pid, event->category)) ^
		             table_hash(event->name);
		sink_flow(perfetto->out, event->track, event->ts, &flow,
		          phase == 'f' && !legacy->binds_enclosing);
		return 0;
	}
	if (phase != 'B' && phase != 'E' && phase != 'X') {
		perfetto_leave_out(perfetto, "events that are neither slices nor counters");
		return 0;
	}
	return phase;
}
