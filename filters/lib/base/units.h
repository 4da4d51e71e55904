/* Decimals, times and sizes as people and profilers write them, read without a double. */
#ifndef UNITS_H
#define UNITS_H

#include "cli.h"
#include "str.h"

/* Takes the digits that `text` starts with, which may be none. */
static inline struct str
units_take_digits(struct str *text)
{
	struct str digits = {text->ptr, 0};

	while (digits.len < text->len && (unsigned)(text->ptr[digits.len] - '0') < 10)
		digits.len++;
	*text = str_after(*text, digits.len);
	return digits;
}

/* Takes this byte, if `text` starts with it. */
static inline bool
units_take(struct str *text, char byte)
{
	bool found = text->len && text->ptr[0] == byte;

	*text = str_after(*text, found);
	return found;
}

/*
 * A decimal, perhaps with an exponent, times 10^shift, rounded half away from zero: shift 3 turns
 * microseconds into nanoseconds. False for other text, or a value past int64.
 */
bool units_decimal(struct str text, int shift, int64_t *value);
/* A decimal with the unit ns (the default), us, ms or s, in nanoseconds. */
bool units_time(struct str text, int64_t *ns);

cli_parser units_duration; /* int64_t nanoseconds, 0 or more */
cli_parser units_positive; /* int64_t, 1 or more */
cli_parser units_size;     /* size_t bytes, from a number with K, M or G */

#define DEFAULT_MEMORY ((size_t)32 << 20)
/* For the filters that promise to stay under 8 MiB. */
#define SMALL_MEMORY ((size_t)3 << 20)
#define MEMORY_OPTION(target)                                                                      \
	{                                                                                          \
		'S', "buffer-size=size", units_size, target,                                       \
			"memory to use before writing to $TMPDIR"                                  \
	}

#endif
