/* Nsight Compute's numbers, which stay text so that no digit changes. */
#include "base/units.h"
#include "formats/nvidia/ncu-internal.h"
#include "formats/nvidia/nvidia-csv-internal.h"
#include "mem.h"
#include "text/json.h"
#include "text/text.h"

/* For Kbyte, Mhz and the like. */
static int
prefix_places(struct str unit)
{
	static const char prefixes[] = "KMGT";
	const char *prefix = unit.len ? memchr(prefixes, unit.ptr[0], strlen(prefixes)) : NULL;

	return prefix && words_any(str_after(unit, 1), str_is, LIST("byte", "hz"))
	               ? 3 * (int)(prefix - prefixes + 1)
	               : 0;
}

int
ncu_unit_places(struct str unit)
{
	struct str above, below;

	if (!unit.len || nvidia_time_places(unit) >= 0)
		return unit.len ? nvidia_time_places(unit) : 0;
	str_split(&unit, '/', &above);
	str_split(&unit, '/', &below);
	int per_time = nvidia_time_places(below);

	return prefix_places(above) + (per_time < 0 ? 0 : nvidia_time_places(STR("s")) - per_time);
}

/* Appends the digits before the point. False unless its commas part groups of three. */
static bool
take_whole(struct buf *to, struct str *text)
{
	struct str group = units_take_digits(text);

	if (!group.len || (str_starts(*text, ",") && (group.len > 3 || group.ptr[0] == '0')))
		return false;
	buf_add(to, group);
	while (units_take(text, ',')) {
		group = units_take_digits(text);
		if (group.len != 3)
			return false;
		buf_add(to, group);
	}
	return true;
}

bool
ncu_number(struct buf *number, struct str text, int places)
{
	number->len = 0;
	if (units_take(&text, '-'))
		buf_add_char(number, '-');
	size_t first = number->len, zeros = 0;

	if (!take_whole(number, &text))
		return false;
	struct str fraction = units_take(&text, '.') ? units_take_digits(&text) : STR("");

	for (size_t i = 0; i < (size_t)places; i++)
		buf_add_char(number, (char)(i < fraction.len ? fraction.ptr[i] : '0'));
	while (first + zeros + 1 < number->len && number->ptr[first + zeros] == '0')
		zeros++;
	number->len -= zeros;
	memmove(number->ptr + first, number->ptr + first + zeros, number->len - first);
	if (fraction.len > (size_t)places) {
		buf_add_char(number, '.');
		buf_add(number, str_after(fraction, (size_t)places));
	}
	/* What is left may be an exponent, as a spreadsheet writes it. */
	buf_add(number, text);
	return !text.len || ((text.ptr[0] | 0x20) == 'e' && json_is_number(buf_str(number)));
}

void
ncu_triple(struct str text, int64_t sizes[3])
{
	struct str size;

	units_take(&text, '(');
	text.len -= str_ends(text, ")");
	for (int i = 0; i < 3; i++)
		if (!str_split(&text, ',', &size) || !num_int(text_trim(size), &sizes[i]))
			sizes[i] = NO_NUMBER;
}
