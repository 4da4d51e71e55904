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
	return true;
}

static void
lay_out(struct cursor *cursor)
{
	const struct schema_table *table = cursor->table;
	struct layout *layout = &cursor->layout;

	layout->cell_count = cursor->count;
	layout->id_cell = NO_CELL;
	layout->fields = mem_alloc(table->column_count * sizeof *layout->fields);
	layout->repeats = mem_alloc(cursor->count * sizeof *layout->repeats);
	for (size_t i = 0; i < table->column_count; i++)
		layout->fields[i].cell = NO_CELL;
	for (int cell = 0; cell < (int)cursor->count; cell++) {
		int stored = cursor->wanted[cell].stored;

		if (stored < 0)
			continue;
		bool is_id = stored == table->rowid_column;
		int *first = is_id ? &layout->id_cell : &layout->fields[stored].cell;

		if (*first == NO_CELL)
			*first = cell;
		else
			layout->repeats[layout->repeat_count++] = (struct repeat){cell, *first};
		layout->fields[stored].has_default = !is_id && table->columns[stored].has_default;
		layout->field_count = MAX(layout->field_count, (size_t)stored + 1);
	}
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
	cursor->rows.cells = cursor->cells = mem_alloc((cursor->count + 1) * sizeof *cursor->cells);
	for (size_t i = 0; i < cursor->count; i++) {
		if (want(cursor, &cursor->wanted[i], str_from(columns[i])) || !cursor->table)
			continue;
		database_fail(db->in, "the table %.100s has no column %s", table, columns[i]);
		cursor->table = NULL;
	}
	cursor->tree = (struct tree){.pages = &db->pages, .layout = &cursor->layout, .depth = -1};
	if (cursor->table) {
		cursor->table->opened = true;
		cursor->tree.root = cursor->table->root;
		cursor->scanned = db->scannable && table_is_plain(cursor->table);
		lay_out(cursor);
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
	/* First, since its jobs use the rest. */
	tree_free(&cursor->tree);
	for (size_t i = 0; i < cursor->count; i++) {
		buf_free(&cursor->wanted[i].text);
		buf_free(&cursor->wanted[i].key);
	}
	sqlite3_finalize(cursor->query);
	row_index_free(cursor->index);
	mem_free(cursor->wanted);
	mem_free(cursor->layout.fields);
	mem_free(cursor->layout.repeats);
	mem_free(cursor->layout.rest_keys);
	mem_free(cursor->cells);
	mem_free(cursor);
}

/* After a search for a row that a scan has met. */
static bool
expect_row(struct cursor *cursor, bool found)
{
	if (!found && !cursor->fault)
		cursor->fault = CORRUPT "its rows are out of order";
	return found;
}

static bool
decode_row(struct cursor *cursor)
{
	struct tree *tree = &cursor->tree;
	enum record_outcome outcome =
		record_decode(&cursor->layout, tree->record, tree->id, cursor->cells);

	if (outcome == RECORD_NEEDS_DEFAULT)
		return expect_row(cursor, query_seek(cursor, tree->id));
	if (outcome == RECORD_CORRUPT)
		cursor->fault = tree->fault = CORRUPT "a value lies outside its row";
	return outcome == RECORD_DECODED;
}

/* Takes the row that the scanner has found, if it has. False at a fault too. */
static inline bool
take_row(struct cursor *cursor, bool found)
{
	const struct tree *tree = &cursor->tree;

	cursor->rows.id = tree->id;
	cursor->rows.cells = found && tree->cells ? tree->cells : cursor->cells;
	cursor->fault = tree->fault;
	return found && (tree->cells || decode_row(cursor));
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

	if (cell->type == CELL_NULL || (cell->type == CELL_TEXT && !cell->len)) {
		if (needed)
			rows_fail(rows, "%s has no value", name);
	} else if (cell->type == CELL_TEXT) {
		if (num_int_padded(cell_text(cell), &value))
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
		return cell_text(cell);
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
	struct str text = text_trim(cell_text(cell));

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

static inline struct str
key_of(struct wanted *wanted)
{
	if (!wanted->key.len) {
		json_key(&wanted->key, str_from(wanted->name));
		wanted->key.ptr[0] = ',';
	}
	return buf_str(&wanted->key);
}

void
rows_add_key(struct rows *rows, int column, struct buf *args)
{
	struct str key = key_of(&cursor_of(rows)->wanted[column]);
	char *at = buf_room(args, key.len);

	record_copy_key(at, key);
	*at = args->len ? ',' : '{';
	args->len += key.len;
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
		args_put_text(out, args, cell_text(cell));
}

void
rows_set_rest(struct rows *rows, int first)
{
	struct cursor *cursor = cursor_of(rows);
	struct layout *layout = &cursor->layout;

	layout->rest_count = cursor->table ? cursor->count - (size_t)first : 0;
	layout->rest_keys = mem_alloc(layout->rest_count * sizeof *layout->rest_keys);
	for (size_t i = 0; i < layout->rest_count; i++) {
		layout->rest_keys[i] = key_of(&cursor->wanted[(size_t)first + i]);
		layout->rest_room += layout->rest_keys[i].len + NUM_ROOM;
	}
}

void
rows_add_rest(struct rows *rows, struct buf *args, struct sink *out)
{
	const struct layout *layout = &cursor_of(rows)->layout;
	const struct cell *written = &rows->cells[layout->cell_count];
	char *at = buf_room(args, layout->rest_room);
	const char *end = written->type == CELL_TEXT
	                          ? (char *)memcpy(at, written->bytes, written->len) + written->len
	                          : record_put_rest(layout, rows->cells, at);

	if (end) {
		*at = args->len ? ',' : '{';
		args->len += (size_t)(end - at);
		return;
	}
	for (size_t i = layout->cell_count - layout->rest_count; i < layout->cell_count; i++)
		rows_add_arg(rows, (int)i, args, NULL, out);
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
