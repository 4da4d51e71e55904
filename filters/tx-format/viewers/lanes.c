#include "viewers/lanes-internal.h"

#include "mem.h"

/* Searching every lane would take quadratic time where thousands of slices overlap. */
#define SEARCHED_LANES 8
/* Perfetto drops slices below 255 levels. */
#define MOST_HEIGHT 250

static inline void
end_until(const struct lanes *lanes, struct lane *lane, int64_t now)
{
	while (lane->height > lane->unended && lane->ends[lane->height - 1] <= now) {
		lane->height--;
		if (lanes->on_end)
			lanes->on_end(lane, lane->ends[lane->height]);
	}
}

static inline bool
has_room(const struct lanes *lanes, struct lane *lane, struct span span)
{
	end_until(lanes, lane, span.start);
	if (lane->height == lane->unended)
		return lane->height < MOST_HEIGHT;
	return lane->height < MOST_HEIGHT && !span.unended &&
	       span.end <= lane->ends[lane->height - 1];
}

static size_t
add_lane(struct lanes *lanes)
{
	MEM_ROOM(lanes->list, lanes->count, lanes->cap);
	lanes->list[lanes->count] = (struct lane){0};
	return lanes->count++;
}

static size_t
choose_lane(struct lanes *lanes, struct span span)
{
	size_t index;

	for (index = 0; index < MIN(lanes->count, SEARCHED_LANES); index++)
		if (has_room(lanes, &lanes->list[index], span))
			return index;
	if (lanes->count < SEARCHED_LANES)
		return add_lane(lanes);
	/* A spare lane that is empty is taken from the heap, which must learn its new end. */
	struct lane *latest = &lanes->list[lanes->latest];

	if (has_room(lanes, latest, span) && latest->height)
		return lanes->latest;
	bool reused = lanes->spare.count && lanes->spare.items[0].key <= span.start;

	index = reused ? heap_pop(&lanes->spare).value : add_lane(lanes);
	end_until(lanes, &lanes->list[index], span.start);
	heap_push(&lanes->spare, span.end, index);
	return lanes->latest = index;
}

struct lane *
lanes_place(struct lanes *lanes, struct span span)
{
	size_t index = choose_lane(lanes, span);
	struct lane *lane = &lanes->list[index];

	MEM_ROOM(lane->ends, lane->height, lane->cap);
	lane->ends[lane->height++] = span.end;
	lane->unended += span.unended;
	return lane;
}

struct lane *
lanes_first(struct lanes *lanes, int64_t now)
{
	if (!lanes->count)
		add_lane(lanes);
	end_until(lanes, lanes->list, now);
	return lanes->list;
}

void
lanes_close(struct lanes *lanes)
{
	for (size_t i = 0; i < lanes->count; i++) {
		end_until(lanes, &lanes->list[i], INT64_MAX);
		mem_free(lanes->list[i].ends);
	}
	mem_free(lanes->list);
	mem_free(lanes->spare.items);
}
