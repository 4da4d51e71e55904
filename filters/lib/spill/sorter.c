/* Sorted batches go to temporary files as segments; the last are merged from memory. */
#include "base/huge-pages.h"
#include "mem.h"
#include "spill/sorter-internal.h"

#define LEAST_BLOCK ((size_t)16 * 1024)
#define BLOCKS_IN_MEMORY 1024
/* Marks grow sparser once a file has this many, so that they take little memory at any size. */
#define DENSE_MARKS 65536

struct sorter *
sorter_new(size_t memory)
{
	struct sorter *sorter = mem_alloc(sizeof *sorter);
	size_t count = job_threads() == 1 ? 1 : MIN(MOST_BATCHES, 2 + job_threads() / 4);

	sorter->memory = memory;
	sorter->block = MAX(LEAST_BLOCK, MIN(MOST_BLOCK, memory / BLOCKS_IN_MEMORY));
	sorter->limit = sorter->cutoff = sorter->last_key = UINT64_MAX;
	sorter->filling = sorter->spillers;
	sorter->spiller_count = count;
	sorter->batch_memory = memory / MIN(count, 2);
	for (size_t i = 0; i < count; i++)
		sorter->spillers[i].file.block = sorter->block;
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

void
sorter_add_segment(struct sorter *sorter, struct merged_segment segment)
{
	MEM_ROOM(sorter->segments, sorter->segment_count, sorter->segment_cap);
	sorter->segments[sorter->segment_count++] = segment;
}

static void
add_mark(struct merged_segment *segment, uint64_t key, uint64_t place)
{
	if (job_threads() == 1)
		return;
	MEM_ROOM(segment->marks, segment->mark_count, segment->mark_cap);
	segment->marks[segment->mark_count++] = (struct mark){key, place};
}

static inline void
write_item(struct block_file *file, struct merged_segment *segment, const char *item)
{
	struct buf *block = block_file_room(file, item_size(item));
	uint64_t offset = file->size + file->pending.len;

	segment->last_key = item_header(item).key;
	if (!block->len &&
	    (!segment->mark_count ||
	     offset - segment->marks[segment->mark_count - 1].place >= offset / DENSE_MARKS))
		add_mark(segment, segment->last_key, offset);
	buf_add_bytes(block, item, item_size(item));
}

static void
end_segment(struct block_file *file, struct merged_segment *segment, uint64_t start)
{
	segment->file = block_file_end_segment(file, start);
	segment->fd = file->fd;
}

static void
write_batch(void *argument)
{
	struct spiller *spiller = argument;
	struct batch *batch = &spiller->batch;
	struct merged_segment segment = {0};
	uint64_t start = spiller->file.size;
	size_t taken = 0;

	batch_sort(batch);
	for (const char *item; taken < batch->limit && (item = batch_take(batch, &taken));)
		write_item(&spiller->file, &segment, item);
	end_segment(&spiller->file, &segment, start);
	spiller->written = segment;
}

static void
start_writing(const struct sorter *sorter, struct spiller *spiller)
{
	if (spiller->writing || !spiller->batch.count)
		return;
	spiller->writing = true;
	spiller->batch.limit = MAX(sorter->limit, 1);
	spiller->batch.has_ties = sorter->has_ties;
	job_start(&spiller->job, JOB_LASTING, write_batch, spiller);
}

static void
finish_writing(struct sorter *sorter, struct spiller *spiller)
{
	struct batch *batch = &spiller->batch;

	job_finish(&spiller->job);
	if (!spiller->writing)
		return;
	sorter_add_segment(sorter, spiller->written);
	if (batch->count > sorter->limit)
		sorter->cutoff = MIN(sorter->cutoff, batch->entries[sorter->limit].key);
	batch->count = batch->items.len = 0;
	spiller->writing = false;
}

/* The ring from the oldest batch, at 1, to the one being filled. */
static struct spiller *
spiller_at(struct sorter *sorter, size_t place)
{
	return &sorter->spillers[((size_t)(sorter->filling - sorter->spillers) + place) %
	                         sorter->spiller_count];
}

static void
start_writing_all(struct sorter *sorter)
{
	for (size_t i = 1; i <= sorter->spiller_count; i++)
		start_writing(sorter, spiller_at(sorter, i));
}

/* Nothing is written until the whole of the memory is used, however it is divided. */
__attribute__((noinline)) static void
turn_to_next_batch(struct sorter *sorter)
{
	if (sorter->overflowed || sorter->spiller_count == 1)
		start_writing_all(sorter);
	sorter->overflowed = true;
	sorter->filling = spiller_at(sorter, 1);
	finish_writing(sorter, sorter->filling);
}

/* A batch that has proved large gets huge pages, unless they would take much of a small memory. */
__attribute__((noinline)) void
sorter_grow_batch(const struct sorter *sorter, struct buf *items, size_t size, bool will_fill)
{
	size_t needed = items->len + size, cap = sorter->batch_memory;

	/* In steps of two, so that the copy and what it replaces fit the memory together. */
	while (cap / 2 > MAX(needed, 8 * HUGE_PAGE))
		cap /= 2;
	if ((will_fill || items->len >= WORTH_A_HUGE_PAGE) && sorter->memory >= 2 * HUGE_PAGE &&
	    needed < cap)
		huge_pages_grow(items, cap);
	else
		buf_grow(items, size);
}

char *
sorter_add(struct sorter *sorter, uint64_t key, size_t tie, size_t data)
{
	struct batch *batch = &sorter->filling->batch;
	struct item_header header = {key, (uint32_t)tie, (uint32_t)(tie + data)};
	size_t size = sizeof header + tie + data;

	if (batch->count && batch->items.len + size + 2 * batch->count * sizeof *batch->entries >
	                            sorter->batch_memory) {
		turn_to_next_batch(sorter);
		batch = &sorter->filling->batch;
	}
	MEM_ROOM(batch->entries, batch->count, batch->cap);
	batch->entries[batch->count++] = (struct batch_entry){key, batch->items.len};
	sorter->has_ties |= tie > 0;
	if (batch->items.cap - batch->items.len <= size)
		sorter_grow_batch(sorter, &batch->items, size, sorter->overflowed);
	char *item = batch->items.ptr + batch->items.len;

	/* The batch was last read on another processor, which must give up each line. */
	for (size_t line = 0; line < 4; line++)
		__builtin_prefetch(item + 2048 + 64 * line, 1);
	memcpy(item, &header, sizeof header);
	batch->items.len += size;
	return item + sizeof header;
}

static void
free_segments(struct merged_segment *segments, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		buf_free(&segments[i].file.items);
		mem_free(segments[i].marks);
	}
}

static void
close_file(void *argument)
{
	struct spiller *spiller = argument;

	block_file_close(&spiller->file);
	spiller->file.fd = 0;
}

/* Giving back the pages of a large file takes time too. */
static void
close_files(struct sorter *sorter)
{
	for (size_t i = 0; i < sorter->spiller_count; i++) {
		struct spiller *spiller = &sorter->spillers[i];

		job_finish(&spiller->job);
		if (spiller->file.fd)
			job_start(&spiller->job, JOB_BRIEF, close_file, spiller);
	}
	for (size_t i = 0; i < sorter->spiller_count; i++)
		job_finish(&sorter->spillers[i].job);
}

/* Merges neighbouring segments, `width` at a time, into a new file. */
static void
merge_pass(struct sorter *sorter, size_t width)
{
	struct block_file merged = {.block = sorter->block};
	size_t made = 0;

	for (size_t first = 0; first < sorter->segment_count; first += width) {
		struct merged_segment segment = {0};
		size_t count = MIN(width, sorter->segment_count - first);
		uint64_t start = merged.size;

		merge_start(sorter, sorter->segments + first, count);
		for (const char *item; (item = merge_take(&sorter->merge));)
			write_item(&merged, &segment, item);
		end_segment(&merged, &segment, start);
		free_segments(sorter->segments + first, count);
		sorter->segments[made++] = segment;
	}
	close_files(sorter);
	sorter->spillers[0].file = merged;
	sorter->segment_count = made;
}

static void
keep_in_memory(struct sorter *sorter, struct batch *batch)
{
	struct merged_segment segment = {.batch = batch};
	size_t items_a_block = 1 + sorter->block * batch->count / batch->items.len;

	batch->has_ties = sorter->has_ties;
	batch_sort(batch);
	for (size_t i = 0; i < batch->count; i += items_a_block)
		add_mark(&segment, batch->entries[i].key, i);
	segment.last_key = batch->entries[batch->count - 1].key;
	sorter_add_segment(sorter, segment);
}

void
sorter_end_adding(struct sorter *sorter)
{
	size_t width = MAX(4, sorter->memory / 4 / sorter->block);

	if (sorter->ended)
		return;
	sorter->ended = true;
	/* With many segments, the batches' memory is better spent on reading them. */
	if (sorter->segment_count > width) {
		start_writing_all(sorter);
		width = MAX(4, sorter->memory / sorter->block);
	}
	for (size_t i = 1; i <= sorter->spiller_count; i++) {
		struct spiller *spiller = spiller_at(sorter, i);

		finish_writing(sorter, spiller);
		buf_free(&spiller->file.plain);
		buf_free(&spiller->file.pending);
		if (!spiller->batch.count)
			batch_free(&spiller->batch);
	}
	while (sorter->segment_count > width)
		merge_pass(sorter, width);
	for (size_t i = 1; i <= sorter->spiller_count; i++)
		if (spiller_at(sorter, i)->batch.count)
			keep_in_memory(sorter, &spiller_at(sorter, i)->batch);
}

void
sorter_absorb(struct sorter *sorter, struct sorter *later)
{
	sorter_end_adding(sorter);
	sorter_end_adding(later);
	for (size_t i = 0; i < later->segment_count; i++)
		sorter_add_segment(sorter, later->segments[i]);
	sorter->has_ties |= later->has_ties;
	later->segment_count = 0;
	later->absorbed = sorter->absorbed;
	sorter->absorbed = later;
}

void
sorter_free(struct sorter *sorter)
{
	if (sorter->absorbed)
		sorter_free(sorter->absorbed);
	for (size_t i = 0; i < sorter->spiller_count; i++)
		finish_writing(sorter, &sorter->spillers[i]);
	close_files(sorter);
	for (size_t i = 0; i < sorter->spiller_count; i++)
		batch_free(&sorter->spillers[i].batch);
	free_segments(sorter->segments, sorter->segment_count);
	mem_free(sorter->segments);
	mem_free(sorter->merge.losers);
	mem_free(sorter->cuts);
	mem_free(sorter);
}
