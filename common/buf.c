#include "buf.h"

#include <stdio.h>

#include "mem.h"

void
buf_grow(struct buf *buf, size_t more)
{
	buf->cap = MAX(2 * buf->cap, buf->len + more + 1);
	buf->ptr = mem_resize(buf->ptr, buf->cap + BUF_SLACK, 1);
}

void
buf_free(struct buf *buf)
{
	mem_free(buf->ptr);
	*buf = (struct buf){0};
}

void
buf_vprintf(struct buf *buf, const char *format, va_list args)
{
	va_list again;
	char *at = buf_room(buf, 64);

	va_copy(again, args);
	size_t len = (size_t)vsnprintf(at, buf->cap - buf->len, format, args);

	if (len >= buf->cap - buf->len)
		vsnprintf(buf_room(buf, len), len + 1, format, again);
	va_end(again);
	buf->len += len;
}

void
buf_printf(struct buf *buf, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	buf_vprintf(buf, format, args);
	va_end(args);
}
