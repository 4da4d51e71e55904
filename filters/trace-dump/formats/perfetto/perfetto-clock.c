/* Clock snapshots, and the conversion of packets' times to the trace's clock. */
#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"

#define MOST_CLOCKS 32
#define MOST_HOPS 3

struct reading {
	uint64_t from, to;
};

/* The snapshots that read both a clock and `target`. */
struct bridge {
	struct clock *target;
	struct reading *readings;
	size_t count, cap;
};

struct clock {
	uint64_t owner, id, unit, latest;
	bool incremental;
	struct bridge *bridges;
	size_t bridge_count, bridge_cap;
};

static bool
is_private(uint64_t id)
{
	return id >= 64 && id <= 127;
}

struct clock_key {
	uint64_t owner, id;
};

static struct clock_key
clock_key(const struct perfetto *perfetto, uint64_t id)
{
	return (struct clock_key){is_private(id) ? perfetto->sequence->id : perfetto->machine, id};
}

void
perfetto_start_clocks(struct perfetto *perfetto)
{
	perfetto->clocks = TABLE_OF(struct clock);
	perfetto->trace_clock = CLOCK_ID_BOOT;
}

/* Clocks mostly keep their distance, and then a later reading tells nothing new. */
static bool
follows_from(struct reading last, struct reading next)
{
	return last.from <= next.from && last.to - last.from == next.to - next.from;
}

static void
add_reading(struct clock *from, struct clock *to)
{
	size_t i = 0;

	while (i < from->bridge_count && from->bridges[i].target != to)
		i++;
	if (i == MOST_CLOCKS)
		return;
	if (i == from->bridge_count) {
		MEM_ROOM(from->bridges, from->bridge_count, from->bridge_cap);
		from->bridges[from->bridge_count++] = (struct bridge){.target = to};
	}
	struct bridge *bridge = &from->bridges[i];
	struct reading reading = {from->latest, to->latest};

	if (bridge->count && follows_from(bridge->readings[bridge->count - 1], reading))
		return;
	MEM_ROOM(bridge->readings, bridge->count, bridge->cap);
	bridge->readings[bridge->count++] = reading;
}

static struct clock *
take_clock(struct perfetto *perfetto, struct str bytes)
{
	uint64_t id = proto_find(bytes, 1, &perfetto->corrupt).value;
	struct clock_key key = clock_key(perfetto, id);
	uint64_t unit = proto_find(bytes, 4, &perfetto->corrupt).value;
	struct clock *clock = table_get(&perfetto->clocks, KEY_OF(key), NULL);

	clock->owner = key.owner;
	clock->id = id;
	clock->unit = unit ? unit : 1;
	clock->latest = proto_find(bytes, 2, &perfetto->corrupt).value * clock->unit;
	clock->incremental = proto_find(bytes, 3, &perfetto->corrupt).value;
	return clock;
}

void
perfetto_take_snapshot(struct perfetto *perfetto, struct str snapshot)
{
	struct proto message = proto_open(snapshot, &perfetto->corrupt);
	struct clock *clocks[MOST_CLOCKS];
	size_t count = 0;

	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 1 && count < MOST_CLOCKS)
			clocks[count++] = take_clock(perfetto, field.bytes);
		else if (field.number == 2 && field.value)
			perfetto->trace_clock = field.value;
	}
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			if (clocks[i] != clocks[j] &&
			    (is_private(clocks[i]->id) || !is_private(clocks[j]->id)))
				add_reading(clocks[i], clocks[j]);
}

/* Uses the last snapshot that is not after the time, else the first. */
static uint64_t
cross(const struct bridge *bridge, uint64_t time)
{
	size_t low = 0, high = bridge->count;

	while (high - low > 1) {
		size_t middle =
			bridge->readings[high - 1].from <= time ? high - 1 : (low + high) / 2;

		if (bridge->readings[middle].from <= time)
			low = middle;
		else
			high = middle;
	}
	return time - bridge->readings[low].from + bridge->readings[low].to;
}

static bool
convert_in_hops(const struct clock *clock, uint64_t target, int hops, uint64_t *time)
{
	if (!hops)
		return clock->id == target;
	for (size_t i = 0; i < clock->bridge_count; i++) {
		const struct bridge *bridge = &clock->bridges[i];

		if (hops == 1 && bridge->target->id != target)
			continue;
		uint64_t converted = cross(bridge, *time);

		if (convert_in_hops(bridge->target, target, hops - 1, &converted)) {
			*time = converted;
			return true;
		}
	}
	return false;
}

static bool
convert(const struct clock *clock, uint64_t target, uint64_t *time)
{
	for (int hops = 0; clock && hops <= MOST_HOPS; hops++)
		if (convert_in_hops(clock, target, hops, time))
			return true;
	return false;
}

bool
perfetto_convert(struct perfetto *perfetto, uint64_t id, uint64_t *time)
{
	struct clock_key key = clock_key(perfetto, id);
	struct clock *clock = perfetto->last_clock;

	if (!clock || clock->id != id || clock->owner != key.owner)
		clock = perfetto->last_clock = table_find(&perfetto->clocks, KEY_OF(key));
	if (!clock)
		return id == perfetto->trace_clock;
	/* A time that overflows must not wrap into a plausible one. */
	if (__builtin_mul_overflow(*time, clock->unit, time)) {
		*time = UINT64_MAX;
		return true;
	}
	if (clock->incremental)
		*time = clock->latest += *time;
	return convert(clock, perfetto->trace_clock, time);
}

void
perfetto_finish_clocks(struct perfetto *perfetto)
{
	const struct clock_key key = {perfetto->machine, perfetto->trace_clock};
	const struct clock *own = table_find(&perfetto->clocks, KEY_OF(key));
	uint64_t base = 0;

	/* Machines start at different times, so no one base holds for several. */
	if (perfetto->trace_clock == CLOCK_ID_REALTIME ||
	    (!perfetto->has_guests && convert(own, CLOCK_ID_REALTIME, &base)))
		sink_set_epoch(perfetto->out, (int64_t)base);
	for (size_t i = 0; i < perfetto->clocks.count; i++) {
		struct clock *clock = perfetto->clocks.values[i];

		for (size_t j = 0; j < clock->bridge_count; j++)
			mem_free(clock->bridges[j].readings);
		mem_free(clock->bridges);
	}
	table_free(&perfetto->clocks);
}
