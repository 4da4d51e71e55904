/* The protobuf wire format, read in place. */
#ifndef PROTO_H
#define PROTO_H

#include <stdint.h>

#include "str.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

/* The unread part of a message. Any fault ends it and sets `*corrupt`, which nested ones share. */
struct proto {
	const char *at, *end;
	bool *corrupt;
};

/* A field has `value` or `bytes`, by its type, and the other is empty: a wrong type is safe. */
struct field {
	uint32_t number;
	enum wire_type type;
	uint64_t value;
	struct str bytes;
};

static inline struct proto
proto_open(struct str bytes, bool *corrupt)
{
	return (struct proto){bytes.ptr, bytes.len ? bytes.ptr + bytes.len : bytes.ptr, corrupt};
}

static inline bool
proto_fail(struct proto *message)
{
	*message->corrupt = true;
	message->at = message->end;
	return false;
}

/* Up to eight bytes at once, since a loop's exit is mispredicted for every time and id. */
static inline bool
proto_varint_in_word(struct proto *message, uint64_t *value)
{
	uint64_t word;

	memcpy(&word, message->at, sizeof word);
	uint64_t lasts = ~word & 0x8080808080808080;

	if (!lasts)
		return false;
	word &= lasts ^ (lasts - 1);
	word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
	word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
	*value = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
	message->at += __builtin_ctzll(lasts) / 8 + 1;
	return true;
}

/* Writers pad varints, so they need not be minimal. */
static inline bool
proto_varint(struct proto *message, uint64_t *value)
{
	if (__builtin_expect(message->at < message->end && !(*message->at & 0x80), 1)) {
		*value = (uint64_t)*message->at++;
		return true;
	}
	if (message->end - message->at >= 8 && proto_varint_in_word(message, value))
		return true;
	*value = 0;
	for (int shift = 0; shift < 70 && message->at < message->end; shift += 7) {
		uint8_t byte = (uint8_t)*message->at++;

		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return proto_fail(message);
}

static inline bool
proto_fixed(struct proto *message, size_t size, uint64_t *value)
{
	if ((size_t)(message->end - message->at) < size)
		return proto_fail(message);
	*value = 0;
	memcpy(value, message->at, size);
	message->at += size;
	return true;
}

static inline bool
proto_take_bytes(struct proto *message, uint64_t len, struct field *field)
{
	if (len > (uint64_t)(message->end - message->at))
		return proto_fail(message);
	field->bytes = (struct str){message->at, len};
	message->at += len;
	return true;
}

__attribute__((always_inline)) static inline bool
proto_next(struct proto *message, struct field *field)
{
	uint64_t tag, len;

	if (message->at == message->end)
		return false;
	if (__builtin_expect((signed char)*message->at >= 8, 1))
		tag = (uint8_t)*message->at++;
	else if (!proto_varint(message, &tag) || tag < 8 || tag > UINT32_MAX)
		return proto_fail(message);
	*field = (struct field){.number = (uint32_t)(tag >> 3),
	                        .type = (enum wire_type)(tag & 7),
	                        .bytes = {"", 0}};
	if (field->type == WIRE_VARINT)
		return proto_varint(message, &field->value);
	if (field->type == WIRE_BYTES)
		return proto_varint(message, &len) && proto_take_bytes(message, len, field);
	if (field->type == WIRE_FIXED64)
		return proto_fixed(message, 8, &field->value);
	return field->type == WIRE_FIXED32 ? proto_fixed(message, 4, &field->value)
	                                   : proto_fail(message);
}

/* The last field with this number; its `number` is 0 if there is none. */
static inline struct field
proto_find(struct str bytes, uint32_t number, bool *corrupt)
{
	struct proto message = proto_open(bytes, corrupt);
	struct field field, found = {0};

	while (proto_next(&message, &field))
		if (field.number == number)
			found = field;
	return found;
}

static inline double
proto_double(uint64_t bits)
{
	double real;

	memcpy(&real, &bits, sizeof real);
	return real;
}

#endif
