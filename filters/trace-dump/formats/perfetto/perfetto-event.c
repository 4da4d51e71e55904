/* Track events: slices, instants and counters. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"
#include "text/json.h"
#include "text/text.h"

/* A counter's descriptor may follow its samples, so its name and multiplier are applied last. */
static bool
amend_counter(struct event *event)
{
	const struct descriptor *descriptor = event->track->note;
	struct buf *name = &descriptor->perfetto->text, *value = &descriptor->perfetto->value;
	struct number number;

	if (event->kind != KIND_COUNTER)
		return true;
	name->len = value->len = 0;
	text_put_field(name, event->track->name);
	event->name = buf_str(name);
	if (descriptor->multiplier != 1 && number_parse(event->value, &number)) {
		if (number.is_real ||
		    __builtin_mul_overflow(number.whole, descriptor->multiplier, &number.whole))
			number =
				number_real(number_double(number) * (double)descriptor->multiplier);
		if (!number.is_real || isfinite(number.real))
			number_put(value, number);
		event->value = buf_str(value);
	}
	return descriptor->is_counter;
}

static void
put_counter(struct perfetto *perfetto, uint64_t uuid, int64_t ts, struct str category,
            struct number value)
{
	struct event event = {
		.kind = KIND_COUNTER, .ts = ts, .track = perfetto_track(perfetto, uuid)};
	struct descriptor *descriptor = event.track->note;

	if (descriptor->incremental) {
		if (descriptor->sum_generation == perfetto->sequence->generation)
			value = number_add(descriptor->sum, value);
		descriptor->sum_generation = perfetto->sequence->generation;
		descriptor->sum = value;
	}
	perfetto->value.len = 0;
	if (value.is_real && !isfinite(value.real))
		sink_repair(perfetto->out, NOT_FINITE);
	else
		number_put(&perfetto->value, value);
	event.value = buf_str(&perfetto->value);
	event.category = category.ptr ? category : STR("");
	event.track->amend = amend_counter;
	sink_put(perfetto->out, &event);
}

static void
put_extra_counters(struct perfetto *perfetto, int64_t ts, struct str category)
{
	for (size_t real = 0; real < 2; real++) {
		const struct numbers *values = &perfetto->counter_values[real],
				     *tracks = &perfetto->counters[real];

		if (!tracks->count)
			tracks = &perfetto->sequence->default_counters[real];
		for (size_t i = 0; i < MIN(values->count, tracks->count); i++)
			put_counter(perfetto, tracks->values[i], ts, category,
			            real ? number_real(proto_double(values->values[i]))
			                 : number_whole((int64_t)values->values[i]));
	}
}

/* Chrome still writes the phases of its JSON in this part of an event. */
static void
parse_legacy(struct perfetto *perfetto, struct str bytes, struct legacy *legacy, struct str *name)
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

/* Moves an event to the track that its phase implies; returns B, E, i, X or 0. */
static int
place_legacy(struct perfetto *perfetto, const struct legacy *legacy, struct event *event)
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
		             table_hash(event->name) ^ perfetto->machine;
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

#define MAX_CATEGORIES ((size_t)1 << 20)

static void
add_category(struct perfetto *perfetto, struct track_event *event, struct str category)
{
	struct buf *list = &perfetto->category;

	/* A long interned one, named many times, would multiply without end. */
	if (event->category.len + category.len > MAX_CATEGORIES) {
		perfetto_fail(perfetto, "an event's categories are longer than 1 MiB");
	} else if (!event->category.ptr) {
		event->category = category.ptr ? category : STR("");
	} else {
		if (!list->len)
			buf_add(list, event->category);
		buf_add_char(list, ',');
		buf_add(list, category);
		event->category = buf_str(list);
	}
}

/* The category is interned too, or else empty, so its address tells it from any other. */
static uint32_t *
label_memo(struct interned_text *name, struct str category)
{
	static const char none[] = "";
	const char *address = category.len ? category.ptr : none;

	if (!name->category)
		name->category = address;
	return name->category == address ? &name->label_memo : NULL;
}

static void
take_rare_field(struct perfetto *perfetto, struct track_event *event, const struct field *field)
{
	switch (field->number) {
	case 30:
	case 44:
		event->value = field->number == 30 ? number_whole((int64_t)field->value)
		                                   : number_real(proto_double(field->value));
		event->has_value = true;
		break;
	case 47:
	case 36:
		perfetto_add_numbers(perfetto, &perfetto->flow_ids, field,
		                     field->number == 47 ? WIRE_FIXED64 : WIRE_VARINT);
		break;
	case 48:
	case 42:
		perfetto_add_numbers(perfetto, &perfetto->last_flow_ids, field,
		                     field->number == 48 ? WIRE_FIXED64 : WIRE_VARINT);
		break;
	case 31:
	case 45:
		perfetto_add_numbers(perfetto, &perfetto->counters[field->number == 45], field,
		                     WIRE_VARINT);
		break;
	case 12:
	case 46:
		perfetto_add_numbers(perfetto, &perfetto->counter_values[field->number == 46],
		                     field, field->number == 46 ? WIRE_FIXED64 : WIRE_VARINT);
		break;
	case 1:
	case 16:
		event->time_us = field->number == 16
		                         ? field->value
		                         : (perfetto->sequence->time_us += field->value);
		event->has_time_us = true;
		break;
	case 3000:
		perfetto->launched_stages = field->bytes;
		break;
	case 6:
		event->legacy = field->bytes;
		break;
	default:
		break;
	}
}

void
perfetto_parse_event(struct perfetto *perfetto, struct str bytes, struct track_event *event)
{
	struct proto message = proto_open(bytes, &perfetto->corrupt);
	struct interned_text *name = NULL;

	perfetto->category.len = perfetto->args.len = perfetto->link.len = perfetto->name_count = 0;
	perfetto->name_bits = 0;
	perfetto->launched_stages.len = perfetto->wanted_whole.len = 0;
	perfetto->names_repeat = false;
	perfetto->category_ids.count = perfetto->flow_ids.count = perfetto->last_flow_ids.count = 0;
	for (size_t i = 0; i < 2; i++)
		perfetto->counters[i].count = perfetto->counter_values[i].count = 0;
	for (struct field field; proto_next(&message, &field);) {
		switch (field.number) {
		case 9:
			event->type = field.value;
			break;
		case 11:
			event->uuid = field.value;
			event->has_uuid = true;
			break;
		case 10:
			name = perfetto_find_interned(perfetto, INTERNED_NAME, field.value);
			event->name = name ? name->text : (struct str){0};
			break;
		case 23:
			name = NULL;
			event->name = field.bytes;
			break;
		case 3:
			perfetto_add_numbers(perfetto, &perfetto->category_ids, &field,
			                     WIRE_VARINT);
			break;
		case 22:
			add_category(perfetto, event, field.bytes);
			break;
		case 4:
			if (!perfetto->scouted_args.ptr)
				perfetto_add_annotation(perfetto, field.bytes);
			break;
		default:
			take_rare_field(perfetto, event, &field);
		}
	}
	bool has_memo = name && !event->category.ptr && perfetto->category_ids.count <= 1;

	for (size_t i = 0; i < perfetto->category_ids.count; i++)
		add_category(perfetto, event,
		             perfetto_interned(perfetto, INTERNED_CATEGORY,
		                               perfetto->category_ids.values[i]));
	if (has_memo && !event->legacy.ptr)
		event->label_memo = label_memo(name, event->category);
	if (perfetto->scouted_args.ptr)
		buf_add(&perfetto->args, perfetto->scouted_args);
	else if (perfetto->args.len)
		json_close(&perfetto->args);
	if (perfetto->names_repeat)
		json_drop_repeats(&perfetto->args);
}

static struct track *
find_track(struct perfetto *perfetto, const struct track_event *event, const struct legacy *legacy)
{
	const struct sequence *sequence = perfetto->sequence;
	uint64_t uuid = event->has_uuid ? event->uuid : sequence->default_track;

	if (uuid)
		return perfetto_track(perfetto, uuid);
	if (legacy->pid != NO_NUMBER)
		return perfetto_thread_track(perfetto, legacy->pid, legacy->tid);
	/* An explicit 0 is the global track, but on a legacy event it only undoes the default. */
	if (sequence->has_thread && (!event->has_uuid || !event->type || legacy->tid != NO_NUMBER))
		return perfetto_thread_track(perfetto, sequence->pid,
		                             legacy->tid == NO_NUMBER ? sequence->tid
		                                                      : legacy->tid);
	return perfetto_keyed_track(perfetto, STR("global"), NO_NUMBER, NO_NUMBER, STR("global"));
}

static void
add_flows(struct perfetto *perfetto, const struct legacy *legacy, struct event *event)
{
	static const enum flow_role roles[] = {FLOW_TARGET, FLOW_START, FLOW_STEP};
	const struct numbers *joined = &perfetto->flow_ids, *last = &perfetto->last_flow_ids;
	size_t count = 0;

	if (!joined->count && !last->count && !legacy->flow_direction)
		return;
	MEM_ROOM(perfetto->flows, joined->count + last->count, perfetto->flow_cap);
	for (size_t i = 0; i < joined->count; i++)
		perfetto->flows[count++] = flow_numbered(LINK_FLOW, FLOW_JOIN, joined->values[i]);
	for (size_t i = 0; i < last->count; i++)
		perfetto->flows[count++] = flow_numbered(LINK_FLOW, FLOW_LAST, last->values[i]);
	if (legacy->flow_direction - 1 < LENGTH(roles)) {
		perfetto->flows[count] = flow_numbered(LINK_FLOW, roles[legacy->flow_direction - 1],
		                                       legacy->bind_id);
		perfetto->flows[count++].scope = 1;
	}
	for (size_t i = 0; i < count; i++)
		perfetto->flows[i].scope += 2 * (uint64_t)perfetto->machine;
	event->flows = perfetto->flows;
	event->flow_count = count;
}

void
perfetto_link(struct perfetto *perfetto, struct event *event, uint64_t id)
{
	bool is_call = event->class == CLASS_API;
	char text[2 * NUM_ROOM];

	if (!id)
		return;
	if (perfetto->machine) {
		snprintf(text, sizeof text, "%" PRIu32 ".%" PRIu64, perfetto->machine, id);
		link_add(&perfetto->link, LINK_LAUNCH, is_call, str_from(text));
	} else {
		link_add_number(&perfetto->link, LINK_LAUNCH, is_call, id);
	}
	event->link = buf_str(&perfetto->link);
}

void
perfetto_describe_event(struct perfetto *perfetto, const struct legacy *legacy, struct event *event,
                        int *phase)
{
	if (!event->category.len || !perfetto_classify_rocm(perfetto, event, phase)) {
		add_flows(perfetto, legacy, event);
		if (*phase != 'E')
			perfetto_classify_pytorch(perfetto, event);
	}
	event->args = buf_str(&perfetto->args);
}

void
perfetto_put_event(struct perfetto *perfetto, struct event *event, int phase)
{
	event->kind = phase == 'i' ? KIND_INSTANT : KIND_SLICE;
	if (phase == 'B')
		sink_begin(perfetto->out, event);
	else if (phase == 'E')
		sink_end(perfetto->out, event);
	else
		sink_nest(perfetto->out, event);
}

static void
put_slice(struct perfetto *perfetto, const struct track_event *source, const struct legacy *legacy,
          int64_t ts)
{
	struct event event = {
		.ts = ts,
		.track = find_track(perfetto, source, legacy),
		.category = source->category,
		.name = source->name,
		.label_memo = source->label_memo,
	};
	int phase = source->type - TYPE_BEGIN < 3 ? "BEi"[source->type - TYPE_BEGIN]
	                                          : place_legacy(perfetto, legacy, &event);

	if (!phase)
		return;
	if (phase != 'B' && phase != 'E' &&
	    __builtin_mul_overflow((int64_t)legacy->dur_us, 1000, &event.dur)) {
		input_fail(perfetto->in, "a slice is longer than 64 bits of nanoseconds hold");
		return;
	}
	if (!event.track->name.len && event.name.len)
		event.track->name = sink_keep(perfetto->out, event.name);
	perfetto_describe_event(perfetto, legacy, &event, &phase);
	perfetto_put_event(perfetto, &event, phase);
}

bool
perfetto_has_time(struct perfetto *perfetto, const uint64_t *packet_ts)
{
	if (!packet_ts)
		perfetto_leave_out(perfetto, "events with no time on the trace's clock");
	else if (*packet_ts > INT64_MAX)
		sink_repair(perfetto->out, WRAPPED_TIME);
	return packet_ts && *packet_ts <= INT64_MAX;
}

void
perfetto_take_event(struct perfetto *perfetto, struct str bytes, const uint64_t *packet_ts)
{
	struct track_event event = {0};
	struct legacy legacy = {.pid = NO_NUMBER, .tid = NO_NUMBER};
	uint64_t ts = packet_ts ? *packet_ts : 0;

	perfetto_parse_event(perfetto, bytes, &event);
	if (event.legacy.ptr)
		parse_legacy(perfetto, event.legacy, &legacy, &event.name);
	if (perfetto->corrupt)
		return;
	if (event.has_time_us && __builtin_mul_overflow(event.time_us, 1000, &ts))
		ts = UINT64_MAX;
	else if (event.has_time_us)
		perfetto_convert(perfetto, CLOCK_ID_MONOTONIC, &ts);
	if (!perfetto_has_time(perfetto, event.has_time_us || packet_ts ? &ts : NULL))
		return;
	if (event.type != TYPE_COUNTER)
		put_slice(perfetto, &event, &legacy, (int64_t)ts);
	else if (event.has_value)
		put_counter(perfetto,
		            event.has_uuid ? event.uuid : perfetto->sequence->default_track,
		            (int64_t)ts, event.category, event.value);
	if (perfetto->counter_values[0].count || perfetto->counter_values[1].count)
		put_extra_counters(perfetto, (int64_t)ts, event.category);
}
