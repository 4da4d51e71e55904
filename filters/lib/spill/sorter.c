/* Sorted batches go to one temporary file as runs; the last stays in memory and is merged too. */
#define _GNU_SOURCE /* MADV_HUGEPAGE */
#include "spill/sorter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "mem.h"
#include "spill/batch.h"
#include "spill/block-file.h"

#define LEAST_BLOCK ((size_t)16 * 1024)
#define MOST_BLOCK ((size_t)64 * 1024)
#define BLOCKS_IN_MEMORY 1024
#define HUGE_PAGE ((size_t)2 << 20)
#define PREFETCH_AHEAD 12

struct run {
	struct run_reader file; /* unused by the run in memory */
	const char *item;       /* its first item that is left, or NULL */
	bool in_memory;
};

/* A run, with the key of its item; the greatest if it has none. */
struct player {
	uint64_t key;
	size_t run;
};

/* A tournament: losers[1...] hold the run that lost at each node, and losers[0] the winner. */
struct merge {
	struct run *runs;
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
	struct run_file file;
	struct run *runs;
	size_t run_count, run_cap;
	struct merge merge;
	bool taking, has_ties;
};

struct sorter *
sorter_new(size_t memory)
{
	struct sorter *sorter = mem_alloc(sizeof *sorter);

	*sorter = (struct sorter){
		.memory = memory,
		.limit = UINT64_MAX,
		.cutoff = UINT64_MAX,
		.file.block = MAX(LEAST_BLOCK, MIN(MOST_BLOCK, memory / BLOCKS_IN_MEMORY)),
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
add_run(struct sorter *sorter, struct run run)
{
	MEM_ROOM(sorter->runs, sorter->run_count, sorter->run_cap);
	sorter->runs[sorter->run_count++] = run;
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
		run_add(&sorter->file, item);
	add_run(sorter, (struct run){.file = run_end(&sorter->file, start)});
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
	struct run *run = &sorter->merge.runs[number];

	run->item = run->in_memory ? take_from_batch(sorter) : run_next(&sorter->file, &run->file);
	return (struct player){run->item ? item_header(run->item).key : UINT64_MAX, number};
}

static bool
wins_tie(const struct run *a, const struct run *b)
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
		return wins_tie(&merge->runs[a.run], &merge->runs[b.run]);
	return (a.key < b.key) | (same & (a.run < b.run));
}

/* Plays the first matches below `node`, and returns the run that wins them. */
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
start_merge(struct sorter *sorter, struct run *runs, size_t count)
{
	sorter->merge = (struct merge){
		.runs = runs,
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

	for (size_t node = (winner.run + merge->count) / 2; node; node /= 2) {
		struct player rival = merge->losers[node];
		uint64_t beaten = -(uint64_t)wins(merge, rival, winner);
		struct player swap = {(rival.key ^ winner.key) & beaten,
		                      (rival.run ^ winner.run) & beaten};

		second = MIN(second, rival.key);
		merge->losers[node] = (struct player){rival.key ^ swap.key, rival.run ^ swap.run};
		winner = (struct player){winner.key ^ swap.key, winner.run ^ swap.run};
	}
	/* A trace is nearly in order, so its runs hardly overlap and one wins for long. */
	merge->safe_below = second & -(uint64_t)(winner.run == merge->losers[0].run);
	merge->losers[0] = winner;
}

static inline const char *
merge_next(struct sorter *sorter)
{
	struct merge *merge = &sorter->merge;

	if (merge->started && merge->runs[merge->losers[0].run].item) {
		struct player winner = advance(sorter, merge->losers[0].run);

		if (winner.key >= merge->safe_below)
			replay(merge, winner);
	}
	merge->started = true;
	return merge->runs[merge->losers[0].run].item;
}

/* Merges neighbouring runs, `width` at a time, into a new file. */
static void
merge_pass(struct sorter *sorter, size_t width)
{
	struct run_file merged = {.block = sorter->file.block};
	size_t made = 0;

	for (size_t first = 0; first < sorter->run_count; first += width) {
		uint64_t start = merged.size;

		start_merge(sorter, sorter->runs + first, MIN(width, sorter->run_count - first));
		for (const char *item; (item = merge_next(sorter));)
			run_add(&merged, item);
		sorter->runs[made++] = (struct run){.file = run_end(&merged, start)};
	}
	run_file_close(&sorter->file);
	sorter->file = merged;
	sorter->run_count = made;
}

__attribute__((noinline)) static void
finish_adding(struct sorter *sorter)
{
	size_t width = MAX(4, sorter->memory / 4 / sorter->file.block);

	/* With many runs, the batch's memory is better spent on reading them. */
	if (sorter->run_count > width) {
		spill(sorter);
		batch_free(&sorter->batch);
		width = MAX(4, sorter->memory / sorter->file.block);
	}
	while (sorter->run_count > width)
		merge_pass(sorter, width);
	buf_free(&sorter->file.plain);
	buf_free(&sorter->file.pending);
	batch_sort(&sorter->batch, sorter->has_ties);
	sorter->taking = true;
	if (!sorter->run_count)
		return;
	add_run(sorter, (struct run){.in_memory = true});
	start_merge(sorter, sorter->runs, sorter->run_count);
}

bool
sorter_next(struct sorter *sorter, struct sorted *sorted)
{
	if (!sorter->taking)
		finish_adding(sorter);
	const char *item = !sorter->limit      ? NULL
	                   : sorter->run_count ? merge_next(sorter)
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
	run_file_close(&sorter->file);
	for (size_t i = 0; i < sorter->run_count; i++)
		buf_free(&sorter->runs[i].file.items);
	batch_free(&sorter->batch);
	mem_free(sorter->runs);
	mem_free(sorter->merge.losers);
	mem_free(sorter);
}
