#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "mem.h"

#define MAX_WHOLE_DIGITS 38
#define MAX_REAL_TEXT 400
#define EXACT_IN_DOUBLE 0x1p53

static bool
parse_whole(struct str text, struct number *n)
{
	bool negative = text.ptr[0] == '-';
	struct str digits = str_after(text, negative || text.ptr[0] == '+');
	int128 whole = 0;

	if (!digits.len || digits.len > MAX_WHOLE_DIGITS)
		return false;
	for (size_t i = 0; i < digits.len; i++) {
		if ((unsigned)(digits.ptr[i] - '0') > 9)
			return false;
		whole = whole * 10 + (digits.ptr[i] - '0');
	}
	*n = number_whole(negative ? -whole : whole);
	return true;
}

bool
number_parse(struct str text, struct number *n)
{
	char copy[MAX_REAL_TEXT], *end;

	if (!text.len || text.len >= sizeof copy)
		return false;
	if (parse_whole(text, n))
		return true;
	if (str_is(text, "inf") || str_is(text, "-inf")) {
		*n = number_real(text.len == 3 ? INFINITY : -INFINITY);
		return true;
	}
	for (size_t i = 0; i < text.len; i++) {
		char c = copy[i] = text.ptr[i];

		if ((unsigned)(c - '0') > 9 && c != '.' && c != '-' && c != '+' &&
		    (c | 0x20) != 'e')
			return false;
	}
	copy[text.len] = '\0';
	double real = strtod(copy, &end);

	if (*end || !isfinite(real))
		return false;
	*n = number_real(real);
	return true;
}

/* The spaces are the plain, the no-break and the narrow one. */
static size_t
group_mark_length(struct str text)
{
	static const char *const marks[] = {",", ".", "'", " ", "\xc2\xa0", "\xe2\x80\xaf"};

	for (size_t i = 0; i < LENGTH(marks); i++)
		if (str_starts(text, marks[i]))
			return strlen(marks[i]);
	return 0;
}

bool
number_is_grouped(struct str text)
{
	units_take(&text, '-');
	struct str first = units_take_digits(&text);

	if (!first.len || first.len > 3 || first.ptr[0] == '0' || !text.len)
		return false;
	if (text.len == 4 && text.ptr[0] == '.' && text.ptr[3] != '0')
		return false;
	for (char mark = text.ptr[0]; text.len && text.ptr[0] == mark;) {
		size_t len = group_mark_length(text);

		text = str_after(text, len);
		if (!len || units_take_digits(&text).len != 3)
			return false;
	}
	if (units_take(&text, '.') || units_take(&text, ','))
		units_take_digits(&text);
	return !text.len;
}

struct str
number_without_point(struct str text)
{
	int64_t whole;

	if (!str_ends(text, ".0") || !num_int((struct str){text.ptr, text.len - 2}, &whole))
		return text;
	text.len -= fabs((double)whole) < EXACT_IN_DOUBLE ? 2 : 0;
	return text;
}

int128
number_divide(int128 dividend, int128 divisor)
{
	int128 rest = dividend % divisor, size = rest < 0 ? -rest : rest;

	return dividend / divisor + (size < divisor - size ? 0 : rest < 0 ? -1 : 1);
}

void
number_put_fixed(struct buf *to, int128 scaled, int decimals)
{
	char digits[64], *end = digits + sizeof digits, *at = end;
	uint128 size = scaled < 0 ? -(uint128)scaled : (uint128)scaled;

	for (int place = 0; size || place <= decimals; place++, size /= 10) {
		if (place && place == decimals)
			*--at = '.';
		*--at = (char)('0' + (int)(size % 10));
	}
	if (scaled < 0)
		*--at = '-';
	buf_add(to, str_between(at, end));
}

void
number_put_whole(struct buf *to, int128 whole)
{
	if (whole == (int64_t)whole)
		buf_add_int(to, (int64_t)whole);
	else
		number_put_fixed(to, whole, 0);
}

/* Most values were written with six decimals or fewer, and then need no printf. */
static bool
put_few_decimals(struct buf *to, double real)
{
	double size = real < 0 ? -real : real;
	int64_t millionths = size >= 1e-4 && size < 1e9 ? (int64_t)(size * 1e6 + 0.25) : 0;

	if (!millionths || (double)millionths / 1e6 != size)
		return false;
	buf_add(to, real < 0 ? STR("-") : STR(""));
	buf_add_int(to, millionths / 1000000);
	buf_add_int(to, 1000000 + millionths % 1000000);
	to->ptr[to->len - 7] = '.';
	while (to->ptr[to->len - 1] == '0')
		to->len--;
	return true;
}

void
number_put_real(struct buf *to, double real)
{
	char text[32];

	if (isnan(real))
		return;
	if (real > -EXACT_IN_DOUBLE && real < EXACT_IN_DOUBLE && real == (double)(int64_t)real) {
		buf_add_int(to, (int64_t)real);
		return;
	}
	if (put_few_decimals(to, real))
		return;
	for (int digits = 15; digits <= 17; digits++) {
		snprintf(text, sizeof text, "%.*g", digits, real);
		if (strtod(text, NULL) == real)
			break;
	}
	buf_add(to, str_from(text));
}

void
number_put(struct buf *to, struct number n)
{
	if (n.is_real)
		number_put_real(to, n.real);
	else
		number_put_whole(to, n.whole);
}

void
number_put_percent(struct buf *to, struct number part, struct number all)
{
	if (number_value(all) == 0)
		return;
	long double hundredths = 10000 * number_value(part) / number_value(all);

	if (hundredths > -1e30L && hundredths < 1e30L)
		number_put_fixed(to, (int128)(hundredths + (hundredths < 0 ? -0.5L : 0.5L)), 2);
	else
		number_put_real(to, (double)(hundredths / 100));
}
