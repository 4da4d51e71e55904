/* An aligned table that fits the terminal. */
#include "mem.h"
#include "msg.h"
#include "text/sheet.h"
#include "text/terminal-internal.h"

#define GAP 2
#define NARROWEST_TEXT 12
#define NARROWEST_NAME 28
/* With no terminal to fit, a kernel's name would still push all else out of sight. */
#define WIDEST_TEXT 80

static size_t
capped_width(const struct sheet_column *column, size_t cap)
{
	size_t least = str_is(column->name, "name") ? NARROWEST_NAME
	                                            : MAX(NARROWEST_TEXT, column->name.len);

	return column->has_text ? MIN(column->width, MAX(cap, least)) : column->width;
}

/* The table's width if no text takes more than `cap`. */
static size_t
total_width(const struct sheet *sheet, size_t cap)
{
	size_t total = 0;

	for (int col = 0; col < sheet->count; col++)
		if (!sheet->columns[col].hidden)
			total += (total ? GAP : 0) + capped_width(&sheet->columns[col], cap) +
			         (sheet->columns[col].bar ? 1 + sheet->columns[col].bar : 0);
	return total;
}

/* Hides empty columns, and then those that say least, until the rest can fit. */
static void
hide_columns(struct sheet *sheet, size_t width)
{
	static const char *const dispensable[] = {"args", "link",     "source", "process", "rank",
	                                          "pid",  "category", "stddev", "tid",     "depth",
	                                          "kind", "min",      "max"};
	struct buf hidden = {0};

	for (int col = 1; col < sheet->count && total_width(sheet, WIDEST_TEXT) > width; col++)
		sheet->columns[col].hidden =
			!sheet->columns[col].has_text && !sheet->columns[col].has_numbers;
	for (size_t i = 0; i < LENGTH(dispensable) && total_width(sheet, 0) > width; i++) {
		/* The first column of a summary is a key. */
		for (int col = str_is(sheet->columns[0].name, "kind") ? 0 : 1; col < sheet->count;
		     col++) {
			struct sheet_column *column = &sheet->columns[col];

			if (!column->hidden && str_is(column->name, dispensable[i])) {
				column->hidden = true;
				buf_printf(&hidden, "%s%s", hidden.len ? ", " : "", dispensable[i]);
			}
		}
	}
	if (hidden.len)
		msg_note("no room for %s; --width 0 shows all", buf_cstr(&hidden));
	buf_free(&hidden);
}

/* Bars give way before any column does. The one that was asked for only shrinks. */
static void
fit_bars(struct sheet *sheet, size_t width)
{
	for (int col = sheet->count - 1; col >= 0; col--) {
		size_t *bar = &sheet->columns[col].bar;

		while (*bar && total_width(sheet, 0) > width &&
		       (col != sheet->bar_col || *bar > SMALL_BAR))
			*bar = col == sheet->bar_col ? *bar - 1 : 0;
	}
}

static void
fit(struct sheet *sheet, size_t width)
{
	size_t cap = width ? width : WIDEST_TEXT;

	if (width) {
		fit_bars(sheet, width);
		hide_columns(sheet, width);
	}
	for (size_t least = 0; width && least < cap;) {
		size_t middle = cap - (cap - least) / 2;

		if (total_width(sheet, middle) > width)
			cap = middle - 1;
		else
			least = middle;
	}
	for (int col = 0; col < sheet->count; col++)
		sheet->columns[col].width = capped_width(&sheet->columns[col], cap);
}

/* Writes the current record, or with NULL the header. */
static void
put_row(struct sheet *sheet, const struct rec *in, struct buf *fitted, struct table *shown)
{
	size_t owed = 0; /* spaces, written only if something follows them */

	for (int col = 0; col < sheet->count; col++) {
		const struct sheet_column *column = &sheet->columns[col];

		if (column->hidden)
			continue;
		sheet->cell.len = fitted->len = 0;
		cell_put(&sheet->cell, in ? rec_get(in, col) : column->name,
		         in ? column->style : CELL_TEXT);
		cell_put_distinct(fitted, buf_str(&sheet->cell), column->width, shown);
		size_t spare = column->width - cell_width(buf_str(fitted));
		double share = in && column->bar ? sheet_share(column, rec_get(in, col)) : 0;

		owed += sheet_on_right(column) ? spare : 0;
		if (fitted->len) {
			terminal_put_spaces(owed);
			owed = 0;
			out_str(buf_str(fitted));
		}
		owed += sheet_on_right(column) ? 0 : spare;
		if (share > 0) {
			terminal_put_spaces(owed + 1);
			owed = column->bar - terminal_put_bar(share, column->bar);
		} else if (column->bar) {
			owed += 1 + column->bar;
		}
		owed += GAP;
	}
	out_line();
}

static void
write_table(struct rec *in, const struct format_options *options)
{
	struct sheet sheet = sheet_start(in, options, INT64_MAX);
	struct buf fitted = {0};
	struct table shown = TABLE_OF(struct buf);

	while (rec_next(in))
		sheet_add(&sheet, in);
	sheet_choose_bars(&sheet, out_is_terminal());
	if (options->width && sheet.total)
		fit(&sheet, terminal_width(options));
	put_row(&sheet, NULL, &fitted, &shown);
	while (sheet_next(&sheet, in))
		put_row(&sheet, in, &fitted, &shown);
	sheet_put_rest(&sheet, "", "\n");
	sheet_free(&sheet);
	buf_free(&fitted);
	for (size_t i = 0; i < shown.count; i++)
		buf_free(shown.values[i]);
	table_free(&shown);
}

const struct writer table_writer = {"table", write_table};
