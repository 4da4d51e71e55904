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
static inline bool
num_digits(const char *digits, size_t count, uint64_t *value)
{
	uint64_t word;

	memcpy(&word, digits, 8);
	word = (word ^ 0x3030303030303030) << (64 - 8 * count);
	bool valid = !(((word + 0x7676767676767676) | word) & 0x8080808080808080);

	word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
	word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
	*value = (word * 10000 + (word >> 32)) & 0xffffffff;
	return valid;
}

/* As num_int, faster, for text that has seven readable bytes after it. */
static inline bool
num_int_padded(struct str text, int64_t *value)
{
	uint64_t sum, part;
	size_t done = (text.len - 1) % 8 + 1;

	if (text.len - 1 >= 19 || !num_digits(text.ptr, done, &sum))
		return num_int(text, value);
	for (; done < text.len; done += 8) {
		if (!num_digits(text.ptr + done, 8, &part))
			return false;
		sum = sum * 100000000 + part;
	}
	*value = (int64_t)sum;
	return sum <= INT64_MAX;
}

#endif
