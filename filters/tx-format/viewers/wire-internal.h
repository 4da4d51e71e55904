/* Appends protobuf fields to a buffer. */
#ifndef WIRE_H
#define WIRE_H

#include "base/proto.h"
#include "buf.h"

#define WIRE_VARINT_ROOM 10

static inline char *
wire_put_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return at;
}

/* A field's tag, then a varint: its value or its length. */
static inline void
wire_head(struct buf *to, uint32_t number, enum wire_type type, uint64_t value)
{
	char *at = wire_put_varint(buf_room(to, 2 * WIRE_VARINT_ROOM), number << 3 | type);

	to->len = (size_t)(wire_put_varint(at, value) - to->ptr);
}

static inline void
wire_int(struct buf *to, uint32_t number, uint64_t value)
{
	wire_head(to, number, WIRE_VARINT, value);
}

static inline void
wire_bytes(struct buf *to, uint32_t number, struct str bytes)
{
	wire_head(to, number, WIRE_BYTES, bytes.len);
	buf_add(to, bytes);
}

/* A double or a uint64_t. */
static inline void
wire_fixed(struct buf *to, uint32_t number, const void *eight_bytes)
{
	char *at = wire_put_varint(buf_room(to, 2 * WIRE_VARINT_ROOM), number << 3 | WIRE_FIXED64);

	memcpy(at, eight_bytes, 8);
	to->len = (size_t)(at + 8 - to->ptr);
}

/* Starts a nested message, which wire_close ends with what this returned. */
static inline size_t
wire_open(struct buf *to, uint32_t number)
{
	wire_head(to, number, WIRE_BYTES, 0);
	return to->len;
}

static inline void
wire_close(struct buf *to, size_t start)
{
	size_t len = to->len - start, more = 0;

	if (len >= 0x80) {
		more = (size_t)(63 - __builtin_clzll(len)) / 7;
		buf_room(to, more);
		memmove(to->ptr + start + more, to->ptr + start, len);
		to->len += more;
	}
	wire_put_varint(to->ptr + start - 1, len);
}

#endif
