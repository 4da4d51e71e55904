/* What tx-format -t csv wrote, perhaps saved again by a spreadsheet: `kind,ts,dur,...`. */
#include "csv-table.h"
#include "own-table.h"
#include "reader.h"

static bool
is_header(const struct csv_table *csv)
{
	for (int col = 0; col < csv->width; col++)
		if (own_table_knows(csv->names[col]))
			return true;
	return false;
}

static bool
is_any_row(const struct csv_table *csv)
{
	(void)csv;
	return true;
}

static bool
own_csv_probe(struct input *in)
{
	return csv_table_probe(in, is_header);
}

/* The writer puts an apostrophe before what a spreadsheet would run. */
static struct str
unguarded(struct str cell)
{
	return str_after(cell, str_starts(cell, "'"));
}

/* A spreadsheet rounds a long time and writes it as 1.7E+18, which csv_table_int refuses. */
static struct str
cell_of(const struct csv_table *csv, int col, bool is_whole, struct buf *scratch)
{
	struct str cell = unguarded(csv_table_cell(csv, col));
	int64_t whole;

	if (!is_whole || !cell.len || num_int_padded(cell, &whole))
		return cell;
	scratch->len = 0;
	if (csv_table_int(csv, col, &whole))
		buf_add_int(scratch, whole);
	return buf_str(scratch);
}

static void
read_rows(struct own_table *table, struct csv_table *csv)
{
	const int *dur_col = table_find(&table->columns, STR("dur"));
	struct buf scratch = {0};

	for (;;) {
		while (own_table_take_marker(table))
			;
		if (!csv_table_next(csv))
			break;
		if (csv->unended && !table->in->regular)
			input_fail(table->in,
			           "last line is not ended: the stage before this one was cut off");
		for (int col = 0; col < csv->width; col++)
			own_table_add_cell(
				table, col,
				cell_of(csv, col,
			                col == table->ts_col || (dur_col && col == *dur_col),
			                &scratch));
		own_table_end_row(table);
	}
	buf_free(&scratch);
}

static int
own_csv_read(struct input *in, struct sink *out)
{
	struct own_table table = own_table_start(in, out);
	struct csv_table csv;

	/* With --from csv the columns can be any. */
	if (csv_table_open(&csv, in, own_csv_probe(in) ? is_header : is_any_row)) {
		for (int col = 0; col < csv.width; col++)
			own_table_add_column(&table, unguarded(csv.names[col]));
		own_table_end_header(&table);
		read_rows(&table, &csv);
	}
	csv_table_close(&csv);
	return own_table_finish(&table);
}

const struct reader csv_reader = {.name = "csv", .probe = own_csv_probe, .read = own_csv_read};
