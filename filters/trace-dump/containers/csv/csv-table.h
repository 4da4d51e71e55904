/*
 * A CSV file as profilers write it and spreadsheets save it: a byte-order mark, title rows or
 * `sep=` above the header, commas, semicolons or tabs, any line ends, empty rows, a repeated
 * header. Errors are noted on the input, with the line on which the row starts.
 */
#ifndef CSV_TABLE_H
#define CSV_TABLE_H

#include "base/arena.h"
#include "containers/csv/csv-row.h"
#include "sink/sink.h"

/* The header ends within these bytes. csv-row.h has the other limits. */
#define CSV_HEADER_BYTES ((size_t)256 * 1024)

#define CSV_MOST_DRAFTED 16

/* More that jobs may do for a reader's rows. Its columns are ones that every row has. */
struct csv_ahead {
	/* A `memo` is this many zeroed bytes, which rows share that are alike in that column. */
	size_t memo_size;
	int memo_col;
	/*
	 * Writes a row's `draft` to an empty buffer, on any thread. It gets the whole numbers of
	 * these columns, with NO_NUMBER for an empty cell or column -1.
	 */
	void (*draft)(struct buf *to, const int64_t *numbers);
	int draft_cols[CSV_MOST_DRAFTED];
	size_t draft_count;
};

/* Readers may read the first group of members; the rest is private. */
struct csv_table {
	struct input *in;
	struct str *names; /* `width` of them, trimmed */
	int width;
	uint64_t line; /* for a csv_header_test: the one that it is asked about */
	bool unended;  /* the current row is the last and has no line end, so it may be cut off */
	bool spaced;   /* the header has a space after its first separator */
	/* A reader may set this to a quoted column whose writer does not double inner quotes. */
	int undoubled;
	/* A reader may set this if a row may start with "Total"; else that is a row of totals. */
	bool takes_total;
	/* A reader may set this if the last two columns are a start and an end in nanoseconds. */
	bool ends_in_times;
	/* A reader may set this if rows may end after that many cells, and reads no later one. */
	int least_width;
	/* A reader may set this before the first row. Any row may lack the other two. */
	struct csv_ahead ahead;
	void *memo;
	struct str draft;

	size_t count; /* of the current row's cells */
	/* A row that a job has split. It is small, as it comes from another processor's cache. */
	const char *text;
	const struct csv_span {
		uint16_t at, len;
	} * spans;              /* NULL if the row is in `row` */
	const int64_t *numbers; /* NO_NUMBER for a cell that is not just digits */
	struct csv_row row;
	struct arena arena;
	bool reading, may_be_cut, in_pieces;
};

static inline size_t
csv_table_least_width(const struct csv_table *table)
{
	return (size_t)(table->least_width ? table->least_width : table->width);
}

/* Says whether a row is the reader's header, by csv_table_column or `names`. */
typedef bool csv_header_test(const struct csv_table *table);

/* For a probe: takes nothing from the input, and notes no error. */
bool csv_table_probe(struct input *in, csv_header_test *is_header);
/* Reads through the header; false, with the input's error noted, if there is none. */
bool csv_table_open(struct csv_table *table, struct input *in, csv_header_test *is_header);
/* Call it whatever csv_table_open returned. It warns of a last cell that may be cut off. */
void csv_table_close(struct csv_table *table);

/* A column's number, or -1. Letter case is ignored. Two of that name are the input's error. */
int csv_table_column(const struct csv_table *table, const char *name);
/* The same, but a missing column is the input's error too. */
int csv_table_need(const struct csv_table *table, const char *name);

/* False at the end, and once the input has an error, such as a row of another width. */
bool csv_table_next(struct csv_table *table);
/* As input_peek, for up to 4 KiB, but with no copy of a piece. It ends the current row's life. */
struct str csv_table_peek(struct csv_table *table, size_t want);

/* Unquoted but otherwise exact, and padded for num_int_padded; empty for column -1. */
static inline struct str
csv_table_cell(const struct csv_table *table, int col)
{
	if (col < 0)
		return STR("");
	return table->spans
	               ? (struct str){table->text + table->spans[col].at, table->spans[col].len}
	               : table->row.cells[col];
}

/* The cell without white space at its ends; empty if it says N/A. */
struct str csv_table_text(const struct csv_table *table, int col);

/*
 * A decimal number times 10^decimals, exactly, so 3 makes nanoseconds of microseconds; further
 * decimals are rounded. Takes a decimal comma where commas do not separate cells. False if
 * csv_table_text is empty, and false with the input's error noted for any other text, for a
 * fraction if `decimals` is 0, and for scientific notation that has lost digits.
 */
bool csv_table_decimal(const struct csv_table *table, int col, int decimals, int64_t *value);

/* The same for a measurement, which may have an exponent, or be nan or inf. */
bool csv_table_real(const struct csv_table *table, int col, double *value);

/* False, with no error, unless the cell is just a whole number. The column must exist. */
__attribute__((always_inline)) static inline bool
csv_table_digits(const struct csv_table *table, int col, int64_t *value)
{
	if (!table->spans)
		return num_int_padded(table->row.cells[col], value);
	if (table->numbers[col] == NO_NUMBER)
		return num_int(csv_table_cell(table, col), value);
	*value = table->numbers[col];
	return true;
}

/* As csv_table_decimal, for a whole number. */
static inline bool
csv_table_int(const struct csv_table *table, int col, int64_t *value)
{
	return col >= 0 &&
	       (csv_table_digits(table, col, value) || csv_table_decimal(table, col, 0, value));
}

#endif
