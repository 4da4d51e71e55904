/*
 * Reads one committed state of an SQLite database, without changing it or creating a file beside
 * it. A view reads like a table, within limits of time and space. Names match in any letter case.
 *
 * A fault is noted as the input's error, with table and row id. Reading goes on where it can, so
 * that --salvage gets the other rows; a reader ends with `return database_status(db)`.
 */
#ifndef DATABASE_H
#define DATABASE_H

#include "base/number.h"
#include "sink/words.h"

struct database;

/*
 * The input's database, which lasts until the input is closed; each call gives the same one. NULL
 * if the input is not SQLite. One whose schema cannot be read has no tables, and a bad status.
 */
struct database *database_open(struct input *in);
/* The same for a reader's `read`, where --from may have forced it: NULL comes with an error. */
struct database *database_need(struct input *in);
/* The same for a format that must have this table. */
struct database *database_need_table(struct input *in, const char *table);
/* -1, with the input's error noted, after any fault or if the file is cut off; else 0. */
int database_status(struct database *db);
/* As input_fail, for a fault of the whole file, which has no place. */
int database_fail(struct input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* These two take a NULL database, so that a probe is one line. */
bool database_has(struct database *db, const char *table);
/*
 * The name of table number `index`, from 0; NULL after the last. Views are not listed, since
 * vendors' views repeat the rows of their tables.
 */
const char *database_table(struct database *db, size_t index);
/*
 * Unless there is an error, names each table that has rows and one of these columns, and was never
 * given to rows_open. A name is told once, and an empty one not at all.
 */
void database_warn_of_unread(struct database *db, const char *const *time_columns,
                             struct str (*shown_name)(const char *table));
bool database_has_column(struct database *db, const char *table, const char *column);
/* The name of a table's column number `index`, from 0; NULL after the last. */
const char *database_column(struct database *db, const char *table, size_t index);

enum cell_type { CELL_NULL, CELL_INT, CELL_REAL, CELL_TEXT /* or a blob */ };

/* Small, since it goes from one processor's cache to another's. */
struct cell {
	enum cell_type type;
	uint32_t len; /* of text */
	union {
		int64_t whole;
		double real;
		const char *bytes; /* they last until the rows move */
	};
};

static inline struct cell
cell_of_text(struct str text)
{
	return (struct cell){.type = CELL_TEXT, .len = (uint32_t)text.len, .bytes = text.ptr};
}

static inline struct str
cell_text(const struct cell *cell)
{
	return (struct str){cell->bytes, cell->len};
}

/* Some columns of a table, one row at a time. */
struct rows {
	const struct cell *cells; /* in the order asked for; elsewhere once the rows move */
	int64_t id;               /* SQLite's rowid; where there is none, the row's number from 1 */
	bool bad;                 /* a getter has found a fault in this row: skip it */
};

/*
 * `columns` ends with NULL. "a?" may be missing, and is then always NULL; "a|b" is the first of
 * them that exists. Any other missing column is a fault. That table, like an absent one, has no
 * rows. What is not closed is freed with the database.
 */
struct rows *rows_open(struct database *db, const char *table, const char *const *columns);
void rows_close(struct rows *rows);
/* Moves to the next row, in rowid order, and makes it the input's place. */
bool rows_next(struct rows *rows);
/*
 * A join in bounded memory: moves to the first row whose first column is `key`, and then to each
 * later one. NO_NUMBER matches nothing. It is quickest when keys come roughly in order. Unless the
 * column is an INTEGER PRIMARY KEY, the first call indexes it, in $TMPDIR if the table is large.
 * Rows are either scanned or searched: open a table twice to do both.
 */
bool rows_find(struct rows *rows, int64_t key);
bool rows_find_next(struct rows *rows);
/* As rows_find, but quicker, for when the row itself is not needed. */
bool rows_contain(struct rows *rows, int64_t key);
/* True if a fault has hidden rows from these searches, so that finding none proves nothing. */
bool rows_incomplete(const struct rows *rows);

/* False for an optional column that the table lacks. */
bool rows_has(const struct rows *rows, int column);
/* Notes a fault in this row, sets `bad`, and returns false. */
bool rows_fail(struct rows *rows, const char *format, ...) __attribute__((format(printf, 2, 3)));
int64_t rows_convert(struct rows *rows, int column, bool needed);

/* NO_NUMBER for NULL. Digits as text and exact reals will do; anything else is a fault. */
static inline int64_t
rows_int(struct rows *rows, int column)
{
	const struct cell *cell = &rows->cells[column];

	return cell->type == CELL_INT    ? cell->whole
	       : cell->type == CELL_NULL ? NO_NUMBER
	                                 : rows_convert(rows, column, false);
}

/* The same, where NULL is a fault too. */
static inline int64_t
rows_need(struct rows *rows, int column)
{
	const struct cell *cell = &rows->cells[column];

	return cell->type == CELL_INT ? cell->whole : rows_convert(rows, column, true);
}

/* Any value as text, which lasts until the rows move; empty for NULL. */
struct str rows_text(struct rows *rows, int column);
/* A counter's value, which may be text or not finite. False for NULL, and at a fault. */
bool rows_number(struct rows *rows, int column, struct number *number);
/* Appends it; one that is not finite gives nothing but a warning. False if there is none. */
bool rows_put_number(struct rows *rows, int column, struct buf *to, struct sink *out);
/* Adds the value, unless it is NULL, to args that are being built. A NULL key is the column's. */
void rows_add_arg(struct rows *rows, int column, struct buf *args, const char *key,
                  struct sink *out);
/* Before the rows move: the columns from `first` on are for rows_add_rest. The table has them. */
void rows_set_rest(struct rows *rows, int first);
/* As rows_add_arg for each of those. */
void rows_add_rest(struct rows *rows, struct buf *args, struct sink *out);
/* Adds only the column's name as a key; the caller adds the value. */
void rows_add_key(struct rows *rows, int column, struct buf *args);
/* Sets `ts` and `dur`; a NULL end makes the slice unended. False if the row is bad. */
bool rows_span(struct rows *rows, int start, int end, struct event *event);

/* A table of strings by id. Those that get used stay in memory until the database is closed. */
struct strings;

struct string {
	struct str text; /* a NUL follows it */
	struct str json; /* see strings_json */
	int note;        /* the reader's own, to remember a verdict on the text; 0 at first */
	const char *category;
	uint32_t label_memo;
};

/* For an event that the string names. Its category's text must last as long as the string. */
static inline uint32_t *
string_label_memo(struct string *name, struct str category)
{
	if (name->category != category.ptr) {
		name->category = category.ptr;
		name->label_memo = 0;
	}
	return &name->label_memo;
}

struct strings *strings_load(struct database *db, const char *table, const char *id_column,
                             const char *text_column);
/* The string that a column points to; an empty one for NULL, or, as a fault, for an unknown id. */
struct string *rows_string(struct rows *rows, int column, struct strings *strings);
/* As args_put_text writes it, made once. */
struct str strings_json(struct strings *strings, struct string *string, struct sink *out);

#endif
