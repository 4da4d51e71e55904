#include "num.h"

#define EIGHT_DIGITS 100000000

/* Spreads a number below 10^8 over eight bytes, a digit each, first digit lowest. */
static inline uint64_t
spread_digits(uint64_t value)
{
	uint64_t fours = value / 10000 | (value % 10000) << 32;
	uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = high | (fours - 100 * high) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

__attribute__((always_inline)) static inline char *
put_digits(char *at, uint64_t value, bool leading)
{
	uint64_t digits = spread_digits(value);
	int zeros = leading ? __builtin_ctzll(digits | 1ULL << 56) / 8 : 0;

	digits = (digits | 0x3030303030303030) >> 8 * zeros;
	memcpy(at, &digits, 8);
	return at + 8 - zeros;
}

char *
num_put(char *at, int64_t value)
{
	uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
	uint64_t high = size / EIGHT_DIGITS;

	if (value < 0)
		*at++ = '-';
	if (size < 10) {
		*at = (char)('0' + size);
		return at + 1;
	}
	if (!high)
		return put_digits(at, size, true);
	return put_digits(num_put(at, (int64_t)high), size % EIGHT_DIGITS, false);
}

bool
num_int(struct str text, int64_t *value)
{
	bool negative = str_starts(text, "-");
	size_t first = negative || str_starts(text, "+");
	uint64_t size = 0;

	for (size_t i = first; i < text.len; i++) {
		if ((unsigned)(text.ptr[i] - '0') > 9 || size > INT64_MAX / 10)
			return false;
		size = size * 10 + (uint64_t)(text.ptr[i] - '0');
	}
	if (first == text.len || size > (uint64_t)INT64_MAX + negative)
		return false;
	*value = (int64_t)(negative ? -size : size);
	return true;
}
