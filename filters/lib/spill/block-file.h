/* Runs of items in a temporary file, for the sorter and the tape. */
#ifndef BLOCK_FILE_H
#define BLOCK_FILE_H

#include "spill/keyed-item.h"

/* Zeroed but for `block`, it is ready; the file is made by the first write. */
struct run_file {
	size_t block; /* the memory that reading one run takes */
	int fd;
	uint64_t size;
	struct buf plain, pending; /* items yet to be packed, and bytes yet to be written */
	struct buf packed;         /* the block being read */
};

struct run_reader {
	uint64_t offset, end; /* of the blocks that are left */
	uint32_t next_len;    /* of the first of them; 0 until it is known */
	struct buf items;
	size_t at;
};

void run_pack(struct run_file *file);
/* Ends the run that began when the file's size was `start`. */
struct run_reader run_end(struct run_file *file, uint64_t start);
bool run_refill(struct run_file *file, struct run_reader *run);
void run_file_close(struct run_file *file);

/* Where to append an item of this size. */
static inline struct buf *
run_block_for(struct run_file *file, size_t size)
{
	if (file->plain.len + size > file->block)
		run_pack(file);
	return &file->plain;
}

static inline void
run_add(struct run_file *file, const char *item)
{
	buf_add_bytes(run_block_for(file, item_size(item)), item, item_size(item));
}

/* The next item, which lasts until the next call; NULL after the last. */
static inline const char *
run_next(struct run_file *file, struct run_reader *run)
{
	if (run->at == run->items.len && !run_refill(file, run))
		return NULL;
	const char *item = run->items.ptr + run->at;

	run->at += item_size(item);
	/* Among many runs, this one's turn comes too seldom for the processor to foresee it. */
#pragma GCC unroll 4
	for (size_t line = 1; line <= 4; line++)
		__builtin_prefetch(run->items.ptr + run->at + 64 * line);
	return item;
}

#endif
