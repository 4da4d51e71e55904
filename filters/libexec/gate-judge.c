/* gate-judge: give each row of trace-diff's output its verdict, by the rule in trace-gate(1). */
#include <math.h>

#include "gate-internal.h"
#include "spill/disk-list.h"
#include "text/text.h"

/* Noise excuses no more than this share of the baseline, or a wild run would pass anything. */
#define MOST_NOISE 0.5

struct rule {
	double threshold_pct, floor_ns, share_pct, spread;
	bool no_time, no_structure;
};

/* The columns of the baseline, or of the new runs. */
struct side {
	int count, count_min, count_max, total, spread, depths, kind, samples;
};

struct judge {
	struct rule rule;
	const char *baseline;
	struct rec *in;
	struct side base, now;
	struct columns keys;
	int status_col, change_col;
	size_t totals;

	/* Of the current row. */
	int128 delta;
	double allowed_ns; /* below 0 if its time was not judged */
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

static struct side
side_columns(struct rec *in, const char *suffix)
{
	return (struct side){
		.count = side_column(in, "count", suffix),
		.count_min = side_column(in, "count_min", suffix),
		.count_max = side_column(in, "count_max", suffix),
		.total = side_column(in, "total", suffix),
		.spread = side_column(in, "spread_ns", suffix),
		.depths = side_column(in, "depth_range", suffix),
		.kind = side_column(in, "sample_kind", suffix),
		.samples = side_column(in, "samples", suffix),
	};
}

static int128
figure(const struct judge *judge, int col)
{
	return gate_figure(judge->in, col, judge->baseline);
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

static void
check_total(struct judge *judge)
{
	const struct rec *in = judge->in;
	struct str before = rec_get(in, judge->base.kind), after = rec_get(in, judge->now.kind);

	judge->totals++;
	if (!str_is(rec_get(in, judge->status_col), "both") ||
	    !str_is(rec_get(in, judge->keys.count - 1), GATE_TOTAL))
		msg_fail("%s: has lost its row " GATE_TOTAL
		         "; restore the file, or accept a good run",
		         judge->baseline);
	if (!str_eq(before, after))
		msg_fail("%s: is of '%.*s', but this is '%.*s'; give the same options, or accept "
		         "the "
		         "change",
		         judge->baseline, (int)before.len, before.ptr, (int)after.len, after.ptr);
}

/* A side with one sample has no spread of its own, and takes the other's. */
static double
noise(const struct judge *judge)
{
	const struct side *base = &judge->base, *now = &judge->now;
	double n_before = (double)figure(judge, base->samples),
	       n_after = (double)figure(judge, now->samples);

	if (n_before < 1)
		msg_fail("%s: a row has no samples", judge->baseline);
	double before = (double)figure(judge, n_before > 1 ? base->spread : now->spread),
	       after = (double)figure(judge, n_after > 1 ? now->spread : base->spread);

	return judge->rule.spread * sqrt(before * before / n_before + after * after / n_after);
}

static void
judge_time(struct judge *judge)
{
	double base = (double)figure(judge, judge->base.total), delta = (double)judge->delta;
	double least = fmax(base * judge->rule.threshold_pct / 100, judge->rule.floor_ns);

	judge->allowed_ns = floor(fmax(least, fmin(noise(judge), base * MOST_NOISE)));
	if (delta > judge->allowed_ns) {
		give_verdict(judge, STR("slower"), true);
	} else if (delta > least) {
		give_verdict(judge, STR("noisy"), false);
		add_detail(judge, "within the spread of the samples");
	} else if (-delta > judge->allowed_ns) {
		give_verdict(judge, STR("faster"), false);
	}
}

/* A count that never varied must not start to; one that did must keep its median in that range. */
static bool
count_moved(const struct judge *judge)
{
	const struct side *base = &judge->base, *now = &judge->now;
	int128 least = figure(judge, base->count_min), most = figure(judge, base->count_max);

	if (least == most)
		return figure(judge, now->count_min) != least ||
		       figure(judge, now->count_max) != most;
	if (!figure(judge, base->count) && figure(judge, now->count_min) &&
	    figure(judge, now->samples) > 1)
		return true;
	return figure(judge, now->count) < least || figure(judge, now->count) > most;
}

static void
add_counts(struct judge *judge, const struct side *side)
{
	int128 least = figure(judge, side->count_min), most = figure(judge, side->count_max);

	number_put_whole(&judge->details, least);
	if (least < most) {
		buf_add(&judge->details, STR(" to "));
		number_put_whole(&judge->details, most);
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
	judge->allowed_ns = -1;
	judge->delta = figure(judge, judge->now.total) - figure(judge, judge->base.total);
	if (is_total)
		check_total(judge);
	if (!in_both)
		give_verdict(judge, status, !judge->rule.no_structure);
	if (in_both && !judge->rule.no_time)
		judge_time(judge);
	if (in_both && !judge->rule.no_structure && !is_total)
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
	out_str(STR("count_base\tcount\ttotal_base\ttotal\ttotal_delta\ttotal_change\tallowed_ns\t"
	            "detail\tgate_order\tgate_size"));
	out_line();
}

/* The last two fields are to sort by: failures first, and then the size of the change. */
static void
put_row(struct judge *judge)
{
	const struct rec *in = judge->in;
	bool moved = judge->verdicts.len > 0;

	out_str(judge->fails ? STR("fail") : STR("pass"));
	out_field(moved ? buf_str(&judge->verdicts) : STR("same"));
	out_field(columns_key(&judge->keys, in));
	out_field(rec_get(in, judge->base.count));
	out_field(rec_get(in, judge->now.count));
	out_field(rec_get(in, judge->base.total));
	out_field(rec_get(in, judge->now.total));
	gate_put_figure(judge->delta);
	out_field(rec_get(in, judge->change_col));
	out_str(STR("\t"));
	if (judge->allowed_ns >= 0)
		buf_printf(&out_buf, "%.0f", judge->allowed_ns);
	out_field(buf_str(&judge->details));
	out_int_field(judge->fails ? 0 : moved ? 1 : 2);
	gate_put_figure(moved ? MAX(judge->delta, -judge->delta) : 0);
	out_line();
}

/* The floor of every row depends on the total, which comes after most of them. */
static struct disk_list *
hold_rows(struct judge *judge)
{
	struct disk_list *rows = disk_list_new(SMALL_MEMORY);
	struct rule *rule = &judge->rule;
	struct rec *in = judge->in;
	int128 total;

	while (rec_next(in)) {
		if (rec_get(in, judge->base.kind).len &&
		    gate_parse(rec_get(in, judge->base.total), &total))
			rule->floor_ns =
				fmax(rule->floor_ns, (double)total * rule->share_pct / 100);
		disk_list_add_line(rows, in->line);
	}
	return rows;
}

int
main(int argc, char **argv)
{
	struct judge judge = {.baseline = "-"};
	struct rule *rule = &judge.rule;
	const struct cli_option options[] = {
		{0, "baseline=name", cli_text, &judge.baseline, "the baseline's name in messages"},
		{0, "threshold=percent", parse_decimal, &rule->threshold_pct, "of a row's time"},
		{0, "floor=time", parse_floor, &rule->floor_ns, "the largest change to ignore"},
		{0, "share=percent", parse_decimal, &rule->share_pct, "a floor, of the total"},
		{0, "spread=factor", parse_decimal, &rule->spread, "how far noise may reach"},
		{0, "no-time", cli_flag, &rule->no_time, "do not judge times"},
		{0, "no-structure", cli_flag, &rule->no_structure,
	         "do not judge counts and depths"},
		{0},
	};
	struct rec *in = judge.in = gate_open(argc, argv, options);

	judge.base = side_columns(in, "_base");
	judge.now = side_columns(in, "");
	judge.keys = gate_keys(in, 0, judge.now.count);
	judge.status_col = rec_need(in, "status");
	judge.change_col = rec_need(in, "total_change");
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
