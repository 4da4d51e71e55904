#include "record/spreadsheet-rules.h"

#include <inttypes.h>
#include <strings.h>

#include "base/units.h"
#include "msg.h"
#include "text/text.h"

struct str
spreadsheet_without_mark(struct str text)
{
	return str_after(text, str_starts(text, "\xef\xbb\xbf") ? 3 : 0);
}

bool
spreadsheet_knows_column(struct str column)
{
	return str_is(column, "ts") || str_is(column, "dur") || str_is(column, "count");
}

bool
spreadsheet_is_misspelled(struct str column)
{
	return column.len == 2 && strncasecmp(column.ptr, "ts", 2) == 0 && !str_is(column, "ts");
}

void
spreadsheet_explain_missing(const struct rec *in, const char *name)
{
	size_t unread = in->whole > in->next ? in->whole - in->next : 0;

	if (in->width > 1 ? strstr(in->header.ptr, "\t\t")
	                  : memchr(in->block.ptr + in->next, '\t', unread))
		rec_fail(in, "no column '%s': remove the lines above the header", name);
	if (in->width == 1 && strpbrk(in->header.ptr, ",; "))
		rec_fail(in, "no column '%s': the header has no tabs between its names", name);
	for (int col = 0; col < in->width; col++) {
		struct str other = in->columns[col].name;
		size_t start = strspn(other.ptr, "\" "), end = start + strlen(name);

		if (strncasecmp(other.ptr + start, name, strlen(name)) == 0 &&
		    end + strspn(other.ptr + end, "\" ") == other.len)
			rec_fail(in, "no column '%s', but one is spelled '%.*s'", name,
			         STR_SHOWN(other));
	}
}

void
spreadsheet_warn_of_total(const char *file, uint64_t line)
{
	msg_note("%s:%" PRIu64 ": warning: " SPREADSHEET_TOTAL, file, line);
}

static bool
starts_as_total(const struct rec *in)
{
	struct str rest = in->line, first;

	return str_split(&rest, '\t', &first) && rest.ptr && spreadsheet_is_total(first);
}

void
spreadsheet_doubt_total(const struct rec *in)
{
	if (in->width < 2 || !starts_as_total(in))
		return;
	if (str_starts(buf_str(&in->header), "kind\tts\t") || str_is(in->columns[0].name, "ts"))
		rec_fail(in, SPREADSHEET_TOTAL);
	struct str rest = str_after(buf_str(&in->block), in->next);

	if (!in->piped && strstr(in->header.ptr, "\tdur") && !text_trim(rest).len)
		spreadsheet_warn_of_total(in->name, in->line_number);
}

void
spreadsheet_undo_quotes(struct rec *records, int args_col)
{
	for (int col = 0; col <= args_col; col++) {
		struct str field = rec_get(records, col);

		if (field.len < 2 || !str_starts(field, "\"") || !str_ends(field, "\""))
			continue;
		struct buf *plain = rec_edit(records, col);

		for (size_t i = 1; i < field.len - 1; i += field.ptr[i] == '"' ? 2 : 1)
			buf_add_char(plain, field.ptr[i]);
	}
}

bool
spreadsheet_undo_points(struct rec *records, struct columns *doubted)
{
	bool found = false;

	for (int i = doubted->count - 1; i >= 0; i--) {
		struct str field = rec_get(records, doubted->cols[i]);

		if (str_ends(field, ".0")) {
			rec_set(records, doubted->cols[i], number_without_point(field));
			found = true;
		} else if (field.len) {
			doubted->cols[i] = doubted->cols[--doubted->count];
		}
	}
	return found;
}

struct str
spreadsheet_with_point(struct str cell, struct buf *scratch)
{
	struct number number;

	buf_add(scratch, cell);
	char *comma = strchr(buf_cstr(scratch), ',');

	if (comma)
		*comma = '.';
	return number_parse(buf_str(scratch), &number) ? buf_str(scratch) : cell;
}

/* Stops growing once it is past int64. */
static int128
append_digit(int128 sum, int digit)
{
	return sum > INT64_MAX ? sum : sum * 10 + (digit - '0');
}

/* Scientific notation will do if it still has every digit down to the last place. */
static const char *
parse_scientific(struct str text, struct str exponent, size_t places, size_t decimals,
                 int64_t *value)
{
	int64_t power;

	if (num_int(exponent, &power) && power <= (int64_t)places - (int64_t)decimals &&
	    units_decimal(text, (int)decimals, value))
		return NULL;
	return "was rounded to scientific notation, as spreadsheets do; "
	       "use the file that the profiler wrote";
}

const char *
spreadsheet_decimal(struct str text, bool comma, size_t decimals, int64_t *value)
{
	const struct str all = text;
	bool negative = !units_take(&text, '+') && units_take(&text, '-');
	struct str whole = units_take_digits(&text), fraction = STR("");
	int128 sum = 0;

	if (units_take(&text, '.') || (comma && units_take(&text, ',')))
		fraction = units_take_digits(&text);
	if (whole.len && (units_take(&text, 'e') || units_take(&text, 'E')))
		return parse_scientific(all, text, fraction.len, decimals, value);
	if (text.len || !(whole.len + fraction.len))
		return number_is_grouped(all) ? NUMBER_GROUPED : "is not a number";
	if (!decimals && fraction.len == 3 && whole.len <= 3 && !str_is(whole, "0"))
		return NUMBER_GROUPED;
	for (size_t i = 0; i < whole.len; i++)
		sum = append_digit(sum, whole.ptr[i]);
	for (size_t i = 0; i < decimals; i++)
		sum = append_digit(sum, i < fraction.len ? fraction.ptr[i] : '0');
	for (size_t i = 0; !decimals && i < fraction.len; i++)
		if (fraction.ptr[i] != '0')
			return "is not a whole number";
	sum += fraction.len > decimals && fraction.ptr[decimals] >= '5';
	if (sum > INT64_MAX)
		return "is too large";
	*value = (int64_t)(negative ? -sum : sum);
	return NULL;
}

/* A percentage has two decimals, so a comma before one or two digits is not of thousands. */
static bool
mend_decimal_comma(struct rec *in, struct str field)
{
	const char *comma = memchr(field.ptr, ',', field.len);

	if (!comma || field.ptr + field.len - comma > 3)
		return false;
	in->block.ptr[comma - in->block.ptr] = '.';
	return true;
}

/*
 * Filters write no capital E, and end no fraction with 0. They do write 1.234, which therefore
 * stands for 1234 only in a table that has decimal commas.
 */
static const char *
damage(struct str column, struct str field, bool has_decimal_commas)
{
	bool whole = str_is(column, "count") ||
	             (columns_is_time(column) && !memchr(column.ptr, '_', column.len));
	bool three_decimals = field.len > 4 && field.len < 8 && field.ptr[field.len - 4] == '.';

	if (text_find(field, STR("E+")) || (whole && text_find(field, STR("e+"))))
		return "was rounded by a spreadsheet";
	if (whole && three_decimals && (has_decimal_commas || str_ends(field, "0")))
		return "may have a separator of thousands";
	return NULL;
}

static void
check_field(const struct rec *in, int col, bool has_decimal_commas)
{
	struct str name = in->columns[col].name, field = rec_get(in, col);
	struct number number;

	if (!number_parse(field, &number) || !number.is_real || columns_is_text(name))
		return;
	const char *cause = damage(name, field, has_decimal_commas);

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
spreadsheet_check_figures(struct rec *in, struct spreadsheet_figures *seen)
{
	for (int col = 0; col < in->width; col++)
		if (columns_is_percent(in->columns[col].name))
			seen->has_decimal_commas |= mend_decimal_comma(in, rec_get(in, col));
	for (int col = 0; col < in->width; col++)
		check_field(in, col, seen->has_decimal_commas);
	int64_t count = whole_in(in, "count"), total = whole_in(in, "total");

	/* A group may be named Total, but then its figures are its own. */
	if (starts_as_total(in) && seen->rows > 1 && (count || total) &&
	    (!count || count == seen->count) && (!total || total == seen->total))
		spreadsheet_warn_of_total(in->name, in->line_number);
	seen->rows++;
	seen->count += count;
	seen->total += total;
}
