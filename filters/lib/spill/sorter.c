/* Sorted batches go to one temporary file as segments; the last is merged from memory. */
#define _GNU_SOURCE /* MADV_HUGEPAGE */
#include "spill/sorter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "mem.h"
#include "spill/block-file-internal.h"

#define LEAST_BLOCK ((size_t)16 * 1024)
#define MOST_BLOCK ((size_t)64 * 1024)
#define BLOCKS_IN_MEMORY 1024
#define HUGE_PAGE ((size_t)2 << 20)
#define PREFETCH_AHEAD 12
#define DIGIT_BITS 11
#define BUCKETS (1 << DIGIT_BITS)
#define MOST_PASSES 4
#define FEW 12
#define WORTH_PASSES 200

struct batch_entry {
	uint64_t key;
	size_t offset;
};

/* The items that are in memory. */
struct batch {
	struct buf items;
	struct batch_entry *entries, *spare;
	size_t count, cap;
};

struct merged_segment {
	struct segment file; /* unused by the segment in memory */
	const char *item;    /* its first item that is left, or NULL */
	bool in_memory;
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
	size_t count;
	uint64_t safe_below; /* the winner stays the winner while its keys are below this */
	uint64_t ties_from;  /* below this, equal keys need no look at their items */
	bool started;
};

struct sorter {
	size_t memory;
	uint64_t limit, cutoff;
	struct batch batch;
	size_t taken; /* from the batch */
	struct block_file file;
	struct merged_segment *segments;
	size_t segment_count, segment_cap;
	struct merge merge;
	bool taking, has_ties;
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

static inline bool
precedes(const char *items, struct batch_entry a, struct batch_entry b)
{
	if (a.key != b.key)
		return a.key < b.key;
	return item_compare_ties(items + a.offset, items + b.offset) < 0;
}

static void
insertion_sort(const char *items, struct batch_entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct batch_entry entry = entries[i];
		size_t j = i;

		for (; j && precedes(items, entry, entries[j - 1]); j--)
			entries[j] = entries[j - 1];
		entries[j] = entry;
	}
}

static void
merge_sort(const char *items, struct batch_entry *entries, struct batch_entry *spare, size_t count)
{
	size_t half = count / 2, left = 0, right = half;

	if (count <= FEW) {
		insertion_sort(items, entries, count);
		return;
	}
	merge_sort(items, entries, spare, half);
	merge_sort(items, entries + half, spare, count - half);
	if (!precedes(items, entries[half], entries[half - 1]))
		return;
	memcpy(spare, entries, half * sizeof *entries);
	for (size_t i = 0; left < half; i++) {
		if (right < count && precedes(items, entries[right], spare[left]))
			entries[i] = entries[right++];
		else
			entries[i] = spare[left++];
	}
}

static void
radix_pass(const struct batch_entry *from, struct batch_entry *to, size_t count, int shift)
{
	size_t starts[BUCKETS] = {0}, total = 0;

	for (size_t i = 0; i < count; i++)
		starts[from[i].key >> shift & (BUCKETS - 1)]++;
	for (size_t i = 0; i < BUCKETS; i++) {
		total += starts[i];
		starts[i] = total - starts[i];
	}
	for (size_t i = 0; i < count; i++)
		to[starts[from[i].key >> shift & (BUCKETS - 1)]++] = from[i];
}

/* The bits in which the keys differ; 0 too if they are in order. */
static uint64_t
bits_to_sort(const struct batch_entry *entries, size_t count)
{
	uint64_t varying = 0;
	bool ordered = true;

	for (size_t i = 1; i < count; i++) {
		varying |= entries[i].key ^ entries[0].key;
		ordered &= entries[i].key >= entries[i - 1].key;
	}
	return ordered ? 0 : varying;
}

/*
 * Sorts by whole keys, or if that takes many passes by their two highest digits, which leave few
 * entries alike. Returns the number of low bits that it left out.
 */
static int
sort_by_digits(struct batch_entry *entries, struct batch_entry *spare, size_t count)
{
	struct batch_entry *sides[] = {entries, spare};
	int shifts[64 / DIGIT_BITS + 1], digits = 0;

	for (uint64_t left = bits_to_sort(entries, count); left; digits++) {
		shifts[digits] = MAX(0, 64 - __builtin_clzll(left) - DIGIT_BITS);
		left &= ((uint64_t)1 << shifts[digits]) - 1;
	}
	int passes = digits > MOST_PASSES ? 2 : digits;

	for (int pass = 0; pass < passes; pass++)
		radix_pass(sides[pass % 2], sides[1 - pass % 2], count, shifts[passes - 1 - pass]);
	if (passes % 2)
		memcpy(entries, spare, count * sizeof *entries);
	return passes < digits ? shifts[passes - 1] : 0;
}

static void
sort_range(const struct batch *batch, struct batch_entry *entries, size_t count, bool has_ties)
{
	int shift = sort_by_digits(entries, batch->spare, count);

	for (size_t first = 0, end; (shift || has_ties) && first < count; first = end) {
		for (end = first + 1; end < count; end++)
			if ((entries[end].key ^ entries[first].key) >> shift)
				break;
		if (end + FEW < count && has_ties)
			__builtin_prefetch(batch->items.ptr + entries[end + FEW].offset);
		if (shift && end - first > WORTH_PASSES)
			sort_range(batch, entries + first, end - first, has_ties);
		else if (end - first > 1)
			merge_sort(batch->items.ptr, entries + first, batch->spare, end - first);
	}
}

/* Orders the entries, stably. */
static void
batch_sort(struct batch *batch, bool has_ties)
{
	batch->spare = mem_resize(batch->spare, batch->cap, sizeof *batch->spare);
	sort_range(batch, batch->entries, batch->count, has_ties);
}

static void
batch_free(struct batch *batch)
{
	buf_free(&batch->items);
	mem_free(batch->entries);
	mem_free(batch->spare);
	*batch = (struct batch){0};
}

struct sorter *
sorter_new(size_t memory)
{
	struct sorter *sorter = mem_alloc(sizeof *sorter);

	*sorter = (struct sorter){
		.memory = memory,
		.limit = UINT64_MAX,
		.cutoff = UINT64_MAX,
		.file.block = MAX(LEAST_BLOCK, MIN(MOST_BLOCK, memory / BLOCKS_IN_MEMORY)),
		/* Packing costs a fifth more time, and only a large file needs the room. */
		.file.left_plain = 16 * (uint64_t)memory,
	};
	return sorter;
}

void
sorter_limit(struct sorter *sorter, uint64_t count)
{
	sorter->limit = count;
}

bool
sorter_wants(const struct sorter *sorter, uint64_t key)
{
	return key <= sorter->cutoff;
}

static inline const char *
take_from_batch(struct sorter *sorter)
{
	const struct batch *batch = &sorter->batch;

	if (sorter->taken + PREFETCH_AHEAD < batch->count) {
		const char *soon =
			batch->items.ptr + batch->entries[sorter->taken + PREFETCH_AHEAD].offset;

#pragma GCC unroll 4
		for (size_t line = 0; line < 4; line++)
			__builtin_prefetch(soon + 64 * line);
	}
	if (sorter->taken == batch->count)
		return NULL;
	return batch->items.ptr + batch->entries[sorter->taken++].offset;
}

static void
add_segment(struct sorter *sorter, struct merged_segment segment)
{
	MEM_ROOM(sorter->segments, sorter->segment_count, sorter->segment_cap);
	sorter->segments[sorter->segment_count++] = segment;
}

__attribute__((noinline)) static void
spill(struct sorter *sorter)
{
	struct batch *batch = &sorter->batch;
	uint64_t start = sorter->file.size;

	batch_sort(batch, sorter->has_ties);
	if (batch->count > sorter->limit) {
		batch->count = sorter->limit;
		sorter->cutoff = MIN(sorter->cutoff, batch->entries[batch->count].key);
	}
	for (const char *item; (item = take_from_batch(sorter));)
		block_file_add(&sorter->file, item);
	add_segment(sorter,
	            (struct merged_segment){.file = block_file_end_segment(&sorter->file, start)});
	batch->count = batch->items.len = sorter->taken = 0;
}

/* A batch that has proved large gets huge pages, which spare it most faults and TLB misses. */
__attribute__((noinline)) static void
grow_batch(struct sorter *sorter, size_t size)
{
	struct buf *items = &sorter->batch.items;
	bool large = items->len >= HUGE_PAGE / 2 && sorter->memory >= 4 * HUGE_PAGE;

	buf_grow(items, large ? MAX(size, MIN(sorter->memory, 16 * HUGE_PAGE)) : size);
#ifdef MADV_HUGEPAGE
	size_t into_page = (uintptr_t)items->ptr % (size_t)sysconf(_SC_PAGESIZE);

	if (large)
		madvise(items->ptr - into_page, items->cap + BUF_SLACK + into_page, MADV_HUGEPAGE);
#endif
}

char *
sorter_add(struct sorter *sorter, uint64_t key, size_t tie, size_t data)
{
	struct batch *batch = &sorter->batch;
	struct item_header header = {key, (uint32_t)tie, (uint32_t)(tie + data)};
	size_t size = sizeof header + tie + data;

	if (batch->count &&
	    batch->items.len + size + 2 * batch->count * sizeof *batch->entries > sorter->memory)
		spill(sorter);
	MEM_ROOM(batch->entries, batch->count, batch->cap);
	batch->entries[batch->count++] = (struct batch_entry){key, batch->items.len};
	sorter->has_ties |= tie > 0;
	if (batch->items.cap - batch->items.len <= size)
		grow_batch(sorter, size);
	char *item = batch->items.ptr + batch->items.len;

	memcpy(item, &header, sizeof header);
	batch->items.len += size;
	return item + sizeof header;
}

static inline struct player
advance(struct sorter *sorter, size_t number)
{
	struct merged_segment *segment = &sorter->merge.segments[number];

	segment->item = segment->in_memory ? take_from_batch(sorter)
	                                   : block_file_next(&sorter->file, &segment->file);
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
play(struct sorter *sorter, size_t node)
{
	struct merge *merge = &sorter->merge;

	if (node >= merge->count)
		return advance(sorter, node - merge->count);
	struct player left = play(sorter, 2 * node), right = play(sorter, 2 * node + 1);
	bool left_wins = wins(merge, left, right);

	merge->losers[node] = left_wins ? right : left;
	return left_wins ? left : right;
}

static void
start_merge(struct sorter *sorter, struct merged_segment *segments, size_t count)
{
	sorter->merge = (struct merge){
		.segments = segments,
		.count = count,
		.ties_from = sorter->has_ties ? 0 : UINT64_MAX,
		.losers = mem_resize(sorter->merge.losers, count, sizeof(struct player)),
	};
	sorter->merge.losers[0] = play(sorter, 1);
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
merge_next(struct sorter *sorter)
{
	struct merge *merge = &sorter->merge;

	if (merge->started && merge->segments[merge->losers[0].segment].item) {
		struct player winner = advance(sorter, merge->losers[0].segment);

		if (winner.key >= merge->safe_below)
			replay(merge, winner);
	}
	merge->started = true;
	return merge->segments[merge->losers[0].segment].item;
}

/* Merges neighbouring segments, `width` at a time, into a new file. */
static void
merge_pass(struct sorter *sorter, size_t width)
{
	struct block_file merged = {.block = sorter->file.block};
	size_t made = 0;

	for (size_t first = 0; first < sorter->segment_count; first += width) {
		uint64_t start = merged.size;

		start_merge(sorter, sorter->segments + first,
		            MIN(width, sorter->segment_count - first));
		for (const char *item; (item = merge_next(sorter));)
			block_file_add(&merged, item);
		sorter->segments[made++] =
			(struct merged_segment){.file = block_file_end_segment(&merged, start)};
	}
	block_file_close(&sorter->file);
	sorter->file = merged;
	sorter->segment_count = made;
}

__attribute__((noinline)) static void
finish_adding(struct sorter *sorter)
{
	size_t width = MAX(4, sorter->memory / 4 / sorter->file.block);

	/* With many segments, the batch's memory is better spent on reading them. */
	if (sorter->segment_count > width) {
		spill(sorter);
		batch_free(&sorter->batch);
		width = MAX(4, sorter->memory / sorter->file.block);
	}
	while (sorter->segment_count > width)
		merge_pass(sorter, width);
	buf_free(&sorter->file.plain);
	buf_free(&sorter->file.pending);
	batch_sort(&sorter->batch, sorter->has_ties);
	sorter->taking = true;
	if (!sorter->segment_count)
		return;
	add_segment(sorter, (struct merged_segment){.in_memory = true});
	start_merge(sorter, sorter->segments, sorter->segment_count);
}

bool
sorter_next(struct sorter *sorter, struct sorted *sorted)
{
	if (!sorter->taking)
		finish_adding(sorter);
	const char *item = !sorter->limit          ? NULL
	                   : sorter->segment_count ? merge_next(sorter)
	                                           : take_from_batch(sorter);

	if (!item)
		return false;
	struct item_header header = item_header(item);

	sorter->limit--;
	sorted->key = header.key;
	sorted->tie = item_tie(item);
	sorted->data = (struct str){sorted->tie.ptr + header.tie, header.len - header.tie};
	return true;
}

void
sorter_free(struct sorter *sorter)
{
	block_file_close(&sorter->file);
	for (size_t i = 0; i < sorter->segment_count; i++)
		buf_free(&sorter->segments[i].file.items);
	batch_free(&sorter->batch);
	mem_free(sorter->segments);
	mem_free(sorter->merge.losers);
	mem_free(sorter);
}
