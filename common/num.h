/* Whole numbers to and from text, exactly: nothing here passes through a double. */
#ifndef NUM_H
#define NUM_H

#include <stdint.h>

#include "str.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are loaded little-endian");

#define NUM_ROOM 32

/* Writes `value` at `at`, which has NUM_ROOM bytes, and returns the end. */
char *num_put(char *at, int64_t value);
/* An optional sign and digits; false, with `value` untouched, for other text or past int64. */
bool num_int(struct str text, int64_t *value);

/* One to eight digits, without a branch on how many. Reads eight bytes. */
__attribute__((always_inline)) static inline bool
num_digits(const char *digits, size_t count, uint64_t *value)
{
	uint64_t word;

	memcpy(&word, digits, 8);
	word = (word ^ 0x3030303030303030) << (64 - 8 * count);
	bool valid = !(((word + 0x7676767676767676) | word) & 0x8080808080808080);

	word = word * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ff;
	word = word * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffff;
	*value = word * (10000ULL << 32 | 1) >> 32;
	return valid;
}

/* As num_int, faster, for text that has seven readable bytes after it. */
__attribute__((always_inline)) static inline bool
num_int_padded(struct str text, int64_t *value)
{
	uint64_t top = 0, middle = 0, low = 0;
	const char *end = text.ptr + text.len;
	bool valid;

	if (text.len - 1 < 8)
		valid = num_digits(text.ptr, text.len, &low);
	else if (text.len - 1 < 16)
		valid = num_digits(text.ptr, text.len - 8, &middle) && num_digits(end - 8, 8, &low);
	else
		valid = text.len - 1 < 19 && num_digits(text.ptr, text.len - 16, &top) &&
		        top < 922 && num_digits(end - 16, 8, &middle) &&
		        num_digits(end - 8, 8, &low);
	if (valid)
		*value = (int64_t)((top * 100000000 + middle) * 100000000 + low);
	return valid || num_int(text, value);
}

#endif
