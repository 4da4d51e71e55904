#include "base/units.h"

#include "num.h"

#define MAX_EXPONENT 999

/* The first `count` digits of whole and fraction, padded with zeros and rounded by the next. */
static bool
join_digits(struct str whole, struct str fraction, int64_t count, uint64_t *size)
{
	*size = 0;
	for (size_t i = 0; (int64_t)i <= count; i++) {
		size_t j = i - whole.len;
		int digit = i < whole.len ? whole.ptr[i] : j < fraction.len ? fraction.ptr[j] : '0';

		if ((int64_t)i == count)
			*size += digit >= '5';
		else if (*size > INT64_MAX / 10)
			return false;
		else
			*size = *size * 10 + (uint64_t)(digit - '0');
	}
	return true;
}

bool
units_decimal(struct str text, int shift, int64_t *value)
{
	bool negative = str_starts(text, "-");
	int64_t exponent = 0;
	uint64_t size;

	text = str_after(text, negative || str_starts(text, "+"));
	struct str whole = units_take_digits(&text), fraction = {0};

	if (units_take(&text, '.'))
		fraction = units_take_digits(&text);
	if (text.len && ((text.ptr[0] | 0x20) != 'e' || !num_int(str_after(text, 1), &exponent)))
		return false;
	if (whole.len + fraction.len == 0 || exponent < -MAX_EXPONENT || exponent > MAX_EXPONENT)
		return false;
	if (!join_digits(whole, fraction, (int64_t)whole.len + exponent + shift, &size) ||
	    size > (uint64_t)INT64_MAX + negative)
		return false;
	*value = (int64_t)(negative ? -size : size);
	return true;
}

bool
units_time(struct str text, int64_t *ns)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};

	for (int i = 0; i < 4; i++)
		if (str_ends(text, units[i]))
			return units_decimal((struct str){text.ptr, text.len - strlen(units[i])},
			                     3 * i, ns);
	return units_decimal(text, 0, ns);
}

const char *
units_duration(const char *text, void *target)
{
	return units_time(str_from(text), target) && *text != '-' ? NULL
	                                                          : "a time such as 30us or 1.5s";
}

const char *
units_size(const char *text, void *target)
{
	static const char units[] = "kmg";
	struct str digits = str_from(text);
	const char *unit = digits.len ? strchr(units, text[digits.len - 1] | 0x20) : NULL;
	int shift = unit ? 10 * (int)(unit - units + 1) : 0;
	int64_t count;

	digits.len -= unit != NULL;
	if (!num_int(digits, &count) || count < 1 || count > INT64_MAX >> (shift + 1))
		return "a size such as 64M";
	*(size_t *)target = (size_t)count << shift;
	return NULL;
}

const char *
units_positive(const char *text, void *target)
{
	return num_int(str_from(text), target) && *(int64_t *)target > 0
	               ? NULL
	               : "a whole number, 1 or more";
}
