/* A field's value as a number: whole ones stay exact in 128 bits, the others are doubles. */
#ifndef NUMBER_H
#define NUMBER_H

#include "buf.h"

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

struct number {
	bool is_real;
	double real;
	int128 whole;
};

static inline struct number
number_whole(int128 whole)
{
	return (struct number){.whole = whole};
}

static inline struct number
number_real(double real)
{
	return (struct number){.is_real = true, .real = real};
}

static inline long double
number_value(struct number n)
{
	return n.is_real ? n.real : (long double)n.whole;
}

static inline double
number_double(struct number n)
{
	return n.is_real                     ? n.real
	       : n.whole == (int64_t)n.whole ? (double)(int64_t)n.whole
	                                     : (double)n.whole;
}

/* Decimals, exponents and "inf" are numbers; "nan", hexadecimal and padded text are not. */
bool number_parse(struct str text, struct number *n);

/*
 * True for digits in groups of three, as in 1,234 or 1.234.567. A single point counts only before a
 * last 0, as in 90.000: filters write no fraction so, but they do write 9.125.
 */
bool number_is_grouped(struct str text);
#define NUMBER_GROUPED "may have a thousands separator; save plain numbers"

/* 12 for the 12.0 that pandas makes of it, while a double has all its digits; else the same text.
 */
struct str number_without_point(struct str text);

/* As number_parse, faster, for a field of a record. */
static inline bool
number_of_field(struct str field, struct number *n)
{
	int64_t whole;

	if (!num_int_padded(field, &whole))
		return number_parse(field, n);
	*n = number_whole(whole);
	return true;
}

static inline int
number_compare(struct number a, struct number b)
{
	if (!a.is_real && !b.is_real)
		return (a.whole > b.whole) - (a.whole < b.whole);
	return (number_value(a) > number_value(b)) - (number_value(a) < number_value(b));
}

static inline struct number
number_add(struct number a, struct number b)
{
	int128 sum;

	if (a.is_real || b.is_real || __builtin_add_overflow(a.whole, b.whole, &sum))
		return number_real(number_double(a) + number_double(b));
	return number_whole(sum);
}

/* Rounded half away from zero; `divisor` is above 0. */
int128 number_divide(int128 dividend, int128 divisor);
void number_put(struct buf *to, struct number n);
void number_put_whole(struct buf *to, int128 whole);
/* The shortest form that reads back as the same double; nothing for NaN. */
void number_put_real(struct buf *to, double real);
/* `scaled` / 10^decimals, with all those decimals. */
void number_put_fixed(struct buf *to, int128 scaled, int decimals);
/* 100 * part / all to two decimals; nothing if `all` is 0. */
void number_put_percent(struct buf *to, struct number part, struct number all);

#endif
