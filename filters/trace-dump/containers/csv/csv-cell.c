/* The values in a csv_table's cells. */
#include <math.h>

#include "base/number.h"
#include "base/units.h"
#include "containers/csv/csv-table.h"
#include "text/text.h"

struct str
csv_table_text(const struct csv_table *table, int col)
{
	struct str text = text_trim(csv_table_cell(table, col));

	return str_is(text, "N/A") ? STR("") : text;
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

/* Returns NULL, or what is wrong with the text. */
static const char *
parse_decimal(struct str text, bool comma, size_t decimals, int64_t *value)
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

bool
csv_table_decimal(const struct csv_table *table, int col, int decimals, int64_t *value)
{
	struct str text = csv_table_text(table, col);

	if (!text.len)
		return false;
	const char *fault =
		parse_decimal(text, table->row.separator != ',', (size_t)decimals, value);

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
