/* A segment is a row of blocks: a packed and a plain length, equal if packing gained nothing. */
#include "spill/block-file-internal.h"

#include <limits.h>
#include <unistd.h>

#include "mem.h"
#include "msg.h"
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
	struct block_header header = {.plain_len = (int)file->plain.len};

	if (!file->plain.len)
		return;
	if (file->plain.len > INT_MAX)
		msg_fail("a record is too large for a temporary file");
	char *at = buf_room(&file->pending, sizeof header + delta_bound(file->plain.len));
	size_t packed_len = delta_pack(buf_str(&file->plain), at + sizeof header);

	if (packed_len >= file->plain.len)
		memcpy(at + sizeof header, file->plain.ptr, file->plain.len);
	header.packed_len = (int)MIN(packed_len, file->plain.len);
	memcpy(at, &header, sizeof header);
	file->pending.len += sizeof header + (size_t)header.packed_len;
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
	const size_t header = sizeof segment->next;

	segment->at = segment->items.len = 0;
	if (segment->offset == segment->end) {
		buf_free(&segment->items);
		return false;
	}
	if (!segment->next.packed_len)
		scratch_read(file->fd, &segment->next, header, segment->offset);
	size_t len = (size_t)segment->next.packed_len;
	/* The next block's header comes with this one. */
	size_t more = segment->offset + header + len < segment->end ? header : 0;
	char *items = buf_room(&segment->items, MAX(file->block, len) + DELTA_OVERRUN);

	segment->is_packed = segment->next.packed_len != segment->next.plain_len;
	scratch_read(file->fd, items, len + more, segment->offset + header);
	memcpy(&segment->next, items + len, more);
	segment->offset += header + len;
	segment->items.len = len;
	return true;
}

void
block_file_close(struct block_file *file)
{
	if (file->fd)
		close(file->fd);
	buf_free(&file->plain);
	buf_free(&file->pending);
}
