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

/* A field has `value` or `bytes`, by its type, and the other is empty: a wrong type does no harm.
 */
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

/* Writers pad varints, so they need not be minimal. */
static inline bool
proto_varint(struct proto *message, uint64_t *value)
{
	if (message->at < message->end && !(*message->at & 0x80)) {
		*value = (uint64_t)*message->at++;
		return true;
	}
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

__attribute__((always_inline)) static inline bool
proto_next(struct proto *message, struct field *field)
{
	uint64_t tag, len;

	if (message->at == message->end || !proto_varint(message, &tag))
		return false;
	*field = (struct field){.number = (uint32_t)(tag >> 3),
	                        .type = (enum wire_type)(tag & 7),
	                        .bytes = {"", 0}};
	if (tag < 8 || tag > UINT32_MAX)
		return proto_fail(message);
	if (field->type == WIRE_VARINT)
		return proto_varint(message, &field->value);
	if (field->type == WIRE_FIXED64)
		return proto_fixed(message, 8, &field->value);
	if (field->type == WIRE_FIXED32)
		return proto_fixed(message, 4, &field->value);
	if (field->type != WIRE_BYTES || !proto_varint(message, &len) ||
	    len > (uint64_t)(message->end - message->at))
		return proto_fail(message);
	field->bytes = (struct str){message->at, len};
	message->at += len;
	return true;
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
