#include "cycle.h"

#include <stdlib.h>

#include "mem.h"

#define ANCHORS_PER_COUNT 8
#define LEAST_COVER_PCT 60
#define LEAST_ALIKE_PCT 90
/* The median length is that of at most this many pieces, evenly spaced. */
#define SAMPLED_PIECES 4096

struct sequence
sequence_new(size_t names, size_t memory)
{
	return (struct sequence){
		.names = disk_array_new(sizeof(uint32_t), memory),
		.tallies = mem_alloc(names * sizeof(struct tally)),
		.distinct = mem_alloc(names * sizeof(uint32_t)),
	};
}

void
sequence_add(struct sequence *sequence, uint32_t name)
{
	struct tally *tally = &sequence->tallies[name];

	if (!tally->count++) {
		tally->first = sequence->length;
		sequence->distinct[sequence->distinct_count++] = name;
	}
	tally->last = sequence->length;
	*(uint32_t *)disk_array_edit(&sequence->names, sequence->length++) = name;
}

void
sequence_clear(struct sequence *sequence)
{
	while (sequence->distinct_count)
		sequence->tallies[sequence->distinct[--sequence->distinct_count]].count = 0;
	sequence->length = 0;
}

void
sequence_free(struct sequence *sequence)
{
	disk_array_free(&sequence->names);
	mem_free(sequence->tallies);
	mem_free(sequence->distinct);
}

uint64_t
sequence_next(struct sequence *sequence, uint32_t name, uint64_t place)
{
	if (place >= sequence->tallies[name].last)
		return sequence->length;
	do
		place++;
	while (sequence_at(sequence, place) != name);
	return place;
}

static int
by_value(const void *a, const void *b)
{
	uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;

	return (left > right) - (left < right);
}

static void
measure_pieces(struct sequence *sequence, struct cycle *cycle)
{
	uint64_t lengths[SAMPLED_PIECES], pieces = cycle->count - 1;
	uint64_t stride = pieces / SAMPLED_PIECES + 1;
	uint64_t start = sequence->tallies[cycle->anchor].first;
	size_t sampled = 0;

	for (uint64_t piece = 0; piece < pieces; piece++) {
		uint64_t end = sequence_next(sequence, cycle->anchor, start);

		if (piece % stride == 0)
			lengths[sampled++] = end - start;
		cycle->longest = MAX(cycle->longest, end - start);
		start = end;
	}
	qsort(lengths, sampled, sizeof *lengths, by_value);
	cycle->usual = lengths[sampled / 2];
}

static bool
covers(const struct sequence *sequence, const struct tally *anchor, uint64_t piece)
{
	return 100 * (anchor->last - anchor->first + piece) >= LEAST_COVER_PCT * sequence->length;
}

/* Places past the end go on at the start. */
static struct tally *
tally_at(struct sequence *sequence, uint64_t place)
{
	return &sequence->tallies[sequence_at(
		sequence, place < sequence->length ? place : place - sequence->length)];
}

/* Compares the pieces on either side of `middle` as bags of names: shared over combined. */
static bool
are_alike(struct sequence *sequence, uint64_t start, uint64_t middle, uint64_t end)
{
	uint64_t shared = 0;

	if (100 * MIN(middle - start, end - middle) <
	    LEAST_ALIKE_PCT * MAX(middle - start, end - middle))
		return false;
	for (uint64_t place = start; place < middle; place++)
		tally_at(sequence, place)->unmatched++;
	for (uint64_t place = middle; place < end; place++) {
		struct tally *tally = tally_at(sequence, place);

		shared += tally->unmatched > 0;
		tally->unmatched -= tally->unmatched > 0;
	}
	for (uint64_t place = start; place < middle; place++)
		tally_at(sequence, place)->unmatched = 0;
	return 100 * shared >= LEAST_ALIKE_PCT * (end - start - shared);
}

/* True if at least half of the neighbouring pieces are alike. */
static bool
neighbours_are_alike(struct sequence *sequence, const struct cycle *cycle)
{
	uint64_t start = sequence->tallies[cycle->anchor].first;
	uint64_t middle = sequence_next(sequence, cycle->anchor, start);
	uint64_t pairs = cycle->count - 2, alike = 0, unalike = 0;

	if (!pairs)
		return are_alike(sequence, start, middle, sequence->length + start);
	while (2 * alike < pairs && 2 * unalike <= pairs) {
		uint64_t end = sequence_next(sequence, cycle->anchor, middle);

		if (are_alike(sequence, start, middle, end))
			alike++;
		else
			unalike++;
		start = middle;
		middle = end;
	}
	return 2 * alike >= pairs;
}

static bool
try_anchor(struct sequence *sequence, uint32_t name, struct cycle *cycle)
{
	const struct tally *anchor = &sequence->tallies[name];

	*cycle = (struct cycle){.anchor = name, .count = anchor->count};
	/* A median is at most twice the mean, so most names fail before the sequence is read. */
	if (!covers(sequence, anchor, 2 * (anchor->last - anchor->first) / (anchor->count - 1)) ||
	    !neighbours_are_alike(sequence, cycle))
		return false;
	measure_pieces(sequence, cycle);
	return covers(sequence, anchor, cycle->usual);
}

static void
describe_ends(struct sequence *sequence, struct cycle *cycle)
{
	for (size_t i = 0; i < sequence->distinct_count; i++) {
		uint64_t count = sequence->tallies[sequence->distinct[i]].count;

		cycle->rare += count < cycle->count - 1 ? count : 0;
	}
	/* Set-up that runs before the first anchor is no part of the later repeats. */
	for (uint64_t place = 0; place < sequence->tallies[cycle->anchor].first; place++)
		cycle->lead += tally_at(sequence, place)->count >= cycle->count - 1;
	cycle->lead %= cycle->usual;
}

struct candidate {
	uint64_t count, first;
	uint32_t name;
};

static int
by_count_then_place(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;
	int order = by_value(&left->count, &right->count);

	return order ? order : by_value(&left->first, &right->first);
}

bool
cycle_find(struct sequence *sequence, struct cycle *cycle)
{
	struct candidate *candidates = mem_alloc(sequence->distinct_count * sizeof *candidates);
	size_t count = 0;
	bool found = false;

	for (size_t i = 0; i < sequence->distinct_count; i++) {
		uint32_t name = sequence->distinct[i];
		const struct tally *tally = &sequence->tallies[name];

		if (tally->count > 1)
			candidates[count++] = (struct candidate){tally->count, tally->first, name};
	}
	qsort(candidates, count, sizeof *candidates, by_count_then_place);
	for (size_t i = 0; i < count && !found; i++)
		if (i < ANCHORS_PER_COUNT ||
		    candidates[i - ANCHORS_PER_COUNT].count != candidates[i].count)
			found = try_anchor(sequence, candidates[i].name, cycle);
	mem_free(candidates);
	if (found)
		describe_ends(sequence, cycle);
	return found;
}
