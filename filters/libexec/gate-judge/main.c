/* gate-judge: give each row of trace-diff's output its verdict, by the rule in trace-gate(1). */
#include "../gate-internal.h"
#include "spill/disk-list.h"
#include "text/text.h"
#include "time-rule.h"

#define DEFAULT_FLOOR_NS 10000
#define DEFAULT_SPREAD 4

/* The columns of the baseline, or of the new runs. A statistic that they lack is -1. */
struct side {
	int count, count_min, count_max, depths, kind, samples;
	int statistics[GATE_STATISTICS];
};

struct judge {
	double threshold_pct, floor, share_pct, spread;
	bool no_time, no_structure, by_step, is_time;
	const char *baseline;
	struct rec *in;
	struct side base, now;
	struct columns keys;
	int status_col, change_col;
	size_t totals;

	/* Of the current row. */
	double allowed; /* below 0 if its time was not judged */
	struct buf verdicts, details;
	bool fails;
};

static const char *
parse_decimal(const char *text, void *target)
{
	char *end;

	*(double *)target = strtod(text, &end);
	return end == text || *end ? "a number" : NULL;
}

/* Unlike units_duration, this keeps fractions of a nanosecond and takes any size. */
static const char *
parse_floor(const char *text, void *target)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	char *unit;
	double value = strtod(text, &unit), scale = 1;

	for (size_t i = 0; i < LENGTH(units); i++) {
		if (unit != text && (!*unit || strcmp(unit, units[i]) == 0)) {
			*(double *)target = value * scale;
			return NULL;
		}
		scale *= 1000;
	}
	return "a time";
}

static int
side_column(struct rec *in, const char *name, const char *suffix)
{
	struct buf full = {0};

	buf_printf(&full, "%s%s", name, suffix);
	int col = rec_need(in, buf_cstr(&full));

	buf_free(&full);
	return col;
}

static bool
has_medians_only(const struct judge *judge)
{
	return rec_find(judge->in, gate_column(GATE_MEAN, judge->is_time)) < 0;
}

static struct side
side_columns(const struct judge *judge, const char *suffix)
{
	struct rec *in = judge->in;
	struct side side = {
		.count = side_column(in, "count", suffix),
		.count_min = side_column(in, "count_min", suffix),
		.count_max = side_column(in, "count_max", suffix),
		.depths = side_column(in, "depth_range", suffix),
		.kind = side_column(in, "sample_kind", suffix),
		.samples = side_column(in, "samples", suffix),
	};

	for (enum gate_statistic which = 0; which < GATE_STATISTICS; which++)
		side.statistics[which] =
			which >= GATE_MARGIN && has_medians_only(judge)
				? -1
				: side_column(in, gate_column(which, judge->is_time), suffix);
	return side;
}

static long double
figure(const struct judge *judge, int col)
{
	return col < 0 ? 0 : gate_figure(judge->in, col, judge->baseline);
}

static struct timing
timing_of(const struct judge *judge, const struct side *side)
{
	struct timing timing = {
		.samples = (double)figure(judge, side->samples),
		.count = (double)figure(judge, side->count),
		.median = (double)figure(judge, side->statistics[GATE_MEDIAN]),
		.spread = (double)figure(judge, side->statistics[GATE_SPREAD]),
		.margin = (double)figure(judge, side->statistics[GATE_MARGIN]),
		.mean = (double)figure(judge, side->statistics[GATE_MEAN]),
		.stddev = (double)figure(judge, side->statistics[GATE_STDDEV]),
		.launch = (double)figure(judge, side->statistics[GATE_LAUNCH]),
		.launch_margin = (double)figure(judge, side->statistics[GATE_LAUNCH_MARGIN]),
	};

	if (timing.samples < 1)
		msg_fail("%s: a row has no samples", judge->baseline);
	return timing;
}

static bool
is_named(const struct judge *judge, const char *name)
{
	return str_is(rec_get(judge->in, judge->keys.count - 1), name);
}

static void
give_verdict(struct judge *judge, struct str verdict, bool fails)
{
	buf_add(&judge->verdicts, judge->verdicts.len ? STR(",") : STR(""));
	buf_add(&judge->verdicts, verdict);
	judge->fails |= fails;
}

/* Starts a remark on the row, for the caller to finish. */
static struct buf *
add_detail(struct judge *judge, const char *start)
{
	buf_printf(&judge->details, "%s%s", judge->details.len ? "; " : "", start);
	return &judge->details;
}

static struct str
first_word(struct str text)
{
	struct str word;

	str_split(&text, ' ', &word);
	return word;
}

/* The script has compared the options. The first word, such as "work", depends on the traces. */
static void
check_total(struct judge *judge)
{
	const struct rec *in = judge->in;
	struct str before = rec_get(in, judge->base.kind), after = rec_get(in, judge->now.kind);

	judge->totals++;
	if (!str_is(rec_get(in, judge->status_col), "both") || !is_named(judge, GATE_TOTAL))
		msg_fail("%s: has lost its row " GATE_TOTAL
		         "; restore the file, or accept a good run",
		         judge->baseline);
	if (!str_eq(first_word(before), first_word(after)))
		msg_fail("%s: is of '%.*s', but this is '%.*s'; only one side has work on a device",
		         judge->baseline, STR_SHOWN(before), STR_SHOWN(after));
}

/* A count that never varied must not start to; one that did must keep its median in that range. */
static bool
count_moved(const struct judge *judge)
{
	const struct side *base = &judge->base, *now = &judge->now;
	long double least = figure(judge, base->count_min), most = figure(judge, base->count_max);

	if (least == most)
		return figure(judge, now->count_min) != least ||
		       figure(judge, now->count_max) != most;
	if (figure(judge, base->count) == 0 && figure(judge, now->count_min) > 0 &&
	    figure(judge, now->samples) > 1)
		return true;
	return figure(judge, now->count) < least || figure(judge, now->count) > most;
}

/* As in "mean 1.00 ms -> 1.50 ms (+50.00%)". */
static void
add_rise(struct judge *judge, const char *statistic, double before, double after)
{
	struct buf *detail = add_detail(judge, statistic);

	buf_add_char(detail, ' ');
	gate_show_figure(detail, before, judge->is_time);
	buf_add(detail, STR(" -> "));
	gate_show_figure(detail, after, judge->is_time);
	if (before > 0)
		buf_printf(detail, " (%+.2f%%)", 100 * (after - before) / before);
}

static void
report_time(struct judge *judge, const struct time_finding *finding)
{
	static const char *const verdicts[] = {
		[TIME_FASTER] = "faster", [TIME_NOISY] = "noisy", [TIME_SLOWER] = "slower"};

	if (finding->verdict != TIME_SAME)
		give_verdict(judge, str_from(verdicts[finding->verdict]),
		             finding->verdict == TIME_SLOWER);
	if (finding->statistic)
		add_rise(judge, finding->statistic, finding->before, finding->after);
	if (finding->verdict == TIME_NOISY)
		buf_printf(add_detail(judge, "the samples cannot decide; "),
		           "about %.0f %s a side would", finding->samples_needed,
		           judge->by_step ? "steps" : "runs");
}

static void
judge_time(struct judge *judge, bool is_total)
{
	struct timing base = timing_of(judge, &judge->base), now = timing_of(judge, &judge->now);
	bool other_count = count_moved(judge);
	const struct time_rule rule = {
		.threshold_pct = judge->threshold_pct,
		.floor = judge->floor,
		.noise_scale = judge->spread / DEFAULT_SPREAD,
		.medians_only = has_medians_only(judge),
		.by_step = judge->by_step,
		.is_whole = is_total || is_named(judge, GATE_STEP),
		.judge_launches = !is_total && (judge->no_structure || !other_count),
	};
	struct time_finding finding = time_rule_judge(&rule, &base, &now);

	judge->allowed = judge->is_time ? floor(finding.allowed) : finding.allowed;
	/* Fewer launches would hide slower ones, and nothing else would fail the row. */
	if (finding.verdict != TIME_SLOWER && rule.judge_launches && other_count && now.count > 0 &&
	    now.count < base.count) {
		struct timing as_many = time_rule_scale(now, base.count);
		struct time_finding each = time_rule_judge(&rule, &base, &as_many);

		if (each.verdict >= TIME_NOISY) {
			finding = each;
			finding.statistic = "each launch";
			finding.before = base.median / base.count;
			finding.after = now.median / now.count;
		}
	}
	report_time(judge, &finding);
}

static void
add_counts(struct judge *judge, const struct side *side)
{
	long double least = figure(judge, side->count_min), most = figure(judge, side->count_max);

	gate_add_figure(&judge->details, least, true);
	if (least < most) {
		buf_add(&judge->details, STR(" to "));
		gate_add_figure(&judge->details, most, true);
	}
}

static void
judge_structure(struct judge *judge)
{
	struct str before = gate_without_point(rec_get(judge->in, judge->base.depths)),
		   after = rec_get(judge->in, judge->now.depths);

	if (count_moved(judge)) {
		give_verdict(judge, STR("count"), true);
		add_detail(judge, "count ");
		add_counts(judge, &judge->base);
		buf_add(&judge->details, STR(" -> "));
		add_counts(judge, &judge->now);
	}
	if (!str_eq(before, after)) {
		give_verdict(judge, STR("depth"), true);
		buf_printf(add_detail(judge, "depth "), "%.*s -> %.*s", (int)before.len, before.ptr,
		           (int)after.len, after.ptr);
	}
}

static bool
has_unended(const struct judge *judge, const struct side *side)
{
	return text_find(rec_get(judge->in, side->depths), STR(GATE_UNENDED));
}

static void
judge_row(struct judge *judge)
{
	const struct rec *in = judge->in;
	struct str status = rec_get(in, judge->status_col);
	bool in_both = str_is(status, "both"),
	     is_total = rec_get(in, judge->base.kind).len || rec_get(in, judge->now.kind).len;

	judge->verdicts.len = judge->details.len = 0;
	judge->fails = false;
	judge->allowed = -1;
	if (is_total)
		check_total(judge);
	if (!in_both)
		give_verdict(judge, status, !judge->no_structure);
	if (in_both && !judge->no_time)
		judge_time(judge, is_total);
	if (in_both && !judge->no_structure && !is_total && !is_named(judge, GATE_STEP))
		judge_structure(judge);
	/* A slice that hangs has no time, and would pass as faster. */
	if (has_unended(judge, &judge->now) && !has_unended(judge, &judge->base))
		give_verdict(judge, STR("unended"), true);
}

static void
put_header(const struct judge *judge)
{
	out_str(STR("result\tverdict\t"));
	columns_put_names(&judge->keys, judge->in);
	out_str(STR("count_base\tcount\t"));
	out_str(judge->is_time ? STR("total_base\ttotal\ttotal_delta\ttotal_change\tallowed_ns")
	                       : STR("value_base\tvalue\tvalue_delta\tvalue_change\tallowed"));
	out_str(STR("\tdetail\tgate_order\tgate_size"));
	out_line();
}

/* The last two fields are to sort by: failures first, and then the size of the change. */
static void
put_row(struct judge *judge)
{
	const struct rec *in = judge->in;
	const int *base = judge->base.statistics, *now = judge->now.statistics;
	long double delta = figure(judge, now[GATE_MEDIAN]) - figure(judge, base[GATE_MEDIAN]);
	long double mean_rise = figure(judge, now[GATE_MEAN]) - figure(judge, base[GATE_MEAN]);
	bool moved = judge->verdicts.len > 0;

	out_str(judge->fails ? STR("fail") : STR("pass"));
	out_field(moved ? buf_str(&judge->verdicts) : STR("same"));
	out_field(columns_key(&judge->keys, in));
	out_field(rec_get(in, judge->base.count));
	out_field(rec_get(in, judge->now.count));
	out_field(rec_get(in, base[GATE_MEDIAN]));
	out_field(rec_get(in, now[GATE_MEDIAN]));
	gate_put_figure(delta, judge->is_time);
	out_field(rec_get(in, judge->change_col));
	out_str(STR("\t"));
	if (judge->allowed >= 0)
		gate_add_figure(&out_buf, judge->allowed, judge->is_time);
	out_field(buf_str(&judge->details));
	out_int_field(judge->fails ? 0 : moved ? 1 : 2);
	gate_put_figure(moved ? fmaxl(fabsl(delta), mean_rise) : 0, judge->is_time);
	out_line();
}

/* The floor of every row depends on the total, which comes after most of them. */
static struct disk_list *
hold_rows(struct judge *judge)
{
	struct disk_list *rows = disk_list_new(SMALL_MEMORY);
	struct rec *in = judge->in;

	while (rec_next(in)) {
		if (rec_get(in, judge->base.kind).len) {
			double total = (double)figure(judge, judge->base.statistics[GATE_MEDIAN]);

			judge->floor = fmax(judge->floor, total * judge->share_pct / 100);
		}
		/* An older baseline does not know how long its steps were. */
		if (!has_medians_only(judge) || !is_named(judge, GATE_STEP))
			disk_list_add_line(rows, in->line);
	}
	return rows;
}

static void
find_columns(struct judge *judge)
{
	struct rec *in = judge->in;

	judge->is_time = rec_find(in, gate_column(GATE_SPREAD, false)) < 0;
	judge->base = side_columns(judge, "_base");
	judge->now = side_columns(judge, "");
	judge->keys = gate_keys(in, 0, judge->now.count);
	judge->status_col = rec_need(in, "status");
	judge->change_col = side_column(in, gate_column(GATE_MEDIAN, judge->is_time), "_change");
}

int
main(int argc, char **argv)
{
	struct judge judge = {
		.baseline = "-", .threshold_pct = 5, .floor = -1, .spread = DEFAULT_SPREAD};
	const struct cli_option options[] = {
		{0, "baseline=name", cli_text, &judge.baseline, "the baseline's name in messages"},
		{0, "steps", cli_flag, &judge.by_step, "the samples are steps, not runs"},
		{0, "threshold=percent", parse_decimal, &judge.threshold_pct, "of a row's time"},
		{0, "floor=time", parse_floor, &judge.floor, "the largest change to ignore"},
		{0, "share=percent", parse_decimal, &judge.share_pct, "a floor, of the total"},
		{0, "spread=factor", parse_decimal, &judge.spread, "how far noise may reach"},
		{0, "no-time", cli_flag, &judge.no_time, "do not judge times"},
		{0, "no-structure", cli_flag, &judge.no_structure,
	         "do not judge counts and depths"},
		{0},
	};
	struct rec *in = judge.in = gate_open(argc, argv, options);

	find_columns(&judge);
	if (judge.floor < 0)
		judge.floor = judge.is_time ? DEFAULT_FLOOR_NS : 0;
	struct disk_list *rows = hold_rows(&judge);

	put_header(&judge);
	for (struct str line; disk_list_next(rows, &line);) {
		rec_replay(in, line.ptr);
		judge_row(&judge);
		put_row(&judge);
	}
	if (judge.totals != 1)
		msg_fail("%s: needs one row " GATE_TOTAL ", and has %zu", judge.baseline,
		         judge.totals);
	disk_list_free(rows);
	columns_free(&judge.keys);
	buf_free(&judge.verdicts);
	buf_free(&judge.details);
	return rec_close(in);
}
