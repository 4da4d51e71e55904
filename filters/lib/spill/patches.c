#include "spill/patches.h"

#include <stdlib.h>

#include "mem.h"
#include "spill/scratch.h"

#define MOST_HELD (128 * 1024)
#define LONGEST_WRITE (64 * 1024)
/* Copying this much out of the file and back costs about as much as one more write. */
#define WIDEST_GAP 2048

struct patch {
	uint64_t offset;
	uint32_t start, len; /* in `bytes` */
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

void
patches_write(struct patches *patches, int fd)
{
	if (patches->count > 1)
		qsort(patches->list, patches->count, sizeof *patches->list, by_offset);
	for (size_t i = 0; i < patches->count;)
		i = write_neighbours(patches, fd, i);
	patches->count = patches->bytes.len = 0;
}

void
patches_add(struct patches *patches, int fd, uint64_t offset, struct str bytes)
{
	MEM_ROOM(patches->list, patches->count, patches->cap);
	patches->list[patches->count++] =
		(struct patch){offset, (uint32_t)patches->bytes.len, (uint32_t)bytes.len};
	buf_add(&patches->bytes, bytes);
	if (patches->bytes.len + patches->count * sizeof *patches->list >= MOST_HELD)
		patches_write(patches, fd);
}

void
patches_free(struct patches *patches)
{
	mem_free(patches->list);
	buf_free(&patches->bytes);
	buf_free(&patches->block);
}
