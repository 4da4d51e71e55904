/* What tx-format -t csv wrote, perhaps saved again by a spreadsheet: `kind,ts,dur,...`. */
#include "base/number.h"
#include "base/units.h"
#include "containers/csv/csv-table.h"
#include "formats/reader.h"
#include "formats/tracepipe/exported-rows-internal.h"
#include "mem.h"
#include "record/columns.h"
#include "record/spreadsheet-rules.h"
#include "text/json.h"

/* Below the first line, a row with a number in it may be a vendor's, of a kernel named "count". */
static bool
is_header_spelled(const struct csv_table *csv, bool in_any_case)
{
	bool has_sign = false;

	for (int col = 0; col < csv->width; col++)
		has_sign |= spreadsheet_knows_column(csv->names[col]) ||
		            (in_any_case && spreadsheet_is_misspelled(csv->names[col]));
	for (int col = 0; has_sign && csv->line > 1 && col < csv->width; col++)
		has_sign = !json_is_number(csv->names[col]);
	return has_sign;
}

static bool
is_header(const struct csv_table *csv)
{
	return is_header_spelled(csv, false);
}

static bool
is_header_in_any_case(const struct csv_table *csv)
{
	return is_header_spelled(csv, true);
}

static bool
is_any_row(const struct csv_table *csv)
{
	(void)csv;
	return true;
}

static bool
exported_csv_probe(struct input *in)
{
	if (!csv_table_probe(in, is_header_in_any_case))
		return false;
	if (csv_table_probe(in, is_header))
		return true;
	input_refuse(in, "has its header in capitals; write ts, dur and the rest in lower case");
	return false;
}

/* The writer puts an apostrophe before what a spreadsheet would run. */
static struct str
unguarded(struct str cell)
{
	return str_after(cell, str_starts(cell, "'"));
}

enum column_type { ANY_TEXT, WHOLE_NUMBER, ANY_NUMBER };

static enum column_type
type_of(struct str column)
{
	if (columns_is_time(column) || str_is(column, "count"))
		return WHOLE_NUMBER;
	return columns_is_text(column) || str_is(column, "args") ? ANY_TEXT : ANY_NUMBER;
}

/* A spreadsheet rounds a long time and writes it as 1.7E+18, which csv_table_int refuses. */
static struct str
cell_of(const struct csv_table *csv, int col, enum column_type type, struct buf *scratch)
{
	struct str cell = csv_table_cell(csv, col);
	bool has_points = csv->row.separator != ';';
	int64_t whole;

	if (csv->spaced && col)
		units_take(&cell, ' ');
	cell = unguarded(cell);
	scratch->len = 0;
	if (type == ANY_TEXT || !cell.len || num_int_padded(cell, &whole))
		return cell;
	if (type == ANY_NUMBER)
		return has_points ? cell : spreadsheet_with_point(cell, scratch);
	/* A computed time may have a fraction, and a total may be past int64. */
	if (has_points && json_is_number(cell) && !memchr(cell.ptr, 'E', cell.len) &&
	    !str_ends(cell, ".0") && !number_is_grouped(cell))
		return cell;
	if (csv_table_int(csv, col, &whole))
		buf_add_int(scratch, whole);
	return buf_str(scratch);
}

static void
read_rows(struct exported_rows *table, struct csv_table *csv)
{
	enum column_type *types = mem_resize(NULL, (size_t)csv->width, sizeof *types);
	struct buf scratch = {0};

	for (int col = 0; col < csv->width; col++)
		types[col] = type_of(csv->names[col]);
	for (;;) {
		while (exported_rows_take_marker(table))
			;
		if (!csv_table_next(csv))
			break;
		if (csv->unended && !table->in->regular)
			input_fail(table->in, REC_UNENDED);
		for (int col = 0; col < csv->width; col++)
			exported_rows_add_cell(table, col, cell_of(csv, col, types[col], &scratch));
		exported_rows_end_row(table);
	}
	mem_free(types);
	buf_free(&scratch);
}

static int
exported_csv_read(struct input *in, struct sink *out)
{
	struct exported_rows table = exported_rows_start(in, out);
	struct csv_table csv;

	/* With --from csv the columns can be any. */
	if (csv_table_open(&csv, in, csv_table_probe(in, is_header) ? is_header : is_any_row)) {
		csv.takes_total = true;
		for (int col = 0; col < csv.width; col++)
			exported_rows_add_column(&table, unguarded(csv.names[col]));
		exported_rows_end_header(&table);
		read_rows(&table, &csv);
	}
	csv_table_close(&csv);
	return exported_rows_finish(&table);
}

const struct reader csv_reader = {
	.name = "csv", .probe = exported_csv_probe, .read = exported_csv_read};
