/* The running count, sum, extremes and spread of a series of numbers. A zeroed one is empty. */
#ifndef FIGURES_H
#define FIGURES_H

#include "base/number.h"

struct figures {
	/* Whole numbers, as deviations from the first, so that the squares stay exact. */
	int64_t count, origin, least, most;
	int128 deviations;
	uint128 squares;
	/* Other numbers, and merged summaries. */
	struct summary *rest;
};

struct summary {
	int64_t count;
	struct number total, min, max;
	long double squares; /* of deviations from the mean */
};

void figures_add_summary(struct figures *figures, struct summary summary);
struct summary figures_summary(const struct figures *figures);
/* Of whole numbers: total, mean, min, max and stddev, each after a tab, for trace-stat --merge. */
void figures_put_mergeable(struct buf *to, const struct figures *figures);
double summary_stddev(const struct summary *summary);

static inline void
figures_add_whole(struct figures *figures, int64_t value)
{
	/* Squares below 2^80 leave room for 2^48 of them. */
	const int64_t reach = (int64_t)1 << 40;
	int64_t deviation;

	if (!figures->count)
		figures->origin = figures->least = figures->most = value;
	if (__builtin_sub_overflow(value, figures->origin, &deviation) || deviation > reach ||
	    deviation < -reach) {
		const struct number number = number_whole(value);

		figures_add_summary(figures, (struct summary){1, number, number, number, 0});
		return;
	}
	figures->count++;
	figures->deviations += deviation;
	figures->squares += (uint128)((int128)deviation * deviation);
	figures->least = value < figures->least ? value : figures->least;
	figures->most = value > figures->most ? value : figures->most;
}

static inline void
figures_add(struct figures *figures, struct number number)
{
	if (number.is_real || (int64_t)number.whole != number.whole)
		figures_add_summary(figures, (struct summary){1, number, number, number, 0});
	else
		figures_add_whole(figures, (int64_t)number.whole);
}

#endif
