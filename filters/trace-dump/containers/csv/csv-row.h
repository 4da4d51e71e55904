/* Splits one row of CSV into cells, for csv-table.c. Plain rows take a short way past libcsv. */
#ifndef CSV_ROW_H
#define CSV_ROW_H

#include "buf.h"
#include "text/text.h"

#define CSV_MAX_ROW ((size_t)8 << 20)
#define CSV_MAX_COLUMNS 4096

enum csv_outcome {
	CSV_ROW_WHOLE,
	CSV_ROW_OPEN, /* the text ends inside quotes */
	CSV_ROW_STRAY_QUOTE,
	CSV_ROW_TOO_WIDE,
};

/* Zero it and set `separator`. */
struct csv_row {
	char separator;
	struct str *cells; /* in the text or in `copies`, until the next row */
	size_t count;
	/* Of the text looked at, without a line end; it tells whether more text matters. */
	size_t len;
	size_t inner_lines; /* line ends inside cells */

	struct buf copies;
	size_t cap;
	bool ended;
};

/* The row that starts `text`, which lies in an input's window or piece and ends with that. */
enum csv_outcome csv_row_split(struct csv_row *row, struct str text);
/*
 * Splits a row of `width` cells of which cell `col` is quoted and holds quotes that were not
 * doubled, by counting the others from both ends. False if the row is not like that.
 */
bool csv_row_split_undoubled(struct csv_row *row, struct str text, size_t width, size_t col);
void csv_row_free(struct csv_row *row);

static inline bool
csv_row_is_blank_from(const struct csv_row *row, size_t first)
{
	for (size_t i = first; i < row->count; i++) {
		struct str cell = row->cells[i];

		if (cell.len && (cell.ptr[0] > ' ' || text_trim(cell).len))
			return false;
	}
	return true;
}

/* True if it has `least` cells or more, and none but blank ones past `width`. */
static inline bool
csv_row_fits(const struct csv_row *row, size_t least, size_t width)
{
	return row->count >= least && csv_row_is_blank_from(row, width);
}

/* The length of the first line of `text`, which has slack, and of the line end that starts it. */
size_t csv_line_length(struct str text);

static inline size_t
csv_line_end_length(struct str text)
{
	return text.len > 1 && text.ptr[0] == '\r' && text.ptr[1] == '\n' ? 2 : text.len > 0;
}

#endif
