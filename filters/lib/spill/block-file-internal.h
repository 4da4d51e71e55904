/* Segments of items in a temporary file, for the sorter and the disk list. */
#ifndef BLOCK_FILE_INTERNAL_H
#define BLOCK_FILE_INTERNAL_H

#include "buf.h"
#include "spill/delta-internal.h"

/* Packing looks back no further than this. */
#define MOST_BLOCK ((size_t)64 * 1024)

/* An item, in memory and on disk, is this header and then `len` bytes. */
struct item_header {
	uint64_t key;
	uint32_t tie, len;
};

static inline struct item_header
item_header(const char *item)
{
	struct item_header header;

	memcpy(&header, item, sizeof header);
	return header;
}

static inline size_t
item_size(const char *item)
{
	return sizeof(struct item_header) + item_header(item).len;
}

/* Zeroed but for `block`, it is ready; the file is made by the first write. */
struct block_file {
	size_t block; /* the memory that reading one segment takes; at most MOST_BLOCK */
	int fd;
	uint64_t size;
	struct buf plain, pending; /* items yet to be packed, and bytes yet to be written */
};

struct block_header {
	int packed_len, plain_len;
};

/* Blocks that were written together, and the place of their reader. */
struct segment {
	uint64_t offset, end;     /* of the blocks that are left */
	struct block_header next; /* of the first of them; zeroed until it is known */
	struct buf items;
	size_t at;
	bool is_packed;
};

void block_file_pack(struct block_file *file);
/* Ends the segment that began when the file's size was `start`. */
struct segment block_file_end_segment(struct block_file *file, uint64_t start);
bool block_file_refill(struct block_file *file, struct segment *segment);
void block_file_close(struct block_file *file);

/* Where to append an item of this size. */
static inline struct buf *
block_file_room(struct block_file *file, size_t size)
{
	if (file->plain.len + size > file->block)
		block_file_pack(file);
	return &file->plain;
}

static inline void
block_file_add(struct block_file *file, const char *item)
{
	buf_add_bytes(block_file_room(file, item_size(item)), item, item_size(item));
}

/* The next item, which lasts until the next call; NULL after the last. */
static inline const char *
block_file_next(struct block_file *file, struct segment *segment)
{
	if (segment->at == segment->items.len && !block_file_refill(file, segment))
		return NULL;
	const char *item = segment->items.ptr + segment->at;

	/* Among many segments, this one's turn comes too seldom for the processor to foresee it. */
#pragma GCC unroll 4
	for (size_t line = 2; line < 6; line++)
		__builtin_prefetch(item + 64 * line);
	if (segment->is_packed)
		return delta_next(segment->items.ptr, segment->items.len, &segment->at);
	segment->at += item_size(item);
	return item;
}

#endif
