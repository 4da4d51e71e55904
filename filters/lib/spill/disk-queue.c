#include "spill/disk-queue.h"

#include <stdlib.h>
#include <unistd.h>

#include "mem.h"
#include "spill/scratch.h"

#define READ_BLOCK (128 * 1024)
#define PATCH_MEMORY (128 * 1024)
#define LONGEST_WRITE (64 * 1024)
/* Copying this much out of the file and back costs about as much as one more write. */
#define WIDEST_GAP 2048

struct patch {
	uint64_t offset;
	uint32_t start, len; /* in `bytes` */
};

/* Small overwrites of the file, gathered so that neighbours share one write. */
struct patches {
	struct patch *list;
	size_t count, cap;
	struct buf bytes, block;
};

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

static int
by_offset(const void *left, const void *right)
{
	const struct patch *a = left, *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return (a->start > b->start) - (a->start < b->start);
}

/* Writes the patch at `first` together with those close behind it, and returns the next. */
static size_t
write_neighbours(struct patches *patches, int fd, size_t first)
{
	const struct patch *list = patches->list;
	uint64_t start = list[first].offset, end = start + list[first].len;
	size_t next = first + 1;

	for (; next < patches->count && list[next].offset <= end + WIDEST_GAP &&
	       end - start < LONGEST_WRITE;
	     next++)
		end = MAX(end, list[next].offset + list[next].len);
	if (next == first + 1) {
		scratch_write(fd, patches->bytes.ptr + list[first].start, list[first].len, start);
		return next;
	}
	patches->block.len = 0;
	struct scratch_reader reader = {.offset = start, .end = end, .buf = patches->block};
	char *block = scratch_peek(fd, &reader, end - start, 0);

	for (const struct patch *patch = &list[first]; patch < &list[next]; patch++)
		memcpy(block + (patch->offset - start), patches->bytes.ptr + patch->start,
		       patch->len);
	scratch_write(fd, block, end - start, start);
	patches->block = reader.buf;
	return next;
}

/* Brings the file up to date. */
static void
patches_write(struct patches *patches, int fd)
{
	if (patches->count > 1)
		qsort(patches->list, patches->count, sizeof *patches->list, by_offset);
	for (size_t i = 0; i < patches->count;)
		i = write_neighbours(patches, fd, i);
	patches->count = patches->bytes.len = 0;
}

/* The file must already reach past the patch. Of two at one offset the later wins. */
static void
patches_add(struct patches *patches, int fd, uint64_t offset, struct str bytes)
{
	MEM_ROOM(patches->list, patches->count, patches->cap);
	patches->list[patches->count++] =
		(struct patch){offset, (uint32_t)patches->bytes.len, (uint32_t)bytes.len};
	buf_add(&patches->bytes, bytes);
	if (patches->bytes.len + patches->count * sizeof *patches->list >= PATCH_MEMORY)
		patches_write(patches, fd);
}

static void
patches_free(struct patches *patches)
{
	mem_free(patches->list);
	buf_free(&patches->bytes);
	buf_free(&patches->block);
}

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
