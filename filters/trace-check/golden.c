#include "golden.h"

#include <inttypes.h>

#include "base/number.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/spreadsheet.h"
#include "text/text.h"

enum likeness { SAME_NUMBER, SAME_TEXT, SUBSTRING };

struct wanted_column {
	int col; /* in the input */
	enum likeness likeness;
};

struct golden {
	struct spreadsheet *file;
	struct rec *in, *rows;
	struct wanted_column *columns;
	int record_col, differs_col, wanted_col;
	bool prefix, has_row;
	struct buf fault, found_text, wanted_text;
};

static void
find_columns(struct golden *golden, const char *substring)
{
	struct rec *rows = golden->rows;
	struct columns loose = columns_named(rows, substring ? substring : "");
	struct buf name = {0};

	golden->columns = mem_resize(NULL, (size_t)rows->width, sizeof *golden->columns);
	for (int col = 0; col < rows->width; col++) {
		name.len = 0;
		buf_add(&name, rows->columns[col].name);
		golden->columns[col] = (struct wanted_column){
			rec_need(golden->in, buf_cstr(&name)),
			columns_is_text(buf_str(&name)) ? SAME_TEXT : SAME_NUMBER};
	}
	for (int i = 0; i < loose.count; i++)
		golden->columns[loose.cols[i]].likeness = SUBSTRING;
	columns_free(&loose);
	buf_free(&name);
}

struct golden *
golden_open(struct rec *in, const struct golden_options *options)
{
	struct golden *golden = mem_alloc(sizeof *golden);

	golden->in = in;
	golden->prefix = options->prefix;
	golden->file = spreadsheet_open(options->path);
	golden->rows = spreadsheet_records(golden->file);
	find_columns(golden, options->substring);
	golden->record_col = rec_add(in, "record");
	golden->differs_col = rec_add(in, "differs");
	golden->wanted_col = rec_add(in, "wanted");
	golden->has_row = spreadsheet_next(golden->file);
	if (!golden->has_row && golden->prefix)
		msg_fail("%s: has no rows, so with --prefix anything would pass", options->path);
	return golden;
}

static bool
is_like(struct golden *golden, enum likeness likeness, struct str found, struct str wanted)
{
	struct number a, b;

	if (str_eq(found, wanted))
		return true;
	/* A spreadsheet writes 8.50 as 8.5. */
	if (likeness == SAME_NUMBER && number_parse(found, &a) && number_parse(wanted, &b))
		return number_compare(a, b) == 0;
	found = text_of_field(found, &golden->found_text);
	wanted = text_of_field(wanted, &golden->wanted_text);
	return likeness == SUBSTRING ? text_find(found, wanted) != NULL : str_eq(found, wanted);
}

/* Marks the first column that differs from the current row's; false if there is one. */
static bool
compare_row(struct golden *golden, int64_t record)
{
	const struct rec *rows = golden->rows;

	for (int col = 0; col < rows->width; col++) {
		const struct wanted_column *column = &golden->columns[col];
		struct str name = rows->columns[col].name, wanted = rec_get(rows, col),
			   found = rec_get(golden->in, column->col);

		if (is_like(golden, column->likeness, found, wanted))
			continue;
		rec_set(golden->in, golden->differs_col, name);
		rec_set(golden->in, golden->wanted_col, wanted);
		if (!golden->fault.len)
			buf_printf(&golden->fault,
			           "%s:%" PRIu64 ": wants %.*s '%.*s', but record %" PRId64
			           " has '%.*s'",
			           rows->name, rows->line_number, STR_SHOWN(name),
			           STR_SHOWN(wanted), record, STR_SHOWN(found));
		return false;
	}
	return true;
}

bool
golden_matches(struct golden *golden, int64_t record)
{
	bool matches = golden->has_row ? compare_row(golden, record) : golden->prefix;

	if (golden->has_row)
		golden->has_row = spreadsheet_next(golden->file);
	else if (!matches && !golden->fault.len)
		buf_printf(&golden->fault, "%s: has no row for record %" PRId64, golden->rows->name,
		           record);
	if (!matches)
		rec_set_int(golden->in, golden->record_col, record);
	return matches;
}

bool
golden_close(struct golden *golden, struct buf *why)
{
	const struct rec *rows = golden->rows;
	bool passed = !golden->fault.len && !golden->has_row;

	if (golden->fault.len)
		buf_add(why, buf_str(&golden->fault));
	else if (golden->has_row)
		buf_printf(why, "%s:%" PRIu64 ": the records end before this row", rows->name,
		           rows->line_number);
	/* A fault in the rest of the file is fatal, not just a failed check. */
	while (golden->has_row)
		golden->has_row = spreadsheet_next(golden->file);
	spreadsheet_free(golden->file);
	buf_free(&golden->fault);
	buf_free(&golden->found_text);
	buf_free(&golden->wanted_text);
	mem_free(golden->columns);
	mem_free(golden);
	return passed;
}
