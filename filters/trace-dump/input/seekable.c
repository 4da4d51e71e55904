#include "input/seekable.h"

#include <unistd.h>

#include "spill/scratch.h"

int
seekable_open(struct input *in)
{
	if (in->regular && !in->below && in->fd >= 0 &&
	    lseek(in->fd, 0, SEEK_CUR) == (off_t)in->bytes_read)
		return in->fd;
	int fd = scratch_open();
	uint64_t size = 0;

	for (struct str block; (block = input_peek(in, 1)).len; input_take(in, block.len)) {
		scratch_write(fd, block.ptr, block.len, size);
		size += block.len;
	}
	return fd;
}
