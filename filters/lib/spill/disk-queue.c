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
struct disk_queue {
	size_t memory;
	uint64_t front, file_start, tail_start;
	struct buf tail;
	int fd;
	struct scratch_reader file;
	struct patches patches; /* of the file's part that is not yet read */
};

struct disk_queue *
disk_queue_new(size_t memory)
{
	struct disk_queue *queue = mem_alloc(sizeof *queue);

	queue->memory = memory;
	queue->fd = -1;
	return queue;
}

static void
drop_taken(struct disk_queue *queue)
{
	size_t taken = queue->front - queue->tail_start;

	queue->tail.len -= taken;
	memmove(queue->tail.ptr, queue->tail.ptr + taken, queue->tail.len);
	queue->tail_start = queue->front;
}

static void
write_tail(struct disk_queue *queue)
{
	if (queue->fd < 0)
		queue->fd = scratch_open();
	if (queue->front >= queue->tail_start) {
		drop_taken(queue);
		queue->file_start = queue->front;
		queue->file = (struct scratch_reader){.buf = queue->file.buf};
		queue->file.buf.len = 0;
	}
	scratch_write(queue->fd, queue->tail.ptr, queue->tail.len, queue->file.end);
	queue->file.end += queue->tail.len;
	queue->tail_start += queue->tail.len;
	queue->tail.len = 0;
}

char *
disk_queue_add(struct disk_queue *queue, size_t len, uint64_t *place)
{
	uint32_t header = (uint32_t)len;

	/* Moving a quarter to be rid of three keeps a short queue within the cache. */
	if (queue->front > queue->tail_start + queue->tail.len / 4 * 3)
		drop_taken(queue);
	if (queue->tail.len && queue->tail.len + len > queue->memory)
		write_tail(queue);
	char *at = buf_room(&queue->tail, sizeof header + len);

	memcpy(at, &header, sizeof header);
	if (place)
		*place = queue->tail_start + queue->tail.len + sizeof header;
	queue->tail.len += sizeof header + len;
	return at + sizeof header;
}

void
disk_queue_patch(struct disk_queue *queue, uint64_t place, const void *bytes, size_t len)
{
	if (place >= queue->tail_start) {
		memcpy(queue->tail.ptr + (place - queue->tail_start), bytes, len);
		return;
	}
	struct scratch_reader *file = &queue->file;
	uint64_t offset = place - queue->file_start;

	if (offset + len > file->offset)
		patches_add(&queue->patches, queue->fd, offset, (struct str){bytes, len});
	if (offset < file->offset)
		memcpy(file->buf.ptr + file->buf.len - (file->offset - offset), bytes,
		       MIN(len, file->offset - offset));
}

static inline const char *
peek_file(struct disk_queue *queue, size_t len)
{
	struct scratch_reader *file = &queue->file;

	if (file->buf.len - file->at < len) {
		patches_write(&queue->patches, queue->fd);
		scratch_refill(queue->fd, file, len, READ_BLOCK);
	}
	return file->buf.ptr + file->at;
}

bool
disk_queue_peek(struct disk_queue *queue, struct str *item)
{
	const char *at;
	uint32_t len;

	if (queue->front == queue->tail_start + queue->tail.len)
		return false;
	if (queue->front >= queue->tail_start) {
		at = queue->tail.ptr + (queue->front - queue->tail_start);
		memcpy(&len, at, sizeof len);
	} else {
		memcpy(&len, peek_file(queue, sizeof len), sizeof len);
		at = peek_file(queue, sizeof len + len);
	}
	*item = (struct str){at + sizeof len, len};
	return true;
}

void
disk_queue_pop(struct disk_queue *queue, struct str item)
{
	if (queue->front < queue->tail_start)
		queue->file.at += sizeof(uint32_t) + item.len;
	queue->front += sizeof(uint32_t) + item.len;
}

void
disk_queue_free(struct disk_queue *queue)
{
	if (queue->fd >= 0)
		close(queue->fd);
	buf_free(&queue->tail);
	buf_free(&queue->file.buf);
	patches_free(&queue->patches);
	mem_free(queue);
}
