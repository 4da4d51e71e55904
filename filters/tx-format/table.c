/* An aligned table that fits the terminal. */
#include <stdlib.h>
#include <sys/ioctl.h>

#include "cell.h"
#include "mem.h"
#include "msg.h"
#include "spool.h"
#include "writer.h"

#define GAP 2
#define NARROWEST_TEXT 12
#define NARROWEST_NAME 28
/* With no terminal to fit, a kernel's name would still push all else out of sight. */
#define WIDEST_TEXT 80

struct table_column {
	struct str name;
	enum cell_style style;
	size_t width;
	bool has_text, has_numbers, hidden;
};

struct layout {
	struct table_column *columns;
	int count;
	struct buf cell, fitted;
};

/* 0 if there is no limit to meet. */
static size_t
available_width(void)
{
	const char *stated = getenv("COLUMNS");
	struct winsize size;
	int64_t width;

	if (stated && num_int(str_from(stated), &width) && width > 0)
		return (size_t)width;
	if (!out_is_terminal())
		return 0;
	return ioctl(1, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static void
measure(struct layout *layout, const struct rec *in)
{
	for (int col = 0; col < layout->count; col++) {
		struct table_column *column = &layout->columns[col];
		struct str field = rec_get(in, col);

		if (!field.len)
			continue;
		layout->cell.len = 0;
		*(cell_put(&layout->cell, field, column->style) ? &column->has_numbers
		                                                : &column->has_text) = true;
		column->width = MAX(column->width, cell_width(buf_str(&layout->cell)));
	}
}

static size_t
capped_width(const struct table_column *column, size_t cap)
{
	size_t least = str_is(column->name, "name") ? NARROWEST_NAME
	                                            : MAX(NARROWEST_TEXT, column->name.len);

	return column->has_text ? MIN(column->width, MAX(cap, least)) : column->width;
}

/* The table's width if no text takes more than `cap`. */
static size_t
total_width(const struct layout *layout, size_t cap)
{
	size_t total = 0;

	for (int col = 0; col < layout->count; col++)
		if (!layout->columns[col].hidden)
			total += (total ? GAP : 0) + capped_width(&layout->columns[col], cap);
	return total;
}

/* Hides empty columns, and then those that say least, until the rest can fit. */
static void
hide_columns(struct layout *layout, size_t width)
{
	static const char *const dispensable[] = {"args", "link",     "source", "process", "rank",
	                                          "pid",  "category", "stddev", "tid",     "depth",
	                                          "kind", "min",      "max"};
	struct buf hidden = {0};

	for (int col = 1; col < layout->count && total_width(layout, WIDEST_TEXT) > width; col++)
		layout->columns[col].hidden =
			!layout->columns[col].has_text && !layout->columns[col].has_numbers;
	for (size_t i = 0; i < LENGTH(dispensable) && total_width(layout, 0) > width; i++) {
		/* The first column of a summary is a key. */
		for (int col = str_is(layout->columns[0].name, "kind") ? 0 : 1; col < layout->count;
		     col++) {
			struct table_column *column = &layout->columns[col];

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

static void
fit(struct layout *layout, size_t width)
{
	size_t cap = width ? width : WIDEST_TEXT;

	if (width)
		hide_columns(layout, width);
	for (size_t least = 0; width && least < cap;) {
		size_t middle = cap - (cap - least) / 2;

		if (total_width(layout, middle) > width)
			cap = middle - 1;
		else
			least = middle;
	}
	for (int col = 0; col < layout->count; col++)
		layout->columns[col].width = capped_width(&layout->columns[col], cap);
}

/* Writes the current record, or with NULL the header. */
static void
put_row(struct layout *layout, const struct rec *in)
{
	size_t owed = 0; /* spaces, written only if something follows them */

	for (int col = 0; col < layout->count; col++) {
		const struct table_column *column = &layout->columns[col];

		if (column->hidden)
			continue;
		layout->cell.len = layout->fitted.len = 0;
		cell_put(&layout->cell, in ? rec_get(in, col) : column->name,
		         in ? column->style : CELL_TEXT);
		cell_put_fitted(&layout->fitted, buf_str(&layout->cell), column->width);
		size_t spare = column->width - cell_width(buf_str(&layout->fitted));
		bool on_right = column->has_numbers && !column->has_text;

		owed += on_right ? spare : 0;
		if (layout->fitted.len) {
			memset(buf_room(&out_buf, owed), ' ', owed);
			out_buf.len += owed;
			owed = 0;
			out_str(buf_str(&layout->fitted));
		}
		owed += GAP + (on_right ? 0 : spare);
	}
	out_line();
}

static void
write_table(struct rec *in, const struct format_options *options)
{
	struct layout layout = {.columns = mem_alloc((size_t)in->width * sizeof *layout.columns),
	                        .count = in->width};
	struct spool *rows = spool_new(options->memory);
	struct str line;

	for (int col = 0; col < in->width; col++) {
		struct str name = in->columns[col].name;

		layout.columns[col] = (struct table_column){
			.name = name, .style = cell_style(name), .width = MAX(cell_width(name), 1)};
	}
	while (rec_next(in)) {
		measure(&layout, in);
		spool_add_line(rows, in->line);
	}
	if (options->width && spool_peek(rows, &line))
		fit(&layout, options->width > 0 ? (size_t)options->width : available_width());
	put_row(&layout, NULL);
	while (spool_next(rows, &line)) {
		rec_replay(in, line.ptr);
		put_row(&layout, in);
	}
	spool_free(rows);
	mem_free(layout.columns);
	buf_free(&layout.cell);
	buf_free(&layout.fitted);
}

const struct writer table_writer = {"table", write_table};
