#include "containers/sqlite/database-record-internal.h"

#include "containers/sqlite/database-scanner-internal.h"

/* A field's type also gives its length: from 12 on it is a blob or text. */
static inline uint64_t
field_size(uint64_t type)
{
	static const uint8_t sizes[12] = {0, 1, 2, 3, 4, 6, 8, 8};

	return type < 12 ? sizes[type] : (type - 12) / 2;
}

static inline void
decode(uint64_t type, const unsigned char *at, uint64_t size, struct cell *cell)
{
	uint64_t bits;

	if (type - 1 < 7) {
		/* A real's bits are read through the union. */
		memcpy(&bits, at, sizeof bits);
		cell->type = type == 7 ? CELL_REAL : CELL_INT;
		cell->whole = (int64_t)__builtin_bswap64(bits) >> (64 - 8 * size);
	} else if (type < 12) {
		cell->type = type - 8 < 2 ? CELL_INT : CELL_NULL;
		cell->whole = type == 9;
	} else {
		*cell = cell_of_text((struct str){(const char *)at, size});
	}
}

enum record_outcome
record_decode(const struct layout *layout, struct str record, int64_t id, struct cell *cells)
{
	const unsigned char *start = (const unsigned char *)record.ptr;
	uint64_t offset;
	const unsigned char *types = big_varint(start, &offset);
	const struct field *field = layout->fields, *last = field + layout->field_count;

	if (offset > record.len)
		return RECORD_CORRUPT;
	for (const unsigned char *end = start + offset; field < last && types < end; field++) {
		uint64_t type = *types;

		types = type < 0x80 ? types + 1 : big_varint(types, &type);
		uint64_t size = field_size(type);

		if (offset + size > record.len)
			return RECORD_CORRUPT;
		if (field->cell != NO_CELL)
			decode(type, start + offset, size, &cells[field->cell]);
		offset += size;
	}
	for (; field < last; field++) {
		if (field->has_default)
			return RECORD_NEEDS_DEFAULT;
		if (field->cell != NO_CELL)
			cells[field->cell].type = CELL_NULL;
	}
	if (layout->id_cell != NO_CELL)
		cells[layout->id_cell] = (struct cell){.type = CELL_INT, .whole = id};
	for (size_t i = 0; i < layout->repeat_count; i++)
		cells[layout->repeats[i].cell] = cells[layout->repeats[i].first];
	return RECORD_DECODED;
}

char *
record_put_rest(const struct layout *layout, const struct cell *cells, char *at)
{
	const struct cell *cell = cells + layout->cell_count - layout->rest_count;
	const struct str *key = layout->rest_keys;

	for (size_t left = layout->rest_count; left; left--, cell++, key++) {
		if (cell->type == CELL_NULL)
			continue;
		if (cell->type != CELL_INT)
			return NULL;
		record_copy_key(at, *key);
		at = num_put(at + key->len, cell->whole);
	}
	return at;
}
