#include "base/figures.h"

#include "mem.h"

static long double
mean_difference(const struct summary *a, const struct summary *b)
{
	if (a->total.is_real || b->total.is_real)
		return number_value(a->total) / a->count - number_value(b->total) / b->count;
	/* Whole parts first: times can be too large for the difference to survive rounding. */
	int128 x = a->total.whole / a->count, y = b->total.whole / b->count;
	long double x_rest = (long double)(a->total.whole % a->count) / a->count;
	long double y_rest = (long double)(b->total.whole % b->count) / b->count;

	return (long double)x - (long double)y + (x_rest - y_rest);
}

static struct summary
join(struct summary a, struct summary b)
{
	if (!a.count || !b.count)
		return a.count ? a : b;
	long double apart = mean_difference(&a, &b);

	return (struct summary){
		.count = a.count + b.count,
		.total = number_add(a.total, b.total),
		.min = number_compare(a.min, b.min) <= 0 ? a.min : b.min,
		.max = number_compare(a.max, b.max) >= 0 ? a.max : b.max,
		.squares = a.squares + b.squares +
	                   apart * apart * a.count / (a.count + b.count) * b.count,
	};
}

void
figures_add_summary(struct figures *figures, struct summary summary)
{
	if (!figures->rest)
		figures->rest = mem_alloc(sizeof *figures->rest);
	*figures->rest = join(*figures->rest, summary);
}

struct summary
figures_summary(const struct figures *figures)
{
	struct summary whole = {
		.count = figures->count,
		.total = number_whole((int128)figures->origin * figures->count +
	                              figures->deviations),
		.min = number_whole(figures->least),
		.max = number_whole(figures->most),
	};

	if (whole.count) {
		/* The mean's whole part comes off exactly, and only its fraction in floating point.
		 */
		int128 mean = figures->deviations / whole.count,
		       rest = figures->deviations % whole.count;

		whole.squares = (long double)((int128)figures->squares -
		                              mean * (figures->deviations + rest)) -
		                (long double)(rest * rest) / whole.count;
	}
	return figures->rest ? join(whole, *figures->rest) : whole;
}

double
summary_stddev(const struct summary *summary)
{
	if (summary->count < 2 || summary->squares <= 0)
		return 0;
	return __builtin_sqrt((double)(summary->squares / (summary->count - 1)));
}

void
figures_put_mergeable(struct buf *to, const struct figures *figures)
{
	struct summary all = figures_summary(figures);
	const struct number fields[] = {all.total,
	                                number_whole(number_divide(all.total.whole, all.count)),
	                                all.min, all.max, number_real(summary_stddev(&all))};

	for (size_t i = 0; i < LENGTH(fields); i++) {
		buf_add_char(to, '\t');
		number_put(to, fields[i]);
	}
}
