/* gate-baseline: turn samples into a row for each key, then the steps' length, and the total. */
#include "base/table.h"
#include "gate-internal.h"

/* A kernel matters if it takes this share of the time. */
#define MATTERS 0.01
/* The margin of the fast launches takes in this many samples above the fastest. */
#define LAUNCH_RANKS 4

/* What a key, or all keys, came to in one sample. */
struct tally {
	long double total;
	double quartiles; /* the total, if each launch took its kernel's lower quartile */
	int64_t count;
	size_t sample;
};

struct row {
	struct tally *tallies; /* only of the samples that have the key */
	size_t count, cap;
	struct gate_list depths;
	struct table kernels; /* the time of each kernel that has this key */
	bool unended;
};

struct baseline {
	struct columns keys;
	struct table rows;    /* by key, in the order of the input */
	struct table samples; /* by name, the tally of all keys */
	struct row steps;
	struct buf kind, key, first_run;
	bool plain, several_runs;
	int sample_col, kind_col, depth_col, kernel_col, count_col, total_col, quartile_col;
};

/*
 * A spreadsheet would take some first characters for quoting or for a formula, and a reader would
 * take some names for the gate's own rows.
 */
static struct str
guarded_key(struct baseline *baseline, const struct rec *in)
{
	struct buf *key = &baseline->key;

	key->len = 0;
	for (int i = 0; i < baseline->keys.count; i++) {
		struct str field = rec_get(in, baseline->keys.cols[i]);
		bool reserved = str_is(field, GATE_STEP) || str_is(field, GATE_TOTAL);

		buf_add(key, i ? STR("\t") : STR(""));
		if (reserved || (field.len && field.ptr[0] && strchr("\"+=@", field.ptr[0]))) {
			buf_printf(key, "\\u%04x", (unsigned)field.ptr[0]);
			field = str_after(field, 1);
		}
		buf_add(key, field);
	}
	return buf_str(key);
}

static void
note_depth(struct row *row, const struct rec *in, int depth_col)
{
	struct gate_list *depths = &row->depths;
	int64_t depth;

	if (str_is(rec_get(in, depth_col), GATE_UNENDED))
		row->unended = true;
	else if (rec_int(in, depth_col, &depth) &&
	         (!depths->count || depths->figures[depths->count - 1] != depth))
		gate_list_add(depths, depth);
}

static void
add_tally(struct row *row, struct tally tally)
{
	MEM_ROOM(row->tallies, row->count, row->cap);
	row->tallies[row->count++] = tally;
}

/* The tally of all keys in the current record's sample. */
static struct tally *
sample_of(struct baseline *baseline, const struct rec *in)
{
	struct str kind = rec_get(in, baseline->kind_col);
	bool fresh;
	struct tally *all =
		table_get(&baseline->samples, rec_get(in, baseline->sample_col), &fresh);

	if (!baseline->kind.len)
		buf_add(&baseline->kind, kind);
	if (!str_eq(kind, buf_str(&baseline->kind)))
		msg_fail("some of the traces have work on a device, and some have none");
	if (!fresh)
		return all;
	struct str name = rec_get(in, baseline->sample_col), run;

	all->sample = baseline->samples.count - 1;
	str_split(&name, ':', &run);
	if (!all->sample)
		buf_add(&baseline->first_run, run);
	baseline->several_runs |= !str_eq(run, buf_str(&baseline->first_run));
	return all;
}

static void
add_record(struct baseline *baseline, const struct rec *in)
{
	struct tally *all = sample_of(baseline, in);
	struct tally tally = {.total = gate_figure(in, baseline->total_col, in->name),
	                      .sample = all->sample};
	struct str kernel = rec_get(in, baseline->kernel_col);

	if (!rec_int(in, baseline->count_col, &tally.count) || tally.count < 0)
		rec_fail(in, "count is not a number of records");
	tally.quartiles = (double)(gate_figure(in, baseline->quartile_col, in->name) * tally.count);
	if (str_is(rec_get(in, baseline->depth_col), GATE_WHOLE_STEP)) {
		if (tally.count)
			add_tally(&baseline->steps, tally);
		return;
	}
	struct row *row = table_get(&baseline->rows, guarded_key(baseline, in), NULL);

	if (__builtin_add_overflow(all->count, tally.count, &all->count))
		rec_fail(in, "count is not a number of records");
	all->total += tally.total;
	all->quartiles += tally.quartiles;
	add_tally(row, tally);
	note_depth(row, in, baseline->depth_col);
	row->kernels.value_size = sizeof(double);
	if (kernel.len)
		*(double *)table_get(&row->kernels, kernel, NULL) += (double)tally.total;
}

static double
time_of_kernels(const struct row *row)
{
	double time = 0;

	for (size_t i = 0; i < row->kernels.count; i++)
		time += *(const double *)row->kernels.values[i];
	return time;
}

/* A kernel that is at most half of its row can get slower by twice the threshold, and pass. */
static void
warn_of_folds(const struct baseline *baseline)
{
	double all = 0, hidden_time = 0;
	size_t kernels = 0, rows = 0, hidden = 0;

	for (size_t i = 0; i < baseline->rows.count; i++)
		all += time_of_kernels(baseline->rows.values[i]);
	for (size_t i = 0; i < baseline->rows.count && all > 0; i++) {
		const struct row *row = baseline->rows.values[i];
		double row_time = time_of_kernels(row);

		kernels += row->kernels.count;
		rows += row->kernels.count > 0;
		for (size_t k = 0; k < row->kernels.count; k++) {
			double time = *(const double *)row->kernels.values[k];

			if (time < all * MATTERS || time > row_time / 2)
				continue;
			hidden++;
			hidden_time += time;
		}
	}
	if (hidden)
		msg_note("the key folds %zu kernels into %zu row%s, where a slowdown can hide in "
		         "%zu "
		         "that make%s %.0f%% of the total; end the key with name=stable(name)",
		         kernels, rows, rows > 1 ? "s" : "", hidden, hidden > 1 ? "" : "s",
		         100 * hidden_time / all);
}

static int
compare_samples(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return (a->sample > b->sample) - (a->sample < b->sample);
}

/* A row's figures in each sample that has it, each list in rising order. */
struct series {
	struct gate_list counts, times, launches;
};

/* A sample has a tally for each depth and each kernel of a key. */
static struct series
series_of(const struct row *row)
{
	struct series series = {0};

	qsort(row->tallies, row->count, sizeof *row->tallies, compare_samples);
	for (size_t i = 0; i < row->count;) {
		struct tally sum = {.sample = row->tallies[i].sample};

		for (; i < row->count && row->tallies[i].sample == sum.sample; i++) {
			sum.count += row->tallies[i].count;
			sum.total += row->tallies[i].total;
			sum.quartiles += row->tallies[i].quartiles;
		}
		gate_list_add(&series.counts, sum.count);
		gate_list_add(&series.times, sum.total);
		gate_list_add(&series.launches, sum.quartiles / (double)MAX(sum.count, 1));
	}
	gate_list_sort(&series.counts);
	gate_list_sort(&series.times);
	gate_list_sort(&series.launches);
	return series;
}

/* The count at this place in order, from 0, where the samples without the key count 0. */
static long double
count_at(const struct gate_list *counts, size_t samples, size_t place)
{
	size_t lacking = samples - counts->count;

	return place < lacking || !counts->count ? 0 : counts->figures[place - lacking];
}

static long double
median(const struct gate_list *sorted)
{
	return (sorted->figures[(sorted->count - 1) / 2] + sorted->figures[sorted->count / 2]) / 2;
}

static long double
median_distance(const struct gate_list *list, long double from)
{
	struct gate_list distances = {0};

	for (size_t i = 0; i < list->count; i++)
		gate_list_add(&distances, fabsl(list->figures[i] - from));
	gate_list_sort(&distances);
	long double distance = median(&distances);

	mem_free(distances.figures);
	return distance;
}

/*
 * How far a quantile may be from its estimate: the distance to the samples that lie two standard
 * errors away in rank. Unlike a spread, this sees that a median between two speeds may be either.
 * It reaches `least` ranks up, but of three or more the slowest sample never counts.
 */
static long double
margin(const struct gate_list *sorted, double quantile, long double estimate, size_t least)
{
	double n = (double)sorted->count, reach = 2 * sqrt(n * quantile * (1 - quantile));
	size_t low = (size_t)fmax(ceil(n * quantile - reach) - 1, 0),
	       high = MIN(MAX((size_t)(n * quantile + reach), least),
	                  sorted->count - (n < 3 ? 1 : 2));

	return fmaxl(estimate - sorted->figures[low], sorted->figures[high] - estimate);
}

static void
compute(const struct baseline *baseline, const struct series *series, long double *statistics)
{
	bool is_time = !baseline->plain;
	const struct gate_list *times = &series->times, *launches = &series->launches;
	long double middle = is_time ? roundl(median(times)) : median(times), sum = 0, squares = 0;
	long double decile = launches->figures[(launches->count - 1) / 10];
	/* The fastest steps of several runs may all be from one lucky run. */
	size_t ranks = MAX(LAUNCH_RANKS, baseline->several_runs ? launches->count / 2 : 0);

	for (size_t i = 0; i < times->count; i++)
		sum += times->figures[i];
	long double mean = sum / times->count;

	for (size_t i = 0; i < times->count; i++)
		squares += (times->figures[i] - mean) * (times->figures[i] - mean);
	statistics[GATE_MEDIAN] = middle;
	statistics[GATE_SPREAD] = median_distance(times, middle);
	statistics[GATE_MARGIN] = margin(times, 0.5, middle, 0);
	statistics[GATE_MEAN] = mean;
	statistics[GATE_STDDEV] = sqrtl(squares / MAX(times->count - 1, 1));
	statistics[GATE_LAUNCH] = decile;
	statistics[GATE_LAUNCH_MARGIN] = margin(launches, 0.1, decile, ranks);
}

static void
put_depths(struct row *row)
{
	const long double *depths = row->depths.figures;

	gate_list_sort(&row->depths);
	out_str(STR("\t"));
	for (size_t i = 0; i < row->depths.count; i++) {
		if (i && depths[i] == depths[i - 1])
			continue;
		out_str(i ? STR(" ") : STR(""));
		buf_add_int(&out_buf, (int64_t)depths[i]);
	}
	if (row->unended)
		out_str(row->depths.count ? STR(" " GATE_UNENDED) : STR(GATE_UNENDED));
}

/*
 * Writes all that follows the key, and frees the row. Time comes from the samples that have the
 * key, or what runs in one step of four would have 0.
 */
static void
put_row(const struct baseline *baseline, struct row *row, struct str sample_kind)
{
	size_t samples = baseline->samples.count;
	struct series series = series_of(row);
	long double statistics[GATE_STATISTICS];
	bool is_time = !baseline->plain;

	if (!series.times.count)
		msg_fail("there are no samples");
	compute(baseline, &series, statistics);
	gate_put_figure(count_at(&series.counts, samples, (samples - 1) / 2), true);
	gate_put_figure(count_at(&series.counts, samples, 0), true);
	gate_put_figure(count_at(&series.counts, samples, samples - 1), true);
	gate_put_figure(statistics[GATE_MEDIAN], is_time);
	gate_put_figure(statistics[GATE_SPREAD], is_time);
	put_depths(row);
	out_field(sample_kind);
	out_int_field((int64_t)series.times.count);
	for (enum gate_statistic which = GATE_MARGIN; which < GATE_STATISTICS; which++)
		gate_put_figure(statistics[which], is_time);
	out_line();
	mem_free(series.counts.figures);
	mem_free(series.times.figures);
	mem_free(series.launches.figures);
	mem_free(row->tallies);
	mem_free(row->depths.figures);
	table_free(&row->kernels);
}

static void
put_own_row(const struct baseline *baseline, const char *name, struct row *row, struct str kind)
{
	for (int i = 1; i < baseline->keys.count; i++)
		out_str(STR("\t"));
	out_str(str_from(name));
	put_row(baseline, row, kind);
}

/* Adds the options to the kind of sample, as a field that a spreadsheet keeps as it is. */
static void
describe_samples(struct buf *kind, const char *selection)
{
	buf_add_char(kind, ' ');
	for (const char *at = selection; *at; at++) {
		if (*at == '\\')
			buf_add_char(kind, '\\');
		buf_add(kind,
		        (unsigned char)*at < ' ' || *at == 0x7f ? STR(" ") : (struct str){at, 1});
	}
	if (str_ends(buf_str(kind), " ")) {
		kind->len--;
		buf_add(kind, STR("\\u0020"));
	}
}

static void
put_baseline(struct baseline *baseline, const struct rec *in)
{
	struct row total = {0};
	bool is_time = !baseline->plain;

	columns_put_names(&baseline->keys, in);
	buf_printf(&out_buf,
	           "count\tcount_min\tcount_max\t%s\t%s\tdepth_range\tsample_kind\tsamples",
	           gate_column(GATE_MEDIAN, is_time), gate_column(GATE_SPREAD, is_time));
	for (enum gate_statistic which = GATE_MARGIN; which < GATE_STATISTICS; which++)
		out_field(str_from(gate_column(which, is_time)));
	out_line();
	for (size_t i = 0; i < baseline->rows.count; i++) {
		out_str(table_key(&baseline->rows, baseline->rows.values[i]));
		put_row(baseline, baseline->rows.values[i], STR(""));
	}
	if (baseline->steps.count)
		put_own_row(baseline, GATE_STEP, &baseline->steps, STR(""));
	for (size_t i = 0; i < baseline->samples.count; i++)
		add_tally(&total, *(const struct tally *)baseline->samples.values[i]);
	put_own_row(baseline, GATE_TOTAL, &total, buf_str(&baseline->kind));
}

int
main(int argc, char **argv)
{
	const char *selection = "of a run";
	struct baseline baseline = {.rows = TABLE_OF(struct row),
	                            .samples = TABLE_OF(struct tally)};
	const struct cli_option options[] = {
		{0, "selection=text", cli_text, &selection,
	         "what the samples are, and the options"},
		{0, "plain", cli_flag, &baseline.plain, "the figures are not times"},
		{0},
	};
	struct rec *in = gate_open(argc, argv, options);

	baseline.sample_col = rec_need(in, "gate_sample");
	baseline.kind_col = rec_need(in, "gate_kind");
	baseline.depth_col = rec_need(in, "gate_depth");
	baseline.kernel_col = rec_need(in, "gate_kernel");
	baseline.count_col = rec_need(in, "count");
	baseline.total_col = rec_need(in, "gate_sum");
	baseline.quartile_col = rec_need(in, "gate_quartile");
	baseline.keys = gate_keys(in, baseline.kernel_col + 1, baseline.count_col);
	while (rec_next(in))
		add_record(&baseline, in);
	if (!baseline.samples.count)
		msg_fail("there are no samples");
	warn_of_folds(&baseline);
	describe_samples(&baseline.kind, selection);
	put_baseline(&baseline, in);
	columns_free(&baseline.keys);
	table_free(&baseline.rows);
	table_free(&baseline.samples);
	buf_free(&baseline.kind);
	buf_free(&baseline.key);
	buf_free(&baseline.first_run);
	return rec_close(in);
}
