/* Growing byte buffers. A zeroed one is empty. */
#ifndef BUF_H
#define BUF_H

#include <stdarg.h>
#include <stdint.h>

#include "num.h"
#include "str.h"

/* Bytes past a buffer's capacity that vector loads and stores may touch. */
#define BUF_SLACK 128

struct buf {
	char *ptr;
	size_t len, cap;
};

void buf_grow(struct buf *buf, size_t more);
void buf_free(struct buf *buf);
void buf_vprintf(struct buf *buf, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));
void buf_printf(struct buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Where `more` bytes can be written; the caller adds to `len` those it wrote. */
static inline char *
buf_room(struct buf *buf, size_t more)
{
	if (buf->cap - buf->len <= more)
		buf_grow(buf, more);
	return buf->ptr + buf->len;
}

static inline void
buf_add_bytes(struct buf *buf, const void *bytes, size_t len)
{
	if (len)
		memcpy(buf_room(buf, len), bytes, len);
	buf->len += len;
}

static inline void
buf_add(struct buf *buf, struct str s)
{
	buf_add_bytes(buf, s.ptr, s.len);
}

static inline void
buf_add_padded(struct buf *buf, struct str s)
{
	str_copy_padded(buf_room(buf, s.len), s);
	buf->len += s.len;
}

static inline void
buf_add_char(struct buf *buf, char c)
{
	*buf_room(buf, 1) = c;
	buf->len++;
}

static inline void
buf_add_int(struct buf *buf, int64_t value)
{
	const char *end = num_put(buf_room(buf, NUM_ROOM), value);

	buf->len = (size_t)(end - buf->ptr);
}

static inline struct str
buf_str(const struct buf *buf)
{
	return (struct str){buf->ptr ? buf->ptr : "", buf->len};
}

/* The contents with a NUL after them. */
static inline char *
buf_cstr(struct buf *buf)
{
	*buf_room(buf, 1) = '\0';
	return buf->ptr;
}

#endif
