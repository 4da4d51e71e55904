#include "record/spreadsheet-figures.h"

#include <inttypes.h>

#include "msg.h"
#include "record/columns.h"
#include "text/text.h"

/* Filters write no capital E, and these columns are whole, so 1.234 may stand for 1234. */
static const char *
damage(struct str column, struct str field)
{
	bool whole = str_is(column, "count") ||
	             (columns_is_time(column) && !memchr(column.ptr, '_', column.len));

	if (text_find(field, STR("E+")) || (whole && text_find(field, STR("e+"))))
		return "was rounded by a spreadsheet";
	if (whole && field.len > 4 && field.len < 8 && field.ptr[field.len - 4] == '.')
		return "may have a separator of thousands";
	return NULL;
}

/* A percentage has two decimals, so a comma before one or two digits is not of thousands. */
static void
mend_decimal_comma(struct rec *in, struct str field)
{
	const char *comma = memchr(field.ptr, ',', field.len);

	if (comma && field.ptr + field.len - comma <= 3)
		in->block.ptr[comma - in->block.ptr] = '.';
}

static void
check_field(struct rec *in, int col)
{
	struct str name = in->columns[col].name, field = rec_get(in, col);
	struct number number;

	if (columns_is_percent(name))
		mend_decimal_comma(in, field);
	if (!number_parse(field, &number) || !number.is_real || columns_is_text(name))
		return;
	const char *cause = damage(name, field);

	if (cause)
		rec_fail(in, "%.*s '%.*s' %s; restore the file, or save it with plain digits",
		         STR_SHOWN(name), STR_SHOWN(field), cause);
	columns_check_time(in, col);
}

/* 0 if the table has no such column, or the field is no whole number. */
static int64_t
whole_in(struct rec *in, const char *column)
{
	int64_t whole = 0;

	num_int(rec_get(in, rec_find(in, column)), &whole);
	return whole;
}

void
spreadsheet_check_figures(struct rec *in, struct spreadsheet_sums *sums)
{
	for (int col = 0; col < in->width; col++)
		check_field(in, col);
	int64_t count = whole_in(in, "count"), total = whole_in(in, "total");

	/* A group may be named Total, but then its figures are its own. */
	if (str_starts(in->line, "Total\t") && sums->rows > 1 && (count || total) &&
	    (!count || count == sums->count) && (!total || total == sums->total))
		msg_note("%s:%" PRIu64 ": warning: " REC_TOTAL, in->name, in->line_number);
	sums->rows++;
	sums->count += count;
	sums->total += total;
}
