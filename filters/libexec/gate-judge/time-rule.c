#include "time-rule.h"

#include <math.h>
#include <stddef.h>

/* Noise excuses no more than this share of the baseline, or a wild run would pass anything. */
#define MOST_NOISE 0.5
/* A few wild samples, however wild, raise a mean by fewer standard errors than this. */
#define FEW_WILD_STEPS 2.5
#define FEW_WILD_RUNS 3.0
/* The fast launches of fewer samples than this say nothing of their own noise. */
#define FEWEST_FOR_LAUNCHES 3
#define MOST_SAMPLES_NEEDED 1e6

/*
 * How many of its errors a statistic must rise by. Like Student's t, it is more when the error
 * comes from few samples. The figures were chosen with the trials of tests/lib/gate_trials.py, so
 * that 30 unchanged kernels all pass 99 times in 100.
 */
struct caution {
	double with_many, for_few;
};

static const struct caution of_medians = {1.5, 20}, of_launches = {1.2, 8}, of_means = {3.3, 12};
/* The total and the steps' length are two rows, not 30, so chance fails them less often. */
static const struct caution of_whole_means = {2.4, 8};

static double
errors_allowed(const struct time_rule *rule, struct caution caution, double samples)
{
	return rule->noise_scale * (caution.with_many + caution.for_few / fmax(samples - 2, 1));
}

/* The error of a difference, from each side's scatter in one sample. A lone sample has none. */
static double
error_of(const struct timing *base, const struct timing *now, double before, double after)
{
	return hypot((base->samples > 1 ? before : after) / sqrt(base->samples),
	             (now->samples > 1 ? after : before) / sqrt(now->samples));
}

static double
mean_errors_allowed(const struct time_rule *rule, double samples)
{
	return errors_allowed(rule, rule->is_whole ? of_whole_means : of_means, samples);
}

/*
 * A rare stall may double a kernel's mean, and one bad machine the mean of a few runs. But steps
 * that take half as long again in all are slower, however few of them are to blame.
 */
static double
mean_noise(const struct time_rule *rule, const struct timing *base, const struct timing *now)
{
	double error = error_of(base, now, base->stddev, now->stddev);
	double wild = !rule->by_step ? FEW_WILD_RUNS : rule->is_whole ? 0 : FEW_WILD_STEPS;
	double most = fmax(base->mean * MOST_NOISE, wild * error);

	return fmin(mean_errors_allowed(rule, base->samples + now->samples) * error, most);
}

/*
 * Stalls are in every run, so the medians of a few runs differ by chance. If the fast launches are
 * as they were, stalls may be all that changed, and the whole scatter of the runs counts.
 */
static double
median_noise(const struct time_rule *rule, const struct timing *base, const struct timing *now)
{
	double most = base->median * MOST_NOISE;

	if (rule->medians_only)
		return fmin(4 * rule->noise_scale * error_of(base, now, base->spread, now->spread),
		            most);
	double noise = fmin(errors_allowed(rule, of_medians, base->samples + now->samples) *
	                            error_of(base, now, base->margin * sqrt(base->samples),
	                                     now->margin * sqrt(now->samples)),
	                    most);

	if (rule->by_step || now->launch - base->launch > base->launch * rule->threshold_pct / 200)
		return noise;
	return fmax(noise, mean_noise(rule, base, now));
}

static double
least_rise(const struct time_rule *rule, double base)
{
	return fmax(base * rule->threshold_pct / 100, rule->floor);
}

/*
 * Stalls and slow spells leave the fast launches alone. But those may be a kernel's small ones, so
 * their rise counts only if it is large for the row, or the median has risen with it.
 */
static bool
launches_are_slower(const struct time_rule *rule, const struct timing *base,
                    const struct timing *now)
{
	double rise = now->launch - base->launch;
	double noise = errors_allowed(rule, of_launches, base->samples + now->samples) *
	               hypot(base->launch_margin, now->launch_margin);

	return rule->judge_launches && fmin(base->samples, now->samples) >= FEWEST_FOR_LAUNCHES &&
	       rise > fmax(base->launch * rule->threshold_pct / 100, noise) &&
	       fmax(rise * base->count, now->median - base->median) >
	               least_rise(rule, base->median);
}

/* How many samples a side would show this rise to be real, if they scatter as these do. */
static double
samples_needed(const struct time_rule *rule, struct timing base, struct timing now, double rise)
{
	double samples = fmin(base.samples, now.samples), noise = INFINITY;
	double before = rule->medians_only ? base.spread : base.stddev,
	       after = rule->medians_only ? now.spread : now.stddev;
	double scatter = hypot(base.samples > 1 ? before : after, now.samples > 1 ? after : before);

	while (noise >= rise && samples < MOST_SAMPLES_NEEDED) {
		samples += ceil(samples / 20);
		noise = scatter / sqrt(samples) *
		        (rule->medians_only ? 4 * rule->noise_scale
		                            : mean_errors_allowed(rule, 2 * samples));
	}
	return samples;
}

static struct time_finding
found(struct time_finding finding, enum time_verdict verdict, const char *statistic, double before,
      double after)
{
	finding.verdict = verdict;
	finding.statistic = statistic;
	finding.before = before;
	finding.after = after;
	return finding;
}

struct time_finding
time_rule_judge(const struct time_rule *rule, const struct timing *base, const struct timing *now)
{
	double rise = now->median - base->median, least = least_rise(rule, base->median);
	double mean_rise = now->mean - base->mean;
	bool mean_rose = !rule->medians_only && mean_rise > least_rise(rule, base->mean);
	struct time_finding finding = {
		.allowed = fmax(least, median_noise(rule, base, now)),
	};

	if (rise > finding.allowed)
		return found(finding, TIME_SLOWER, NULL, base->median, now->median);
	if (mean_rose && mean_rise > mean_noise(rule, base, now))
		return found(finding, TIME_SLOWER, "mean", base->mean, now->mean);
	if (!rule->medians_only && launches_are_slower(rule, base, now))
		return found(finding, TIME_SLOWER, "fast launch", base->launch, now->launch);
	if (rise > least || mean_rose)
		finding.samples_needed = samples_needed(rule, *base, *now, fmax(rise, mean_rise));
	if (rise > least)
		return found(finding, TIME_NOISY, NULL, base->median, now->median);
	if (mean_rose)
		return found(finding, TIME_NOISY, "mean", base->mean, now->mean);
	return found(finding, -rise > finding.allowed ? TIME_FASTER : TIME_SAME, NULL, base->median,
	             now->median);
}

struct timing
time_rule_scale(struct timing timing, double count)
{
	double factor = count / timing.count;

	timing.count = count;
	timing.median *= factor;
	timing.spread *= factor;
	timing.margin *= factor;
	timing.mean *= factor;
	timing.stddev *= factor;
	return timing;
}
