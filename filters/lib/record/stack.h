/* The `stack` column: names from the root, joined by semicolons. */
#ifndef STACK_H
#define STACK_H

#include "buf.h"

/* Makes one frame of the name from `start` to the buffer's end: its semicolons become colons. */
static inline void
stack_end_frame(struct buf *stack, size_t start)
{
	for (char *at;
	     start < stack->len && (at = memchr(stack->ptr + start, ';', stack->len - start));
	     start = (size_t)(at - stack->ptr))
		*at = ':';
}

#endif
