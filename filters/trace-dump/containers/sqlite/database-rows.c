/* Moves through a table, and decodes the columns that are wanted. */
#include <stddef.h>

#include "containers/sqlite/database-cursor.h"
#include "mem.h"

static void
release(struct owned *owned)
{
	rows_close((struct rows *)((char *)owned - offsetof(struct cursor, owned)));
}

/* False if the column is needed and missing. */
static bool
want(struct cursor *cursor, struct wanted *wanted, struct str names)
{
	bool optional = str_ends(names, "?");
	struct str rest = {names.ptr, names.len - optional}, name;

	wanted->stored = -1;
	while (cursor->table && wanted->stored < 0 && str_split(&rest, '|', &name))
		wanted->stored = database_column_index(cursor->table, name);
	if (wanted->stored < 0)
		return optional;
	wanted->name = cursor->table->columns[wanted->stored].name;
	cursor->field_count = MAX(cursor->field_count, (size_t)wanted->stored + 1);
	return true;
}

struct rows *
rows_open(struct database *db, const char *table, const char *const *columns)
{
	struct cursor *cursor = mem_alloc(sizeof *cursor);

	while (columns[cursor->count])
		cursor->count++;
	cursor->db = db;
	cursor->owned = (struct owned){db->owned, release};
	db->owned = &cursor->owned;
	cursor->table = database_describe(db, table);
	cursor->wanted = mem_alloc(cursor->count * sizeof *cursor->wanted);
	cursor->rows.cells = mem_alloc(cursor->count * sizeof *cursor->rows.cells);
	for (size_t i = 0; i < cursor->count; i++) {
		if (want(cursor, &cursor->wanted[i], str_from(columns[i])) || !cursor->table)
			continue;
		database_fail(db->in, "the table %.100s has no column %s", table, columns[i]);
		cursor->table = NULL;
	}
	cursor->fields = mem_alloc(cursor->field_count * sizeof *cursor->fields);
	cursor->tree = (struct tree){.pages = &db->pages, .depth = -1};
	if (cursor->table)
		cursor->tree.root = cursor->table->root;
	return &cursor->rows;
}

void
rows_close(struct rows *rows)
{
	struct cursor *cursor = cursor_of(rows);
	struct owned **link = &cursor->db->owned;

	while (*link != &cursor->owned)
		link = &(*link)->next;
	*link = cursor->owned.next;
	for (size_t i = 0; i < cursor->count; i++) {
		buf_free(&cursor->wanted[i].text);
		buf_free(&cursor->wanted[i].key);
	}
	tree_free(&cursor->tree);
	row_index_free(cursor->index);
	mem_free(cursor->wanted);
	mem_free(cursor->fields);
	mem_free(rows->cells);
	mem_free(cursor);
}

/* A field's type also gives its length: from 12 on it is a blob or text. */
static inline uint64_t
field_size(uint64_t type)
{
	static const uint8_t sizes[12] = {0, 1, 2, 3, 4, 6, 8, 8};

	return type < 12 ? sizes[type] : (type - 12) / 2;
}

static inline void
decode(const struct field *field, struct cell *cell)
{
	uint64_t type = field->type, bits;

	if (type >= 12) {
		cell->type = CELL_TEXT;
		cell->text = (struct str){(const char *)field->at, field_size(type)};
		return;
	}
	memcpy(&bits, field->at, sizeof bits);
	bits = __builtin_bswap64(bits);
	if (type - 1 < 7) {
		/* A real's bits are read through the union. */
		cell->type = type == 7 ? CELL_REAL : CELL_INT;
		cell->whole = (int64_t)bits >> (64 - 8 * field_size(type));
	} else {
		cell->type = type - 8 < 2 ? CELL_INT : CELL_NULL;
		cell->whole = type == 9;
	}
}

/* How many of the fields up to the last wanted one the row has; -1 if it is corrupt. */
static inline int
locate_fields(struct cursor *cursor)
{
	const unsigned char *start = (const unsigned char *)cursor->tree.record.ptr;
	uint64_t len = cursor->tree.record.len, offset;
	const unsigned char *types = big_varint(start, &offset);
	struct field *field = cursor->fields, *last = field + cursor->field_count;

	if (offset > len)
		return -1;
	for (const unsigned char *end = start + offset; field < last && types < end; field++) {
		uint64_t type = *types;

		types = type < 0x80 ? types + 1 : big_varint(types, &type);
		*field = (struct field){type, start + offset};
		offset += field_size(type);
		if (offset > len)
			return -1;
	}
	return (int)(field - cursor->fields);
}

static bool
take_row(struct cursor *cursor, bool found)
{
	struct rows *rows = &cursor->rows;
	const struct schema_table *table = cursor->table;
	int present = found ? locate_fields(cursor) : 0;

	rows->id = cursor->tree.id;
	rows->bad = false;
	if (present < 0)
		cursor->tree.fault = "the database is corrupt: a value lies outside its row";
	if (cursor->tree.fault)
		return rows_fail(rows, "%s", cursor->tree.fault);
	for (size_t i = 0; found && i < cursor->count; i++) {
		int stored = cursor->wanted[i].stored;

		if (stored < 0)
			continue;
		if (stored == table->rowid_column)
			rows->cells[i] = (struct cell){.type = CELL_INT, .whole = rows->id};
		else if (stored < present)
			decode(&cursor->fields[stored], &rows->cells[i]);
		else
			rows->cells[i] = table->columns[stored].absent;
	}
	return found;
}

bool
rows_next(struct rows *rows)
{
	struct cursor *cursor = cursor_of(rows);

	if (!cursor->table || !take_row(cursor, tree_next(&cursor->tree)))
		return false;
	cursor->db->in->unit = cursor->table->unit;
	cursor->db->in->place = (uint64_t)rows->id;
	return true;
}

static void
seek_in_index(struct cursor *cursor, int64_t key)
{
	if (!cursor->index)
		cursor->index =
			row_index_new(cursor->db, cursor->table->name, cursor->wanted[0].name);
	row_index_seek(cursor->index, key);
}

bool
rows_contain(struct rows *rows, int64_t key)
{
	struct cursor *cursor = cursor_of(rows);
	int64_t id;

	if (!cursor->index)
		return rows_find(rows, key);
	seek_in_index(cursor, key);
	return row_index_next(cursor->index, &id);
}

bool
rows_find(struct rows *rows, int64_t key)
{
	struct cursor *cursor = cursor_of(rows);
	const struct wanted *column = &cursor->wanted[0];

	if (!cursor->table || column->stored < 0)
		return false;
	if (column->stored == cursor->table->rowid_column)
		return key != NO_NUMBER && take_row(cursor, tree_seek(&cursor->tree, key));
	seek_in_index(cursor, key);
	return rows_find_next(rows);
}

bool
rows_find_next(struct rows *rows)
{
	struct cursor *cursor = cursor_of(rows);
	int64_t id;

	if (!cursor->index || !row_index_next(cursor->index, &id))
		return false;
	bool found = tree_seek(&cursor->tree, id);

	if (!found && !cursor->tree.fault)
		cursor->tree.fault = "the database is corrupt: its rows are out of order";
	return take_row(cursor, found);
}

bool
rows_incomplete(const struct rows *rows)
{
	const struct cursor *cursor = (const struct cursor *)rows;

	return cursor->tree.fault || (cursor->index && row_index_incomplete(cursor->index));
}

bool
rows_has(const struct rows *rows, int column)
{
	return ((const struct cursor *)rows)->wanted[column].stored >= 0;
}

bool
rows_fail(struct rows *rows, const char *format, ...)
{
	struct cursor *cursor = cursor_of(rows);
	struct input *in = cursor->db->in;
	struct buf cause = {0};
	va_list args;

	rows->bad = true;
	if (*in->error)
		return false;
	va_start(args, format);
	buf_vprintf(&cause, format, args);
	va_end(args);
	in->unit = cursor->table ? cursor->table->unit : in->unit;
	in->place = (uint64_t)rows->id;
	input_fail(in, "%s", buf_cstr(&cause));
	buf_free(&cause);
	return false;
}
