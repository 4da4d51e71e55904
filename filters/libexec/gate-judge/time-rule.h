/* Whether a row got slower: the statistics of trace-gate(1), apart from any input or output. */
#ifndef TIME_RULE_H
#define TIME_RULE_H

#include <stdbool.h>

/* One side's figures for a row. An older baseline has only those before `margin`. */
struct timing {
	double samples, count;
	double median, spread;
	double margin, mean, stddev, launch, launch_margin;
};

struct time_rule {
	double threshold_pct, floor;
	double noise_scale; /* 1 by default */
	bool medians_only, by_step;

	/* Of the row. */
	bool is_whole; /* the total, or the steps' length */
	bool judge_launches;
};

enum time_verdict { TIME_SAME, TIME_FASTER, TIME_NOISY, TIME_SLOWER };

struct time_finding {
	enum time_verdict verdict;
	const char *statistic; /* the one that rose, or NULL for the median */
	double before, after;  /* its values */
	double allowed;        /* the largest rise of the median that would pass */
	double samples_needed; /* on each side, to decide a noisy row */
};

struct time_finding time_rule_judge(const struct time_rule *rule, const struct timing *base,
                                    const struct timing *now);
/* The figures that a side would have with `count` launches in a sample. */
struct timing time_rule_scale(struct timing timing, double count);

#endif
