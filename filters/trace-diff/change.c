#include "change.h"

#include <math.h>

#define MOST_DECIMALS 18

static struct number
difference(struct number base, struct number now)
{
	if (number_compare(base, now) == 0)
		return number_whole(0);
	return number_add(now, base.is_real ? number_real(-base.real) : number_whole(-base.whole));
}

/* 18.72 less 18.69 is 0.03: the digits past the operands' 15th are the doubles' own error. */
void
change_put_delta(struct buf *to, struct number base, struct number now)
{
	struct number delta = difference(base, now);
	double size = fmax(fabs(number_double(base)), fabs(number_double(now)));

	if (delta.is_real && size > 1e-3 && size < 1e14) {
		double scale = pow(10, 14 - floor(log10(size))), digits = round(delta.real * scale);

		delta.real = digits == 0 ? delta.real : digits / scale;
	}
	number_put(to, delta);
}

/*
 * Two decimals, and more where those would round onto a multiple of a half: 0.001 must not pass
 * `== 0`, nor 5.004 `<= 5`.
 */
static void
put_rounded(struct buf *to, long double percent)
{
	int decimals = 2;
	int128 one = 100, scaled = (int128)roundl(percent * 100);

	while (scaled % (one / 2) == 0 && 2 * percent != roundl(2 * percent) &&
	       decimals < MOST_DECIMALS) {
		decimals++;
		one *= 10;
		scaled = (int128)roundl(percent * (long double)one);
	}
	number_put_fixed(to, scaled, decimals);
}

void
change_put_percent(struct buf *to, struct number base, struct number now)
{
	long double delta = number_value(difference(base, now)), size = fabsl(number_value(base));
	long double percent = delta == 0 ? 0 : size == 0 ? delta * INFINITY : 100 * delta / size;

	if (fabsl(percent) < 1e15L)
		put_rounded(to, percent);
	else
		number_put_real(to, (double)percent);
}
