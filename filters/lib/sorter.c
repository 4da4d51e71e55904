/* Sorted batches go to one temporary file as runs; the last stays in memory and is merged too. */
#define _GNU_SOURCE /* MADV_HUGEPAGE */
#include "sorter.h"

#include <sys/mman.h>
#include <unistd.h>

#include "batch.h"
#include "mem.h"
#include "scratch.h"

#define WRITE_BLOCK ((size_t)256 * 1024)
#define LEAST_READ_BLOCK ((size_t)16 * 1024)
#define MOST_READ_BLOCK ((size_t)64 * 1024)
#define HUGE_PAGE ((size_t)2 << 20)
#define PREFETCH_AHEAD 12

struct run {
	struct scratch_reader file; /* unused by the run in memory */
	const char *item;           /* its first item that is left, or NULL */
	uint64_t key;
	bool in_memory;
};

/* A tournament: losers[1...] hold the run that lost at each node, and losers[0] the winner. */
struct merge {
	struct run *runs;
	size_t count, block, *losers;
	bool started;
};

struct sorter {
	size_t memory;
	uint64_t limit, cutoff;
	struct batch batch;
	size_t taken; /* from the batch */
	int fd;
	uint64_t file_size;
	struct buf pending; /* bytes for the file's end */
	struct run *runs;
	size_t run_count, run_cap;
	struct merge merge;
	bool taking;
};

struct sorter *
sorter_new(size_t memory)
{
	struct sorter *sorter = mem_alloc(sizeof *sorter);

	*sorter = (struct sorter){
		.memory = memory, .limit = UINT64_MAX, .cutoff = UINT64_MAX, .fd = -1};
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

static inline size_t
item_size(const char *item)
{
	return sizeof(struct item_header) + item_header(item).len;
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
write_pending(struct sorter *sorter, int fd, size_t len)
{
	scratch_write(fd, sorter->pending.ptr, len, sorter->file_size);
	sorter->file_size += len;
	sorter->pending.len -= len;
	if (sorter->pending.len)
		memmove(sorter->pending.ptr, sorter->pending.ptr + len, sorter->pending.len);
}

static inline void
write_item(struct sorter *sorter, int fd, const char *item)
{
	buf_add_bytes(&sorter->pending, item, item_size(item));
	/* Whole, aligned blocks spare the kernel from clearing pages that it then fills. */
	if (sorter->pending.len >= WRITE_BLOCK)
		write_pending(sorter, fd, WRITE_BLOCK - sorter->file_size % WRITE_BLOCK);
}

static struct run
end_run(struct sorter *sorter, int fd, uint64_t start)
{
	write_pending(sorter, fd, sorter->pending.len);
	return (struct run){.file = {.offset = start, .end = sorter->file_size}};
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
	uint64_t start = sorter->file_size;

	if (sorter->fd < 0)
		sorter->fd = scratch_open();
	batch_sort(batch);
	if (batch->count > sorter->limit) {
		batch->count = sorter->limit;
		sorter->cutoff = MIN(sorter->cutoff, batch->entries[batch->count].key);
	}
	for (const char *item; (item = take_from_batch(sorter));)
		write_item(sorter, sorter->fd, item);
	add_run(sorter, end_run(sorter, sorter->fd, start));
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
	batch->has_ties |= tie > 0;
	if (batch->items.cap - batch->items.len <= size)
		grow_batch(sorter, size);
	char *item = batch->items.ptr + batch->items.len;

	memcpy(item, &header, sizeof header);
	batch->items.len += size;
	return item + sizeof header;
}

static inline void
advance(struct sorter *sorter, struct run *run)
{
	struct scratch_reader *file = &run->file;

	if (run->in_memory) {
		run->item = take_from_batch(sorter);
	} else if (file->at == file->buf.len && file->offset == file->end) {
		run->item = NULL;
		buf_free(&file->buf);
	} else {
		size_t block = sorter->merge.block;
		size_t size = item_size(
			scratch_peek(sorter->fd, file, sizeof(struct item_header), block));

		run->item = scratch_peek(sorter->fd, file, size, block);
		file->at += size;
	}
	run->key = run->item ? item_header(run->item).key : UINT64_MAX;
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
wins(const struct run *a, const struct run *b)
{
	return __builtin_expect(a->key == b->key, 0) ? wins_tie(a, b) : a->key < b->key;
}

/* Plays the matches below `node`, and returns the run that wins them. */
static size_t
play(struct merge *merge, size_t node)
{
	if (node >= merge->count)
		return node - merge->count;
	size_t left = play(merge, 2 * node), right = play(merge, 2 * node + 1);
	bool left_wins = wins(&merge->runs[left], &merge->runs[right]);

	merge->losers[node] = left_wins ? right : left;
	return left_wins ? left : right;
}

static void
start_merge(struct sorter *sorter, struct run *runs, size_t count)
{
	sorter->merge = (struct merge){
		.runs = runs,
		.count = count,
		.block = MAX(LEAST_READ_BLOCK, MIN(MOST_READ_BLOCK, sorter->memory / 4 / count)),
		.losers = mem_resize(sorter->merge.losers, count, sizeof(size_t)),
	};
	for (size_t i = 0; i < count; i++)
		advance(sorter, &runs[i]);
	sorter->merge.losers[0] = play(&sorter->merge, 1);
}

static inline const char *
merge_next(struct sorter *sorter)
{
	struct merge *merge = &sorter->merge;
	size_t winner = merge->losers[0];

	if (merge->started && merge->runs[winner].item) {
		advance(sorter, &merge->runs[winner]);
		for (size_t node = (winner + merge->count) / 2; node; node /= 2) {
			size_t rival = merge->losers[node];
			size_t swap = (rival ^ winner) &
			              -(size_t)wins(&merge->runs[rival], &merge->runs[winner]);

			merge->losers[node] = rival ^ swap;
			winner ^= swap;
		}
		merge->losers[0] = winner;
	}
	merge->started = true;
	return merge->runs[winner].item;
}

/* Merges neighbouring runs, `width` at a time, into a new file. */
static void
merge_pass(struct sorter *sorter, size_t width)
{
	int fd = scratch_open();
	size_t made = 0;

	sorter->file_size = 0;
	for (size_t first = 0; first < sorter->run_count; first += width) {
		uint64_t start = sorter->file_size;

		start_merge(sorter, sorter->runs + first, MIN(width, sorter->run_count - first));
		for (const char *item; (item = merge_next(sorter));)
			write_item(sorter, fd, item);
		sorter->runs[made++] = end_run(sorter, fd, start);
	}
	close(sorter->fd);
	sorter->fd = fd;
	sorter->run_count = made;
}

__attribute__((noinline)) static void
finish_adding(struct sorter *sorter)
{
	size_t width = MAX(4, sorter->memory / 4 / LEAST_READ_BLOCK);

	/* With many runs, the batch's memory is better spent on reading them. */
	if (sorter->run_count > width) {
		spill(sorter);
		batch_free(&sorter->batch);
		width = MAX(4, sorter->memory / LEAST_READ_BLOCK);
	}
	while (sorter->run_count > width)
		merge_pass(sorter, width);
	buf_free(&sorter->pending);
	batch_sort(&sorter->batch);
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
	if (sorter->fd >= 0)
		close(sorter->fd);
	for (size_t i = 0; i < sorter->run_count; i++)
		buf_free(&sorter->runs[i].file.buf);
	batch_free(&sorter->batch);
	buf_free(&sorter->pending);
	mem_free(sorter->runs);
	mem_free(sorter->merge.losers);
	mem_free(sorter);
}
