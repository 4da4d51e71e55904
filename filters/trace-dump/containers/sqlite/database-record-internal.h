/* Turns a row, as SQLite stores it, into cells. Any thread may do that. */
#ifndef DATABASE_RECORD_INTERNAL_H
#define DATABASE_RECORD_INTERNAL_H

#include "containers/sqlite/database.h"

#define NO_CELL (-1)

/* Which cells a table's fields go to. It does not change once rows are read. */
struct layout {
	size_t cell_count;
	struct field {
		int cell;
		bool has_default;
	} * fields;
	size_t field_count; /* up to the last one that is wanted */
	int id_cell;
	struct repeat {
		int cell, first; /* of a column that is wanted more than once */
	} * repeats;
	size_t repeat_count;
	/* For rows_add_rest: `,"KEY":` for each of the last cells, and the most that they take. */
	struct str *rest_keys;
	size_t rest_count, rest_room;
};

enum record_outcome {
	RECORD_DECODED,
	RECORD_CORRUPT,
	RECORD_NEEDS_DEFAULT, /* the row is older than a column */
};

/* Leaves alone the cells of columns that the table lacks. */
enum record_outcome record_decode(const struct layout *layout, struct str record, int64_t id,
                                  struct cell *cells);
/*
 * Writes the last cells as members of args, each after a comma, where there are `rest_room` bytes.
 * Returns the end, or NULL unless all are whole numbers or NULL.
 */
char *record_put_rest(const struct layout *layout, const struct cell *cells, char *at);

/* A key from a buffer, to a buffer. Both have slack, and a copy of fixed size needs no call. */
static inline void
record_copy_key(char *to, struct str key)
{
	if (key.len <= 32)
		memcpy(to, key.ptr, 32);
	else
		memcpy(to, key.ptr, key.len);
}

#endif
