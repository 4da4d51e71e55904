/* gate-baseline: turn samples, in order of key, into a row for each key, and last the total. */
#include "base/table.h"
#include "gate-internal.h"

/* What a key, or all keys, came to in one sample. */
struct tally {
	int128 total;
	int64_t count;
	size_t sample;
};

struct row {
	struct tally *tallies; /* only of the samples that have the key */
	size_t count, cap;
	struct gate_list depths;
	bool unended;
};

struct baseline {
	struct columns keys;
	struct table rows;    /* by key */
	struct table samples; /* by name, the tally of all keys */
	struct buf kind, key;
	int sample_col, kind_col, depth_col, count_col, total_col;
};

/* A spreadsheet would take some first characters for quoting or for a formula. */
static struct str
guarded_key(struct baseline *baseline, const struct rec *in)
{
	struct buf *key = &baseline->key;

	key->len = 0;
	for (int i = 0; i < baseline->keys.count; i++) {
		struct str field = rec_get(in, baseline->keys.cols[i]);

		buf_add(key, i ? STR("\t") : STR(""));
		if (field.len && field.ptr[0] && strchr("\"+=@", field.ptr[0])) {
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
add_record(struct baseline *baseline, const struct rec *in)
{
	struct str kind = rec_get(in, baseline->kind_col);
	struct tally tally = {.total = gate_figure(in, baseline->total_col, in->name)};
	struct row *row = table_get(&baseline->rows, guarded_key(baseline, in), NULL);
	bool fresh;
	struct tally *all =
		table_get(&baseline->samples, rec_get(in, baseline->sample_col), &fresh);

	if (!baseline->kind.len)
		buf_add(&baseline->kind, kind);
	if (!str_eq(kind, buf_str(&baseline->kind)))
		msg_fail("some of the traces have work on a device, and some have none");
	if (fresh)
		all->sample = baseline->samples.count - 1;
	if (!rec_int(in, baseline->count_col, &tally.count) || tally.count < 1 ||
	    __builtin_add_overflow(all->count, tally.count, &all->count))
		rec_fail(in, "count is not a number of records");
	all->total += tally.total;
	tally.sample = all->sample;
	MEM_ROOM(row->tallies, row->count, row->cap);
	row->tallies[row->count++] = tally;
	note_depth(row, in, baseline->depth_col);
}

static int
compare_samples(const void *left, const void *right)
{
	const struct tally *a = left, *b = right;

	return (a->sample > b->sample) - (a->sample < b->sample);
}

/* A sample has a tally for each depth of a key. */
static void
sum_by_sample(const struct row *row, struct gate_list *counts, struct gate_list *times)
{
	qsort(row->tallies, row->count, sizeof *row->tallies, compare_samples);
	for (size_t i = 0; i < row->count;) {
		int128 count = 0, total = 0;

		for (size_t sample = row->tallies[i].sample;
		     i < row->count && row->tallies[i].sample == sample; i++) {
			count += row->tallies[i].count;
			total += row->tallies[i].total;
		}
		gate_list_add(counts, count);
		gate_list_add(times, total);
	}
}

/* The count at this place in order, from 0, where the samples without the key count 0. */
static int128
count_at(const struct gate_list *counts, size_t samples, size_t place)
{
	size_t lacking = samples - counts->count;

	return place < lacking || !counts->count ? 0 : counts->figures[place - lacking];
}

static int128
median(struct gate_list *list)
{
	if (!list->count)
		return 0;
	gate_list_sort(list);
	return number_divide(list->figures[(list->count - 1) / 2] + list->figures[list->count / 2],
	                     2);
}

static void
put_times(struct gate_list *times)
{
	int128 middle = median(times);

	for (size_t i = 0; i < times->count; i++)
		times->figures[i] = MAX(times->figures[i] - middle, middle - times->figures[i]);
	gate_put_figure(middle);
	gate_put_figure(median(times));
}

static void
put_depths(struct row *row)
{
	const int128 *depths = row->depths.figures;

	gate_list_sort(&row->depths);
	out_str(STR("\t"));
	for (size_t i = 0; i < row->depths.count; i++) {
		if (i && depths[i] == depths[i - 1])
			continue;
		out_str(i ? STR(" ") : STR(""));
		number_put_whole(&out_buf, depths[i]);
	}
	if (row->unended)
		out_str(row->depths.count ? STR(" " GATE_UNENDED) : STR(GATE_UNENDED));
}

/*
 * Writes all that follows the key, and frees the row. Time comes from the samples that have the
 * key, or what runs in one step of four would have 0.
 */
static void
put_row(struct row *row, size_t samples, struct str sample_kind)
{
	struct gate_list counts = {0}, times = {0};

	sum_by_sample(row, &counts, &times);
	gate_list_sort(&counts);
	gate_put_figure(count_at(&counts, samples, (samples - 1) / 2));
	gate_put_figure(count_at(&counts, samples, 0));
	gate_put_figure(count_at(&counts, samples, samples - 1));
	put_times(&times);
	put_depths(row);
	out_field(sample_kind);
	out_int_field((int64_t)times.count);
	out_line();
	mem_free(counts.figures);
	mem_free(times.figures);
	mem_free(row->tallies);
	mem_free(row->depths.figures);
}

/* Adds the options to the kind of sample, as a field that a spreadsheet keeps as it is. */
static void
describe_samples(struct buf *kind, bool by_step, const char *selection)
{
	buf_printf(kind, " of a %s", by_step ? "step" : "run");
	for (const char *at = selection; *at; at++) {
		if (*at == '\\')
			buf_add_char(kind, '\\');
		buf_add(kind,
		        (unsigned char)*at < ' ' || *at == 0x7f ? STR(" ") : (struct str){at, 1});
	}
	while (str_ends(buf_str(kind), " "))
		kind->len--;
}

static void
put_baseline(const struct baseline *baseline, const struct rec *in)
{
	size_t samples = baseline->samples.count;
	struct row total = {.tallies = mem_resize(NULL, samples, sizeof *total.tallies)};

	columns_put_names(&baseline->keys, in);
	out_str(STR("count\tcount_min\tcount_max\ttotal\tspread_ns\tdepth_range\tsample_kind\t"
	            "samples"));
	out_line();
	for (size_t i = 0; i < baseline->rows.count; i++) {
		out_str(table_key(&baseline->rows, baseline->rows.values[i]));
		put_row(baseline->rows.values[i], samples, STR(""));
	}
	for (; total.count < samples; total.count++)
		total.tallies[total.count] = *(struct tally *)baseline->samples.values[total.count];
	for (int i = 1; i < baseline->keys.count; i++)
		out_str(STR("\t"));
	out_str(STR(GATE_TOTAL));
	put_row(&total, samples, buf_str(&baseline->kind));
}

int
main(int argc, char **argv)
{
	const char *selection = "";
	bool by_step = false;
	const struct cli_option options[] = {
		{0, "steps", cli_flag, &by_step, "the samples are steps, not runs"},
		{0, "selection=text", cli_text, &selection, "the options that chose the records"},
		{0},
	};
	struct rec *in = gate_open(argc, argv, options);
	struct baseline baseline = {.rows = TABLE_OF(struct row),
	                            .samples = TABLE_OF(struct tally)};

	baseline.sample_col = rec_need(in, "gate_sample");
	baseline.kind_col = rec_need(in, "gate_kind");
	baseline.depth_col = rec_need(in, "gate_depth");
	baseline.count_col = rec_need(in, "count");
	baseline.total_col = rec_need(in, "total");
	baseline.keys = gate_keys(in, baseline.depth_col + 1, baseline.count_col);
	while (rec_next(in))
		add_record(&baseline, in);
	if (!baseline.samples.count)
		msg_fail("there are no samples");
	describe_samples(&baseline.kind, by_step, selection);
	put_baseline(&baseline, in);
	columns_free(&baseline.keys);
	table_free(&baseline.rows);
	table_free(&baseline.samples);
	buf_free(&baseline.kind);
	buf_free(&baseline.key);
	return rec_close(in);
}
