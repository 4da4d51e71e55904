#include "text/sheet.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "mem.h"
#include "record/columns.h"
#include "spill/disk-list.h"
#include "text/terminal-internal.h"

struct sheet
sheet_start(struct rec *in, const struct format_options *options, int64_t usual_limit)
{
	struct sheet sheet = {.columns = mem_alloc((size_t)in->width * sizeof *sheet.columns),
	                      .count = in->width,
	                      .bar_col = options->bar ? rec_need(in, options->bar) : -1,
	                      .limit = options->rows < 0 ? usual_limit : options->rows,
	                      .rows = disk_list_new(options->memory)};

	for (int col = 0; col < in->width; col++) {
		struct str name = in->columns[col].name;

		sheet.columns[col] = (struct sheet_column){
			.name = name, .style = cell_style(name), .width = MAX(cell_width(name), 1)};
	}
	return sheet;
}

static double
value_of(struct str field)
{
	struct number number;

	return number_parse(field, &number) ? number_double(number) : 0;
}

void
sheet_add(struct sheet *sheet, const struct rec *in)
{
	if (sheet->total++ >= sheet->limit)
		return;
	for (int col = 0; col < sheet->count; col++) {
		struct sheet_column *column = &sheet->columns[col];
		struct str field = rec_get(in, col);

		if (!field.len)
			continue;
		columns_check_time(in, col);
		sheet->cell.len = 0;
		bool is_number = cell_put(&sheet->cell, field, column->style);

		*(is_number ? &column->has_numbers : &column->has_text) = true;
		column->width = MAX(column->width, cell_width(buf_str(&sheet->cell)));
		if (col == sheet->bar_col && !is_number)
			rec_fail(in, "--bar: %.*s is '%.*s', not a number", STR_SHOWN(column->name),
			         STR_SHOWN(field));
		if (col == sheet->bar_col && isfinite(value_of(field)))
			column->largest = MAX(column->largest, value_of(field));
	}
	disk_list_add_line(sheet->rows, in->line);
}

void
sheet_choose_bars(struct sheet *sheet, bool for_percentages)
{
	for (int col = 0; col < sheet->count; col++) {
		struct sheet_column *column = &sheet->columns[col];

		column->full = col == sheet->bar_col ? column->largest : 100;
		if (col == sheet->bar_col)
			column->bar = LARGE_BAR;
		else if (for_percentages && sheet->bar_col < 0 && column->style == CELL_PERCENT)
			column->bar = sheet_on_right(column) ? SMALL_BAR : 0;
	}
}

bool
sheet_next(struct sheet *sheet, struct rec *in)
{
	struct str line;

	if (!disk_list_next(sheet->rows, &line))
		return false;
	rec_replay(in, line.ptr);
	return true;
}

double
sheet_share(const struct sheet_column *column, struct str field)
{
	double value = value_of(field);

	return value <= 0 ? 0 : value >= column->full ? 1 : value / column->full;
}

struct str
sheet_cell(struct sheet *sheet, int col, struct str field)
{
	sheet->cell.len = 0;
	if (memchr(field.ptr, '\\', field.len) && !str_is(sheet->columns[col].name, "args"))
		cell_put_text(&sheet->cell, field);
	else
		cell_put(&sheet->cell, field, sheet->columns[col].style);
	return buf_str(&sheet->cell);
}

void
sheet_put_rest(const struct sheet *sheet, const char *before, const char *after)
{
	if (sheet->total > sheet->limit)
		buf_printf(&out_buf, "%sThe first %" PRId64 " of %" PRId64 " records.%s", before,
		           sheet->limit, sheet->total, after);
}

void
sheet_free(struct sheet *sheet)
{
	disk_list_free(sheet->rows);
	mem_free(sheet->columns);
	buf_free(&sheet->cell);
}
