/* Records held back and measured, for the writers of tables. */
#ifndef SHEET_H
#define SHEET_H

#include "text/cell.h"
#include "writer.h"

struct sheet_column {
	struct str name;
	enum cell_style style;
	size_t width, bar; /* on a terminal; `bar` is 0 for none */
	double largest;    /* of its numbers */
	double full;       /* the number that fills a bar */
	bool has_text, has_numbers, hidden;
};

struct sheet {
	struct sheet_column *columns;
	int count, bar_col;   /* that of --bar, or -1 */
	int64_t limit, total; /* records to keep, and records seen */
	struct disk_list *rows;
	struct buf cell;
};

/* Keeps `usual_limit` records, unless the user chose a limit. */
struct sheet sheet_start(struct rec *in, const struct format_options *options, int64_t usual_limit);
void sheet_add(struct sheet *sheet, const struct rec *in);
/* After the last record: gives a bar to the column of --bar, and perhaps to percentages. */
void sheet_choose_bars(struct sheet *sheet, bool for_percentages);
/* Makes each kept record current in turn. */
bool sheet_next(struct sheet *sheet, struct rec *in);
/* How much of its column's bar a field fills, from 0 to 1. */
double sheet_share(const struct sheet_column *column, struct str field);
/* A field as a document shows it: as cell_put, but with its escapes undone. */
struct str sheet_cell(struct sheet *sheet, int col, struct str field);
/* If records were left out, says so between `before` and `after`. */
void sheet_put_rest(const struct sheet *sheet, const char *before, const char *after);
void sheet_free(struct sheet *sheet);

static inline bool
sheet_on_right(const struct sheet_column *column)
{
	return column->has_numbers && !column->has_text;
}

#endif
