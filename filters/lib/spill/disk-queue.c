#include "spill/disk-queue.h"

#include <unistd.h>

#include "mem.h"
#include "spill/patches.h"
#include "spill/scratch.h"

#define READ_BLOCK (128 * 1024)

/*
 * Each item has its length before it. Places count every byte ever queued: from `front` to
 * `tail_start` they are in the file, which begins at `file_start`, and the rest are in `tail`.
 */
struct spool {
	size_t memory;
	uint64_t front, file_start, tail_start;
	struct buf tail;
	int fd;
	struct scratch_reader file;
	struct patches patches; /* of the file's part that is not yet read */
};

struct spool *
spool_new(size_t memory)
{
	struct spool *spool = mem_alloc(sizeof *spool);

	spool->memory = memory;
	spool->fd = -1;
	return spool;
}

static void
drop_taken(struct spool *spool)
{
	size_t taken = spool->front - spool->tail_start;

	spool->tail.len -= taken;
	memmove(spool->tail.ptr, spool->tail.ptr + taken, spool->tail.len);
	spool->tail_start = spool->front;
}

static void
write_tail(struct spool *spool)
{
	if (spool->fd < 0)
		spool->fd = scratch_open();
	if (spool->front >= spool->tail_start) {
		drop_taken(spool);
		spool->file_start = spool->front;
		spool->file = (struct scratch_reader){.buf = spool->file.buf};
		spool->file.buf.len = 0;
	}
	scratch_write(spool->fd, spool->tail.ptr, spool->tail.len, spool->file.end);
	spool->file.end += spool->tail.len;
	spool->tail_start += spool->tail.len;
	spool->tail.len = 0;
}

char *
spool_add(struct spool *spool, size_t len, uint64_t *place)
{
	uint32_t header = (uint32_t)len;

	/* Moving a quarter to be rid of three keeps a short queue within the cache. */
	if (spool->front > spool->tail_start + spool->tail.len / 4 * 3)
		drop_taken(spool);
	if (spool->tail.len && spool->tail.len + len > spool->memory)
		write_tail(spool);
	char *at = buf_room(&spool->tail, sizeof header + len);

	memcpy(at, &header, sizeof header);
	if (place)
		*place = spool->tail_start + spool->tail.len + sizeof header;
	spool->tail.len += sizeof header + len;
	return at + sizeof header;
}

void
spool_patch(struct spool *spool, uint64_t place, const void *bytes, size_t len)
{
	if (place >= spool->tail_start) {
		memcpy(spool->tail.ptr + (place - spool->tail_start), bytes, len);
		return;
	}
	struct scratch_reader *file = &spool->file;
	uint64_t offset = place - spool->file_start;

	if (offset + len > file->offset)
		patches_add(&spool->patches, spool->fd, offset, (struct str){bytes, len});
	if (offset < file->offset)
		memcpy(file->buf.ptr + file->buf.len - (file->offset - offset), bytes,
		       MIN(len, file->offset - offset));
}

static inline const char *
peek_file(struct spool *spool, size_t len)
{
	struct scratch_reader *file = &spool->file;

	if (file->buf.len - file->at < len) {
		patches_write(&spool->patches, spool->fd);
		scratch_refill(spool->fd, file, len, READ_BLOCK);
	}
	return file->buf.ptr + file->at;
}

bool
spool_peek(struct spool *spool, struct str *item)
{
	const char *at;
	uint32_t len;

	if (spool->front == spool->tail_start + spool->tail.len)
		return false;
	if (spool->front >= spool->tail_start) {
		at = spool->tail.ptr + (spool->front - spool->tail_start);
		memcpy(&len, at, sizeof len);
	} else {
		memcpy(&len, peek_file(spool, sizeof len), sizeof len);
		at = peek_file(spool, sizeof len + len);
	}
	*item = (struct str){at + sizeof len, len};
	return true;
}

void
spool_pop(struct spool *spool, struct str item)
{
	if (spool->front < spool->tail_start)
		spool->file.at += sizeof(uint32_t) + item.len;
	spool->front += sizeof(uint32_t) + item.len;
}

void
spool_free(struct spool *spool)
{
	if (spool->fd >= 0)
		close(spool->fd);
	buf_free(&spool->tail);
	buf_free(&spool->file.buf);
	patches_free(&spool->patches);
	mem_free(spool);
}
