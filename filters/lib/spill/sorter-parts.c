/* Divides a sorter's items into ranges of keys, each of which a thread can merge alone. */
#include <stdlib.h>

#include "mem.h"
#include "spill/sorter-internal.h"

#define MARKS_A_PART 24

static int
compare_keys(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static bool
has_keys_in_part(const struct merged_segment *segment, const struct sorter *part)
{
	return segment->marks[0].key <= part->last_key && segment->last_key >= part->first_key;
}

/* Each part reads again the block in which it starts, in every segment that spans its start. */
static size_t
blocks_read_twice(const struct sorter *sorter)
{
	size_t count = 0;

	for (size_t i = 0; i < sorter->segment_count; i++) {
		const struct merged_segment *segment = &sorter->segments[i];

		for (size_t part = 1; !segment->batch && part < sorter->part_count; part++)
			count += segment->marks[0].key < sorter->cuts[part] &&
			         sorter->cuts[part] <= segment->last_key;
	}
	return count;
}

size_t
sorter_divide(struct sorter *sorter)
{
	size_t count = 0, cap = 0;

	sorter_end_adding(sorter);
	for (size_t i = 0; i < sorter->segment_count; i++) {
		for (size_t mark = 0; mark < sorter->segments[i].mark_count; mark++) {
			MEM_ROOM(sorter->cuts, count, cap);
			sorter->cuts[count++] = sorter->segments[i].marks[mark].key;
		}
	}
	if (count <= MARKS_A_PART)
		return 0;
	qsort(sorter->cuts, count, sizeof *sorter->cuts, compare_keys);
	sorter->part_count = 1;
	for (size_t i = MARKS_A_PART; i < count; i += MARKS_A_PART)
		if (sorter->cuts[i] > sorter->cuts[sorter->part_count - 1])
			sorter->cuts[sorter->part_count++] = sorter->cuts[i];
	return blocks_read_twice(sorter) > count ? 0 : sorter->part_count;
}

/* The last place that is known to come before every item with this key, or else the first. */
static uint64_t
place_before(const struct merged_segment *segment, uint64_t key)
{
	size_t mark = 0;

	while (mark + 1 < segment->mark_count && segment->marks[mark + 1].key < key)
		mark++;
	return segment->marks[mark].place;
}

struct sorter *
sorter_part(const struct sorter *whole, size_t number)
{
	struct sorter *part = sorter_new(whole->memory);

	part->ended = true;
	part->has_ties = whole->has_ties;
	part->first_key = whole->cuts[number];
	if (number + 1 < whole->part_count)
		part->last_key = whole->cuts[number + 1] - 1;
	for (size_t i = 0; i < whole->segment_count; i++) {
		const struct merged_segment *segment = &whole->segments[i];

		if (!has_keys_in_part(segment, part))
			continue;
		uint64_t place = place_before(segment, part->first_key);

		sorter_add_segment(part,
		                   (struct merged_segment){
					   .fd = segment->fd,
					   .file = {.offset = place, .end = segment->file.end},
					   .batch = segment->batch,
					   .taken = (size_t)place,
				   });
	}
	return part;
}
