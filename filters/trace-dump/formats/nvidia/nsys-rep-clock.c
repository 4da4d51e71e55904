/* A report states its start on the host's clock, and how its clocks relate to Unix time. */
#include "base/number.h"
#include "formats/nvidia/nsys-rep-internal.h"

enum { EACH = 1, FROM = 1, TO = 2 };

/* A negative offset may be written as an unsigned number, so all this is modulo 2^64. */
static bool
find_offset(struct str offsets, uint64_t from, uint64_t to, uint64_t *offset, bool *corrupt)
{
	enum { DECIMAL = 5 };
	struct proto list = proto_open(offsets, corrupt);
	struct field entry;
	struct number number;

	while (proto_next(&list, &entry)) {
		if (entry.number != EACH || proto_find(entry.bytes, FROM, corrupt).value != from ||
		    proto_find(entry.bytes, TO, corrupt).value != to)
			continue;
		struct str text = proto_find(entry.bytes, DECIMAL, corrupt).bytes;

		if (!text.len || !number_parse(text, &number) || number.is_real)
			return false;
		*offset = (uint64_t)number.whole;
		return true;
	}
	return false;
}

/* Up to 2025.6. */
int64_t
report_start_by_offsets(struct str offsets, uint64_t start, bool *corrupt)
{
	enum { UNIX_CLOCK = 1, MIDDLE_CLOCK = 3, HOST_CLOCK = 9 };
	uint64_t first, second;

	if (!find_offset(offsets, MIDDLE_CLOCK, HOST_CLOCK, &first, corrupt) ||
	    !find_offset(offsets, UNIX_CLOCK, MIDDLE_CLOCK, &second, corrupt))
		return NO_NUMBER;
	return (int64_t)(start - first - second);
}

static bool
is_of_kind(const struct table *kinds, struct field clock, uint64_t kind)
{
	const uint64_t *known = clock.bytes.len ? table_find(kinds, clock.bytes) : NULL;

	return known && *known == kind;
}

/* From 2026.1, clocks have names and kinds, and a conversion has a reading of two at once. */
int64_t
report_start_by_conversions(struct str section, uint64_t start, bool *corrupt)
{
	enum { CLOCKS = 1, CONVERSIONS = 2, NAME = 1, KIND = 2, PIECE = 3, READINGS = 1 };
	enum { UNIX_KIND = 11, HOST_KIND = 7 };
	struct table kinds = TABLE_OF(uint64_t);
	struct proto list = proto_open(proto_find(section, CLOCKS, corrupt).bytes, corrupt);
	struct field entry;
	int64_t unix_ns = NO_NUMBER;

	while (proto_next(&list, &entry)) {
		struct str name = proto_find(entry.bytes, NAME, corrupt).bytes;

		if (name.len)
			*(uint64_t *)table_get(&kinds, name, NULL) =
				proto_find(entry.bytes, KIND, corrupt).value;
	}
	list = proto_open(proto_find(section, CONVERSIONS, corrupt).bytes, corrupt);
	while (unix_ns == NO_NUMBER && proto_next(&list, &entry)) {
		if (!is_of_kind(&kinds, proto_find(entry.bytes, FROM, corrupt), UNIX_KIND) ||
		    !is_of_kind(&kinds, proto_find(entry.bytes, TO, corrupt), HOST_KIND))
			continue;
		struct str piece = proto_find(entry.bytes, PIECE, corrupt).bytes;
		struct str readings = proto_find(piece, READINGS, corrupt).bytes;

		if (readings.len)
			unix_ns = (int64_t)(proto_find(readings, FROM, corrupt).value + start -
			                    proto_find(readings, TO, corrupt).value);
	}
	table_free(&kinds);
	return unix_ns;
}
