/*
 * A timeline has no shapes, types or hardware counters. The kernel table beside it has, so its
 * rows are sorted by start into a temporary file, where each kernel finds its own.
 */
#include "formats/ascend/ascend-details-internal.h"

#include <unistd.h>

#include "mem.h"
#include "spill/scratch.h"
#include "spill/sorter.h"

#define SORT_MEMORY ((size_t)4 << 20)
#define BLOCK_BYTES ((size_t)16 << 10)

/* In the sorter and the file, this is followed by a kernel's name and then its args. */
struct row {
	int64_t ts;
	uint32_t name_len, args_len;
};

/* Rows that are read together. Those of one start are never split. */
struct block {
	int64_t first_ts;
	uint64_t offset;
	size_t len;
};

struct ascend_details {
	int fd;
	uint64_t size;
	struct block *blocks;
	size_t count, cap;
	const struct block *held;
	struct buf rows; /* of `held` */
};

static void
sort_kernel(void *sorter, const struct event *kernel)
{
	struct row row = {kernel->ts, (uint32_t)kernel->name.len, (uint32_t)kernel->args.len};
	char *at =
		sorter_add(sorter, sorter_key(row.ts), 0, sizeof row + row.name_len + row.args_len);

	memcpy(at, &row, sizeof row);
	memcpy(at + sizeof row, kernel->name.ptr, row.name_len);
	memcpy(at + sizeof row + row.name_len, kernel->args.ptr, row.args_len);
}

static struct sorter *
sort_tables(const char *timeline, struct sink *out)
{
	struct arena arena = {0};
	struct listing tables =
		ascend_find_companions(timeline, "kernel_details", "op_summary", &arena);
	struct sorter *sorter = tables.count ? sorter_new(SORT_MEMORY) : NULL;

	for (size_t i = 0; i < tables.count; i++)
		ascend_list_kernels(tables.paths[i], out, sort_kernel, sorter);
	arena_free(&arena);
	return sorter;
}

static void
write_block(struct ascend_details *details)
{
	struct block block = {.offset = details->size, .len = details->rows.len};

	if (!block.len)
		return;
	memcpy(&block.first_ts, details->rows.ptr, sizeof block.first_ts);
	scratch_write(details->fd, details->rows.ptr, block.len, block.offset);
	MEM_ROOM(details->blocks, details->count, details->cap);
	details->blocks[details->count++] = block;
	details->size += block.len;
	details->rows.len = 0;
}

struct ascend_details *
ascend_details_load(const char *path, struct sink *out)
{
	struct sorter *sorter = sort_tables(path, out);
	uint64_t previous = 0;

	if (!sorter)
		return NULL;
	struct ascend_details *details = mem_alloc(sizeof *details);

	details->fd = scratch_open();
	for (struct sorted item; sorter_next(sorter, &item); previous = item.key) {
		if (details->rows.len >= BLOCK_BYTES && item.key != previous)
			write_block(details);
		buf_add(&details->rows, item.data);
	}
	write_block(details);
	sorter_free(sorter);
	return details;
}

/* The last block that starts no later than `ts`; NULL if there is none. */
static const struct block *
block_at(const struct ascend_details *details, int64_t ts)
{
	size_t low = 0, high = details->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (details->blocks[middle].first_ts <= ts)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &details->blocks[low - 1] : NULL;
}

struct str
ascend_details_find(struct ascend_details *details, int64_t ts, struct str name)
{
	const struct block *block = block_at(details, ts);
	struct row row;

	if (!block)
		return STR("");
	if (block != details->held)
		scratch_read(details->fd, buf_room(&details->rows, block->len), block->len,
		             block->offset);
	details->held = block;
	for (const char *at = details->rows.ptr; at < details->rows.ptr + block->len;
	     at += row.name_len + row.args_len) {
		memcpy(&row, at, sizeof row);
		at += sizeof row;
		if (row.ts == ts && str_eq((struct str){at, row.name_len}, name))
			return (struct str){at + row.name_len, row.args_len};
	}
	return STR("");
}

void
ascend_details_free(struct ascend_details *details)
{
	if (!details)
		return;
	close(details->fd);
	mem_free(details->blocks);
	buf_free(&details->rows);
	mem_free(details);
}
