/*
 * A CSV file as profilers write it and spreadsheets save it: a byte-order mark, title rows or
 * `sep=` above the header, commas, semicolons or tabs, any line ends, empty rows, a repeated
 * header. Errors are noted on the input, with the line on which the row starts.
 */
#ifndef CSV_TABLE_H
#define CSV_TABLE_H

#include "base/arena.h"
#include "containers/csv/csv-row.h"
#include "input/input.h"

/* The header ends within these bytes. csv-row.h has the other limits. */
#define CSV_HEADER_BYTES ((size_t)256 * 1024)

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

	struct csv_row row;
	struct arena arena;
	bool reading, may_be_cut;
};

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

/* Unquoted but otherwise exact, and padded for num_int_padded; empty for column -1. */
static inline struct str
csv_table_cell(const struct csv_table *table, int col)
{
	return col < 0 ? STR("") : table->row.cells[col];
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

/* As csv_table_decimal, for a whole number. */
static inline bool
csv_table_int(const struct csv_table *table, int col, int64_t *value)
{
	return col >= 0 && (num_int_padded(table->row.cells[col], value) ||
	                    csv_table_decimal(table, col, 0, value));
}

#endif
