/* The inside of the sorter, shared by its parts. */
#ifndef SORTER_INTERNAL_H
#define SORTER_INTERNAL_H

#include <stddef.h>

#include "base/job.h"
#include "spill/block-file-internal.h"
#include "spill/sorter.h"

#define MOST_BATCHES 4

struct batch_entry {
	uint64_t key;
	size_t offset;
};

/* The items that are in memory. */
struct batch {
	struct buf items;
	struct batch_entry *entries;
	size_t count, cap;
	uint64_t limit;
	bool has_ties;
};

/* The key at some place in a segment: a block's offset in the file, or an index in the batch. */
struct mark {
	uint64_t key, place;
};

/* Items in order, in a file or in a batch, and the place of their reader. */
struct merged_segment {
	int fd;
	struct segment file;
	const struct batch *batch; /* NULL for a file */
	size_t taken;
	const char *item; /* its first item that is left, or NULL */
	/* For sorter_divide, so only with several threads. */
	struct mark *marks;
	size_t mark_count, mark_cap;
	uint64_t last_key;
};

/* A segment, with the key of its item; the greatest if it has none. */
struct player {
	uint64_t key;
	size_t segment;
};

/* A tournament: losers[1...] hold the segment that lost at each node, and losers[0] the winner. */
struct merge {
	struct merged_segment *segments;
	struct player *losers;
	struct block_file reader; /* of each segment's file in turn */
	size_t count;
	uint64_t safe_below; /* the winner stays the winner while its keys are below this */
	uint64_t ties_from;  /* below this, equal keys need no look at their items */
	bool started;
};

/* A batch with a file of its own, since threads that write to one file wait for each other. */
struct spiller {
	struct batch batch;
	struct block_file file;
	struct job job;
	bool writing;
	struct merged_segment written;
};

struct sorter {
	size_t memory, block;
	uint64_t limit, cutoff;
	/* A ring: one is filled while jobs sort and write the others. */
	struct spiller spillers[MOST_BATCHES], *filling;
	size_t spiller_count, batch_memory;
	struct merged_segment *segments;
	size_t segment_count, segment_cap;
	struct merge merge;
	bool has_ties, overflowed, ended, taking;
	struct sorter *absorbed; /* a list */
	uint64_t *cuts;          /* the first keys of its parts */
	size_t part_count;
	uint64_t first_key, last_key; /* of a part */
};

static inline struct str
item_tie(const char *item)
{
	return (struct str){item + sizeof(struct item_header), item_header(item).tie};
}

/* As str_cmp, but without a call for the whole words that most ties are. */
static inline int
item_compare_ties(const char *left, const char *right)
{
	struct str a = item_tie(left), b = item_tie(right);

	for (size_t words = 0; words < 3 && a.len >= 8 && b.len >= 8; words++) {
		uint64_t x = sorter_get_tie(a.ptr), y = sorter_get_tie(b.ptr);

		if (x != y)
			return x < y ? -1 : 1;
		a = str_after(a, 8);
		b = str_after(b, 8);
	}
	return str_cmp(a, b);
}

/* sorter-batch.c. Orders the entries, stably. */
void batch_sort(struct batch *batch);
void batch_free(struct batch *batch);

static inline const char *
batch_take(const struct batch *batch, size_t *taken)
{
	const size_t ahead = 12;

	/* An item's length comes first, since it tells how much more there is to fetch. */
	if (*taken + 2 * ahead < batch->count) {
		const char *soon = batch->items.ptr + batch->entries[*taken + ahead].offset;
		const char *later = batch->items.ptr + batch->entries[*taken + 2 * ahead].offset;

		__builtin_prefetch(later + offsetof(struct item_header, len));
		for (size_t at = 0, end = item_size(soon) + 63; at < end; at += 64)
			__builtin_prefetch(soon + at);
	}
	if (*taken == batch->count)
		return NULL;
	return batch->items.ptr + batch->entries[(*taken)++].offset;
}

/* sorter-merge.c */
void merge_start(struct sorter *sorter, struct merged_segment *segments, size_t count);
const char *merge_take(struct merge *merge);

/* sorter.c */
void sorter_grow_batch(const struct sorter *sorter, struct buf *items, size_t size, bool will_fill);
void sorter_add_segment(struct sorter *sorter, struct merged_segment segment);

#endif
