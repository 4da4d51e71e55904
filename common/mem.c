#include "mem.h"

#include <stdlib.h>

#include "msg.h"

static void *
checked(void *block)
{
	if (!block)
		msg_fail("out of memory");
	return block;
}

void *
mem_alloc(size_t size)
{
	return checked(calloc(1, MAX(size, 1)));
}

void *
mem_resize(void *old, size_t count, size_t size)
{
	size_t bytes;

	return checked(__builtin_mul_overflow(count, size, &bytes) ? NULL
	                                                           : realloc(old, MAX(bytes, 1)));
}

void
mem_free(void *block)
{
	free(block);
}
