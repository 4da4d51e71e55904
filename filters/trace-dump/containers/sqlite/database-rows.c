/* Moves through a table, and gives its values the types that readers need. */
#include <inttypes.h>
#include <math.h>
#include <stddef.h>

#include "containers/sqlite/database-internal.h"
#include "mem.h"
#include "sink/args.h"

#define EXACT_REALS 9007199254740992.0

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
	if (cursor->table) {
		cursor->table->opened = true;
		cursor->tree.root = cursor->table->root;
		cursor->scanned = db->scannable && table_is_plain(cursor->table);
	}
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
	sqlite3_finalize(cursor->query);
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

/* After a search for a row that a scan has met. */
static bool
expect_row(struct cursor *cursor, bool found)
{
	if (!found && !cursor->fault)
		cursor->fault = CORRUPT "its rows are out of order";
	return found;
}

/* Decodes the row that the scanner has found, if it has. False at a fault too. */
static bool
take_row(struct cursor *cursor, bool found)
{
	struct rows *rows = &cursor->rows;
	const struct schema_table *table = cursor->table;
	int present = found ? locate_fields(cursor) : 0;

	rows->id = cursor->tree.id;
	if (present < 0)
		cursor->tree.fault = CORRUPT "a value lies outside its row";
	cursor->fault = cursor->tree.fault;
	if (cursor->fault || !found)
		return false;
	for (size_t i = 0; i < cursor->count; i++) {
		int stored = cursor->wanted[i].stored;

		if (stored < 0)
			continue;
		if (stored == table->rowid_column)
			rows->cells[i] = (struct cell){.type = CELL_INT, .whole = rows->id};
		else if (stored < present)
			decode(&cursor->fields[stored], &rows->cells[i]);
		else if (table->columns[stored].has_default) /* the row is older than the column */
			return expect_row(cursor, query_seek(cursor, rows->id));
		else
			rows->cells[i].type = CELL_NULL;
	}
	return true;
}

static inline bool
end_move(struct cursor *cursor, bool found)
{
	cursor->rows.bad = false;
	return cursor->fault ? rows_fail(&cursor->rows, "%s", cursor->fault) : found;
}

static bool
seek(struct cursor *cursor, int64_t id)
{
	return cursor->scanned ? take_row(cursor, tree_seek(&cursor->tree, id))
	                       : query_seek(cursor, id);
}

bool
rows_next(struct rows *rows)
{
	struct cursor *cursor = cursor_of(rows);

	if (!cursor->table)
		return false;
	bool found =
		cursor->scanned ? take_row(cursor, tree_next(&cursor->tree)) : query_next(cursor);

	if (!end_move(cursor, found))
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
		return key != NO_NUMBER && end_move(cursor, seek(cursor, key));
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
	return end_move(cursor, expect_row(cursor, seek(cursor, id)));
}

bool
rows_incomplete(const struct rows *rows)
{
	const struct cursor *cursor = (const struct cursor *)rows;

	return cursor->fault || (cursor->index && row_index_incomplete(cursor->index));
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

static const char *
name_of(struct rows *rows, int column)
{
	const char *name = cursor_of(rows)->wanted[column].name;

	return name ? name : "a missing column";
}

int64_t
rows_convert(struct rows *rows, int column, bool needed)
{
	const struct cell *cell = &rows->cells[column];
	const char *name = name_of(rows, column);
	int64_t value = NO_NUMBER;

	if (cell->type == CELL_NULL || (cell->type == CELL_TEXT && !cell->text.len)) {
		if (needed)
			rows_fail(rows, "%s has no value", name);
	} else if (cell->type == CELL_TEXT) {
		if (num_int_padded(cell->text, &value))
			return value;
		rows_fail(rows, "%s is text, not a whole number", name);
		return NO_NUMBER;
	} else if (fabs(cell->real) < EXACT_REALS && cell->real == floor(cell->real)) {
		value = (int64_t)cell->real;
	} else {
		rows_fail(rows, "%s is the real number %.17g, not an exact whole one", name,
		          cell->real);
	}
	return value;
}

struct str
rows_text(struct rows *rows, int column)
{
	const struct cell *cell = &rows->cells[column];
	struct buf *text = &cursor_of(rows)->wanted[column].text;

	if (cell->type == CELL_TEXT)
		return cell->text;
	text->len = 0;
	if (cell->type == CELL_INT)
		buf_add_int(text, cell->whole);
	else if (cell->type == CELL_REAL)
		number_put_real(text, cell->real);
	return buf_str(text);
}

bool
rows_number(struct rows *rows, int column, struct number *number)
{
	const struct cell *cell = &rows->cells[column];

	if (cell->type != CELL_TEXT) {
		*number = cell->type == CELL_INT ? number_whole(cell->whole)
		                                 : number_real(cell->real);
		return cell->type != CELL_NULL;
	}
	struct str text = text_trim(cell->text);

	if (!text.len || number_parse(text, number))
		return text.len;
	*number = number_real(NAN);
	return words_not_finite(text) ||
	       rows_fail(rows, "%s is text, not a number", name_of(rows, column));
}

bool
rows_put_number(struct rows *rows, int column, struct buf *to, struct sink *out)
{
	struct number number;

	if (!rows_number(rows, column, &number))
		return false;
	if (number.is_real && !isfinite(number.real))
		sink_repair(out, NOT_FINITE);
	else
		number_put(to, number);
	return true;
}

void
rows_add_key(struct rows *rows, int column, struct buf *args)
{
	struct wanted *wanted = &cursor_of(rows)->wanted[column];

	if (!wanted->key.len)
		json_key(&wanted->key, str_from(wanted->name));
	char *at = buf_room(args, wanted->key.len);

	/* Both buffers have slack, and a copy of fixed size needs no call. */
	if (wanted->key.len <= 32)
		memcpy(at, wanted->key.ptr, 32);
	else
		memcpy(at, wanted->key.ptr, wanted->key.len);
	*at = args->len ? ',' : '{';
	args->len += wanted->key.len;
}

void
rows_add_arg(struct rows *rows, int column, struct buf *args, const char *key, struct sink *out)
{
	const struct cell *cell = &rows->cells[column];

	if (cell->type == CELL_NULL || (cell->type == CELL_REAL && !isfinite(cell->real)))
		return;
	if (key)
		json_key(args, str_from(key));
	else
		rows_add_key(rows, column, args);
	if (cell->type == CELL_INT)
		buf_add_int(args, cell->whole);
	else if (cell->type == CELL_REAL)
		number_put_real(args, cell->real);
	else
		args_put_text(out, args, cell->text);
}

bool
rows_span(struct rows *rows, int start, int end, struct event *event)
{
	int64_t last = rows_int(rows, end);

	event->ts = rows_need(rows, start);
	event->dur = 0;
	event->unended = last == NO_NUMBER;
	if (!rows->bad && !event->unended && __builtin_sub_overflow(last, event->ts, &event->dur))
		rows_fail(rows, "a slice at %" PRId64 " ns is longer than 64 bits hold", event->ts);
	return !rows->bad;
}
