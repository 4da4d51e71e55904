/* Takes the items of several segments in order. */
#include "mem.h"
#include "spill/sorter-internal.h"

static inline struct player
advance(struct merge *merge, size_t number)
{
	struct merged_segment *segment = &merge->segments[number];

	merge->reader.fd = segment->fd;
	segment->item = segment->batch ? batch_take(segment->batch, &segment->taken)
	                               : block_file_next(&merge->reader, &segment->file);
	return (struct player){segment->item ? item_header(segment->item).key : UINT64_MAX, number};
}

static bool
wins_tie(const struct merged_segment *a, const struct merged_segment *b)
{
	if (!a->item || !b->item)
		return a->item != NULL;
	int order = item_compare_ties(a->item, b->item);

	return order ? order < 0 : a < b;
}

static inline bool
wins(const struct merge *merge, struct player a, struct player b)
{
	bool same = a.key == b.key;

	if (__builtin_expect(same & (a.key >= merge->ties_from), 0))
		return wins_tie(&merge->segments[a.segment], &merge->segments[b.segment]);
	return (a.key < b.key) | (same & (a.segment < b.segment));
}

/* Plays the first matches below `node`, and returns the segment that wins them. */
static struct player
play(struct merge *merge, size_t node, uint64_t first_key)
{
	if (node >= merge->count) {
		struct player first;

		do
			first = advance(merge, node - merge->count);
		while (first.key < first_key);
		return first;
	}
	struct player left = play(merge, 2 * node, first_key);
	struct player right = play(merge, 2 * node + 1, first_key);
	bool left_wins = wins(merge, left, right);

	merge->losers[node] = left_wins ? right : left;
	return left_wins ? left : right;
}

void
merge_start(struct sorter *sorter, struct merged_segment *segments, size_t count)
{
	struct merge *merge = &sorter->merge;

	*merge = (struct merge){
		.segments = segments,
		.count = count,
		.ties_from = sorter->has_ties ? 0 : UINT64_MAX,
		.losers = mem_resize(merge->losers, count, sizeof(struct player)),
		.reader = {.block = sorter->block},
	};
	merge->losers[0] = play(merge, 1, sorter->first_key);
}

/* Plays the winner's matches again, with its next item. Nothing here branches on who wins. */
static inline void
replay(struct merge *merge, struct player winner)
{
	uint64_t second = UINT64_MAX;

	for (size_t node = (winner.segment + merge->count) / 2; node; node /= 2) {
		struct player rival = merge->losers[node];
		uint64_t beaten = -(uint64_t)wins(merge, rival, winner);
		struct player swap = {(rival.key ^ winner.key) & beaten,
		                      (rival.segment ^ winner.segment) & beaten};

		second = MIN(second, rival.key);
		merge->losers[node] =
			(struct player){rival.key ^ swap.key, rival.segment ^ swap.segment};
		winner = (struct player){winner.key ^ swap.key, winner.segment ^ swap.segment};
	}
	/* A trace is nearly in order, so its segments hardly overlap and one wins for long. */
	merge->safe_below = second & -(uint64_t)(winner.segment == merge->losers[0].segment);
	merge->losers[0] = winner;
}

static inline const char *
merge_next(struct merge *merge)
{
	if (merge->started && merge->segments[merge->losers[0].segment].item) {
		struct player winner = advance(merge, merge->losers[0].segment);

		if (winner.key >= merge->safe_below)
			replay(merge, winner);
	}
	merge->started = true;
	return merge->segments[merge->losers[0].segment].item;
}

const char *
merge_take(struct merge *merge)
{
	return merge_next(merge);
}

/* False if there is nothing to merge. */
__attribute__((noinline)) static bool
start_taking(struct sorter *sorter)
{
	sorter_end_adding(sorter);
	if (sorter->segment_count)
		merge_start(sorter, sorter->segments, sorter->segment_count);
	return sorter->taking = sorter->segment_count > 0;
}

bool
sorter_next(struct sorter *sorter, struct sorted *sorted)
{
	if ((!sorter->taking && !start_taking(sorter)) || !sorter->limit)
		return false;
	const char *item = merge_next(&sorter->merge);

	if (!item)
		return false;
	struct item_header header = item_header(item);

	sorter->limit--;
	sorted->key = header.key;
	sorted->tie = item_tie(item);
	sorted->data = (struct str){sorted->tie.ptr + header.tie, header.len - header.tie};
	return header.key <= sorter->last_key;
}
