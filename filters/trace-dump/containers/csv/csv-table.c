#include "containers/csv/csv-table.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "base/number.h"
#include "containers/csv/csv-pieces.h"
#include "mem.h"
#include "msg.h"
#include "record/spreadsheet-rules.h"
#include "text/text.h"

#define FIRST_LOOK 4096
#define OLD_CLOCK_NS 100000000000

static bool
same_name(struct str a, struct str b)
{
	return a.len == b.len && strncasecmp(a.ptr, b.ptr, a.len) == 0;
}

/* Splits the row that starts `offset` bytes into the input, reading on while more could matter. */
static inline enum csv_outcome
split_at(struct csv_table *table, size_t offset, size_t limit)
{
	for (size_t want = offset + FIRST_LOOK;;) {
		struct str text = str_after(input_peek(table->in, want), offset);
		enum csv_outcome outcome = csv_row_split(&table->row, text);

		if (table->row.len + 2 <= text.len || table->in->ended || table->row.len > limit)
			return outcome;
		want = offset + MIN(2 * text.len, limit + 3);
	}
}

/* Where the next row starts, after the one at `offset`. */
static size_t
row_end(const struct csv_table *table, size_t offset)
{
	offset += table->row.len;
	return offset + csv_line_end_length(str_between(table->in->pos + offset, table->in->end));
}

static bool
try_header(struct csv_table *table, size_t offset, csv_header_test *is_header)
{
	struct csv_row *row = &table->row;

	if (split_at(table, offset, CSV_HEADER_BYTES) != CSV_ROW_WHOLE ||
	    offset + row->len > CSV_HEADER_BYTES)
		return false;
	table->spaced = row->count > 1 && str_starts(row->cells[1], " ");
	for (size_t i = 0; i < row->count; i++)
		row->cells[i] = text_trim(row->cells[i]);
	/* A spreadsheet pads every row to the widest. */
	while (row->count && !row->cells[row->count - 1].len)
		row->count--;
	table->names = row->cells;
	table->width = (int)row->count;
	return row->count && is_header(table);
}

/* Leaves the header in `row`, and returns the offset after it; 0 if there is none. */
static size_t
find_header(struct csv_table *table, csv_header_test *is_header)
{
	struct str head = input_peek(table->in, FIRST_LOOK);
	size_t offset = head.len - spreadsheet_without_mark(head).len;

	if (memchr(head.ptr, '\0', MIN(head.len, 16)))
		return 0;
	for (table->line = 1; table->line <= SPREADSHEET_HEADER_LINES; table->line++) {
		for (const char *separator = SPREADSHEET_SEPARATORS; *separator; separator++) {
			table->row.separator = *separator;
			if (try_header(table, offset, is_header))
				return row_end(table, offset);
		}
		head = str_between(table->in->pos + offset, table->in->end);
		table->row.len = csv_line_length(head);
		if (table->row.len == head.len || offset + table->row.len > CSV_HEADER_BYTES)
			break;
		offset = row_end(table, offset);
	}
	return 0;
}

bool
csv_table_probe(struct input *in, csv_header_test *is_header)
{
	struct csv_table table = {.in = in};
	bool found = find_header(&table, is_header) > 0;

	csv_table_close(&table);
	return found;
}

bool
csv_table_open(struct csv_table *table, struct input *in, csv_header_test *is_header)
{
	*table = (struct csv_table){.in = in, .undoubled = -1};
	input_by_lines(in);
	size_t end = find_header(table, is_header);

	in->unit = "";
	in->place = end ? table->line : 1;
	if (!end) {
		table->width = 0;
		input_fail(in, "no CSV header of this format in the first %d lines",
		           SPREADSHEET_HEADER_LINES);
		return false;
	}
	table->names = arena_alloc(&table->arena, table->row.count * sizeof *table->names);
	for (int i = 0; i < table->width; i++)
		table->names[i] = arena_keep(&table->arena, table->row.cells[i]);
	table->line += 1 + table->row.inner_lines;
	table->reading = true;
	in->pos += end;
	return true;
}

void
csv_table_close(struct csv_table *table)
{
	input_end_lines(table->in);
	if (table->may_be_cut && !*table->in->error)
		msg_note("%s:%" PRIu64
		         ": warning: the last line is not ended, so %.*s may be cut off",
		         table->in->name, table->line - 1,
		         STR_SHOWN(table->names[table->width - 1]));
	csv_row_free(&table->row);
	arena_free(&table->arena);
}

int
csv_table_column(const struct csv_table *table, const char *name)
{
	struct str wanted = str_from(name);
	int found = -1;

	for (int i = 0; i < table->width; i++) {
		if (!same_name(table->names[i], wanted))
			continue;
		if (found < 0)
			found = i;
		else if (table->reading)
			input_fail(table->in, "two columns are named %s", name);
	}
	return found;
}

int
csv_table_need(const struct csv_table *table, const char *name)
{
	int col = csv_table_column(table, name);

	if (col < 0)
		input_fail(table->in, "no column %s", name);
	return col;
}

static bool
has_width(const struct csv_table *table)
{
	return csv_row_fits(&table->row, csv_table_least_width(table), (size_t)table->width);
}

/* As `cat a.csv b.csv` leaves it. */
static bool
repeats_header(const struct csv_table *table)
{
	if (table->count < (size_t)table->width)
		return false;
	for (int i = table->width - 1; i >= 0; i--) {
		struct str cell = csv_table_cell(table, i);

		if (cell.len < table->names[i].len ||
		    !str_eq(text_trim(i ? cell : spreadsheet_without_mark(cell)), table->names[i]))
			return false;
	}
	return true;
}

static bool
mend_quotes(struct csv_table *table)
{
	return table->undoubled >= 0 &&
	       csv_row_split_undoubled(&table->row, input_peek(table->in, CSV_HEADER_BYTES),
	                               (size_t)table->width, (size_t)table->undoubled);
}

/* For a row that did not split into the header's width. */
static void
mend_or_fail(struct csv_table *table, enum csv_outcome outcome)
{
	struct input *in = table->in;
	size_t count = table->row.count;
	bool last = in->pos + table->row.len == in->end;

	/* Valid CSV of another width is ragged, and mending it would shift its cells. */
	if (outcome != CSV_ROW_WHOLE && mend_quotes(table))
		return;
	if (outcome == CSV_ROW_OPEN)
		input_fail(in, "cut off inside a quoted cell, or a quote is never closed");
	else if (outcome == CSV_ROW_STRAY_QUOTE)
		input_fail(in, "cell %zu has a quote that is neither doubled nor at its ends",
		           count + 1);
	else if (outcome == CSV_ROW_TOO_WIDE)
		input_fail(in, "the row has more than %d cells", CSV_MAX_COLUMNS);
	else if (!last && count == 1)
		input_fail(in, "'%.*s' is no row of %d cells", STR_SHOWN(table->row.cells[0]),
		           table->width);
	else if (last && count < (size_t)table->width)
		input_fail(in, "cut off in cell %zu of %d", count, table->width);
	else
		input_fail(in, "the row has %zu cells, and the header %d", count, table->width);
}

/*
 * For a last row without a line end, as editors leave it. A quote ends a cell; and an end time as
 * long as the start before it has lost no digit, unless the slice was nine times the clock's age.
 */
static bool
shows_its_end(const struct csv_table *table)
{
	const struct csv_row *row = &table->row;
	const struct str *last = &row->cells[row->count - 1];
	int64_t start, end;

	if (row->count > (size_t)table->width || table->in->end[-1] == '"')
		return true;
	return row->count > 1 && table->ends_in_times && num_int(last[-1], &start) &&
	       num_int(*last, &end) && start > OLD_CLOCK_NS && end >= start;
}

/* Splits the row where the input stands, and moves past it. False if it is blank, or at a fault. */
static inline bool
read_row(struct csv_table *table)
{
	struct input *in = table->in;
	struct csv_row *row = &table->row;
	enum csv_outcome outcome = split_at(table, 0, CSV_MAX_ROW);
	bool blank = outcome == CSV_ROW_WHOLE && csv_row_is_blank_from(row, 0);

	if (row->len > CSV_MAX_ROW)
		input_fail(in, "the row is longer than %zu MiB, or a quote is never closed",
		           CSV_MAX_ROW >> 20);
	else if (!blank && (outcome != CSV_ROW_WHOLE || !has_width(table)))
		mend_or_fail(table, outcome);
	else if (!blank && spreadsheet_is_total(row->cells[0]) && !table->takes_total)
		input_fail(in, SPREADSHEET_TOTAL);
	table->count = row->count;
	table->spans = NULL;
	table->memo = NULL;
	table->draft.len = 0;
	if (*in->error)
		return false;
	table->unended = in->pos + row->len == in->end;
	if (table->unended && !blank)
		table->may_be_cut = !shows_its_end(table);
	table->line += 1 + row->inner_lines;
	in->pos += row_end(table, 0);
	return !blank;
}

bool
csv_table_next(struct csv_table *table)
{
	struct input *in = table->in;

	while (!*in->error) {
		uint64_t line = table->line;
		bool taken = csv_pieces_take(table);

		if (!taken && input_at_end(in))
			break;
		in->place = line;
		if ((taken || read_row(table)) && !repeats_header(table))
			return true;
	}
	return false;
}

struct str
csv_table_text(const struct csv_table *table, int col)
{
	struct str text = text_trim(csv_table_cell(table, col));

	return str_is(text, "N/A") ? STR("") : text;
}

bool
csv_table_decimal(const struct csv_table *table, int col, int decimals, int64_t *value)
{
	int64_t whole;

	if (!decimals && col >= 0 && csv_table_digits(table, col, &whole) && whole >= 0) {
		*value = whole;
		return true;
	}
	struct str text = csv_table_text(table, col);

	if (!text.len)
		return false;
	const char *fault =
		spreadsheet_decimal(text, table->row.separator != ',', (size_t)decimals, value);

	if (fault)
		input_fail(table->in, "%.*s '%.*s' %s", STR_SHOWN(table->names[col]),
		           STR_SHOWN(text), fault);
	return !fault;
}

bool
csv_table_real(const struct csv_table *table, int col, double *value)
{
	struct str text = csv_table_text(table, col);
	char copy[400]; /* holds any double without an exponent */
	struct number number = number_real(NAN);
	bool valid = str_is(text, "nan") || str_is(text, "-nan");

	if (!text.len)
		return false;
	if (!valid && text.len <= sizeof copy) {
		char *comma = memchr(memcpy(copy, text.ptr, text.len), ',', text.len);

		if (comma && table->row.separator != ',')
			*comma = '.';
		valid = number_parse((struct str){copy, text.len}, &number);
	}
	if (valid)
		*value = number_double(number);
	else
		input_fail(table->in, "%.*s '%.*s' is not a number", STR_SHOWN(table->names[col]),
		           STR_SHOWN(text));
	return valid;
}
