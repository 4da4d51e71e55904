/* Temporary files in $TMPDIR that have no name, so that none outlives its process. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include <stdint.h>

#include "buf.h"

/* Any failure here is fatal. */
int scratch_open(void);
void scratch_write(int fd, const void *bytes, size_t len, uint64_t offset);
void scratch_read(int fd, void *bytes, size_t len, uint64_t offset);

/* Reads the part of a file from `offset` to `end` through a buffer. */
struct scratch_reader {
	uint64_t offset, end; /* of what is not yet in `buf` */
	struct buf buf;
	size_t at; /* in `buf`; the caller advances it */
};

void scratch_refill(int fd, struct scratch_reader *reader, size_t len, size_t block);

/* The next `len` bytes, which must exist. Reads `block` bytes at a time. */
static inline char *
scratch_peek(int fd, struct scratch_reader *reader, size_t len, size_t block)
{
	if (reader->buf.len - reader->at < len)
		scratch_refill(fd, reader, len, block);
	return reader->buf.ptr + reader->at;
}

#endif
