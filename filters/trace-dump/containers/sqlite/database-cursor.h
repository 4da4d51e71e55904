/* What lies behind a `struct rows`. */
#ifndef DATABASE_CURSOR_H
#define DATABASE_CURSOR_H

#include "containers/sqlite/database-file.h"

struct wanted {
	int stored;       /* its place in the table, or -1 */
	const char *name; /* as the table has it */
	struct buf text;  /* a number, for rows_text */
	struct buf key;   /* `,"KEY":`, for rows_add_arg */
};

struct cursor {
	struct rows rows;
	struct owned owned;
	struct database *db;
	const struct schema_table *table; /* NULL if there are no rows to be had */
	struct tree tree;
	struct row_index *index;
	struct wanted *wanted;
	size_t count;
	struct field {
		uint64_t type;
		const unsigned char *at;
	} * fields;
	size_t field_count; /* up to the last one that is wanted */
};

static inline struct cursor *
cursor_of(struct rows *rows)
{
	return (struct cursor *)rows;
}

#endif
