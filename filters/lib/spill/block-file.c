/* A segment is a row of packed blocks, each after its length. */
#include "spill/block-file.h"

#include <unistd.h>

#include "spill/pack.h"
#include "spill/scratch.h"

#define WRITE_BLOCK ((size_t)256 * 1024)

static void
write_pending(struct block_file *file, size_t len)
{
	if (!file->fd)
		file->fd = scratch_open();
	scratch_write(file->fd, file->pending.ptr, len, file->size);
	file->size += len;
	file->pending.len -= len;
	memmove(file->pending.ptr, file->pending.ptr + len, file->pending.len);
}

void
block_file_pack(struct block_file *file)
{
	size_t start = file->pending.len;
	uint32_t len = 0;

	if (!file->plain.len)
		return;
	buf_add_bytes(&file->pending, &len, sizeof len);
	pack_items(&file->pending, buf_str(&file->plain));
	len = (uint32_t)(file->pending.len - start - sizeof len);
	memcpy(file->pending.ptr + start, &len, sizeof len);
	file->plain.len = 0;
	/* Whole, aligned blocks spare the kernel from clearing pages that it then fills. */
	if (file->pending.len >= WRITE_BLOCK)
		write_pending(file,
		              file->pending.len - (file->size + file->pending.len) % WRITE_BLOCK);
}

struct segment
block_file_end_segment(struct block_file *file, uint64_t start)
{
	block_file_pack(file);
	if (file->pending.len)
		write_pending(file, file->pending.len);
	return (struct segment){.offset = start, .end = file->size};
}

bool
block_file_refill(struct block_file *file, struct segment *segment)
{
	const size_t header = sizeof segment->next_len;

	segment->at = segment->items.len = 0;
	if (segment->offset == segment->end) {
		buf_free(&segment->items);
		return false;
	}
	if (!segment->next_len)
		scratch_read(file->fd, &segment->next_len, header, segment->offset);
	size_t len = segment->next_len;
	/* The next block's length comes with this one. */
	size_t more = segment->offset + header + len < segment->end ? header : 0;
	char *packed = buf_room(&file->packed, len + more);

	scratch_read(file->fd, packed, len + more, segment->offset + header);
	memcpy(&segment->next_len, packed + len, more);
	segment->offset += header + len;
	buf_room(&segment->items, file->block);
	unpack_items(&segment->items, (struct str){packed, len});
	return true;
}

void
block_file_close(struct block_file *file)
{
	if (file->fd)
		close(file->fd);
	buf_free(&file->plain);
	buf_free(&file->pending);
	buf_free(&file->packed);
}
