/* GpuCounterEvent: samples of a GPU's counters, which a descriptor names, inline or interned. */
#include <inttypes.h>
#include <math.h>

#include "formats/perfetto/perfetto-internal.h"

/* An inline descriptor holds for its machine, and an interned one for its sequence. */
struct counter_key {
	uint64_t owner, iid, id;
};

static void
take_descriptor(struct perfetto *perfetto, struct str descriptor, struct counter_key key,
                int64_t gpu)
{
	struct proto message = proto_open(descriptor, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);) {
		if (field.number != 1)
			continue;
		struct str name = proto_find(field.bytes, 2, &perfetto->corrupt).bytes;

		key.id = proto_find(field.bytes, 1, &perfetto->corrupt).value;
		struct gpu_counter *counter = table_get(&perfetto->gpu_counters, KEY_OF(key), NULL);

		if (name.len && !str_eq(counter->name, name))
			counter->name = sink_keep(perfetto->out, name);
		counter->gpu = gpu;
	}
}

static int64_t
gpu_in(struct perfetto *perfetto, struct str message)
{
	struct field gpu = proto_find(message, 3, &perfetto->corrupt);

	return gpu.number ? (int32_t)gpu.value : NO_NUMBER;
}

void
perfetto_intern_gpu_counters(struct perfetto *perfetto, struct str interned)
{
	const struct counter_key key = {perfetto->sequence->id,
	                                proto_find(interned, 1, &perfetto->corrupt).value, 0};

	take_descriptor(perfetto, proto_find(interned, 2, &perfetto->corrupt).bytes, key,
	                gpu_in(perfetto, interned));
}

static void
put_sample(struct perfetto *perfetto, struct str sample, struct counter_key key, int64_t gpu,
           int64_t ts)
{
	struct field real = proto_find(sample, 3, &perfetto->corrupt),
		     whole = proto_find(sample, 2, &perfetto->corrupt);
	struct buf *track_key = &perfetto->text, *value = &perfetto->value;

	key.id = proto_find(sample, 1, &perfetto->corrupt).value;
	if (perfetto->corrupt || (!real.number && !whole.number))
		return;
	const struct gpu_counter *counter = table_find(&perfetto->gpu_counters, KEY_OF(key));

	if (counter && counter->gpu != NO_NUMBER)
		gpu = counter->gpu;
	const int64_t place[] = {'C', gpu == NO_NUMBER ? 0 : gpu};

	track_key->len = value->len = 0;
	buf_add(track_key, KEY_OF(place));
	if (counter && counter->name.len)
		buf_add(track_key, counter->name);
	else
		buf_printf(track_key, "GPU counter %" PRIu64, key.id);
	if (whole.number)
		buf_add_int(value, (int64_t)whole.value);
	else if (isfinite(proto_double(real.value)))
		number_put_real(value, proto_double(real.value));
	else
		sink_repair(perfetto->out, NOT_FINITE);
	struct event event = {.kind = KIND_COUNTER,
	                      .ts = ts,
	                      .name = str_after(buf_str(track_key), sizeof place),
	                      .value = buf_str(value)};

	event.track = perfetto_keyed_track(perfetto, buf_str(track_key), NO_NUMBER, NO_NUMBER,
	                                   event.name);
	event.track->device = place[1];
	sink_put(perfetto->out, &event);
}

void
perfetto_take_gpu_counters(struct perfetto *perfetto, struct str bytes, const uint64_t *packet_ts)
{
	struct proto message = proto_open(bytes, &perfetto->corrupt);
	uint64_t iid = proto_find(bytes, 4, &perfetto->corrupt).value;
	const struct counter_key key = {iid ? perfetto->sequence->id : perfetto->machine, iid, 0};
	int64_t gpu = gpu_in(perfetto, bytes);

	take_descriptor(perfetto, proto_find(bytes, 1, &perfetto->corrupt).bytes, key, NO_NUMBER);
	for (struct field field; proto_next(&message, &field);)
		if (field.number == 2 && perfetto_has_time(perfetto, packet_ts))
			put_sample(perfetto, field.bytes, key, gpu, (int64_t)*packet_ts);
}
