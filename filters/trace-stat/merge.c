/* Combines earlier outputs of trace-stat. */
#include "mem.h"
#include "stat.h"

enum figure { TOTAL, MEAN, LEAST, MOST, STDDEV, FIGURES };

static const char *const figure_names[] = {"total", "mean", "min", "max", "stddev"};

static bool
is_percentile(struct str name)
{
	size_t start = name.len;

	while (start && strchr("0123456789.", name.ptr[start - 1]))
		start--;
	struct str before = {name.ptr, start};

	return start < name.len && (str_is(before, "p") || str_ends(before, "_p"));
}

static void
find_series(struct stat_job *job, int count_col)
{
	for (int col = count_col + 1; col < job->in->width; col++) {
		struct str name = job->in->columns[col].name;

		if (is_percentile(name))
			rec_fail(job->in,
			         "percentiles such as %.*s cannot be merged; compute them from the "
			         "records",
			         STR_SHOWN(name));
		if (str_is(name, "mad") || str_ends(name, "_mad"))
			rec_fail(job->in,
			         "medians cannot be merged; compute them from the records");
		if (str_is(name, "total"))
			stat_add_series(job, STR("dur"));
		else if (str_ends(name, "_total"))
			stat_add_series(job, (struct str){name.ptr, name.len - strlen("_total")});
	}
	if (!job->series_count)
		rec_need(job->in, "total");
}

static void
merge_series(struct rec *in, const int *cols, int64_t count, struct figures *figures)
{
	struct number values[FIGURES];

	if (!rec_get(in, cols[TOTAL]).len)
		return;
	for (size_t i = 0; i < FIGURES; i++)
		if (!number_parse(rec_get(in, cols[i]), &values[i]))
			rec_fail(in, "%s is '%.*s', not a number", figure_names[i],
			         STR_SHOWN(rec_get(in, cols[i])));
	long double mean = number_value(values[TOTAL]) / count,
		    stddev = number_value(values[STDDEV]);
	long double error = mean - number_value(values[MEAN]),
		    allowed = 0.5L + (mean < 0 ? -mean : mean) * 1e-12L;

	if (error > allowed || error < -allowed)
		rec_fail(in, "mean is not total / count, so some records lacked this value; "
		             "summarise it alone");
	figures_add_summary(figures, (struct summary){count, values[TOTAL], values[LEAST],
	                                              values[MOST], stddev * stddev * (count - 1)});
}

void
stat_merge(struct stat_job *job, const char *keys)
{
	struct rec *in = job->in;
	int count_col = rec_need(in, "count");
	struct buf name = {0};

	find_series(job, count_col);
	job->keys = keys ? columns_named(in, keys) : columns_first(in, count_col);
	int *cols = mem_resize(NULL, job->series_count * FIGURES, sizeof *cols);

	for (size_t i = 0; i < job->series_count * FIGURES; i++) {
		name.len = 0;
		buf_printf(&name, "%s%s", job->series[i / FIGURES].prefix,
		           figure_names[i % FIGURES]);
		cols[i] = rec_need(in, buf_cstr(&name));
	}
	stat_start(job);
	while (rec_next(in)) {
		struct group *group = stat_group(job);
		int64_t count = 0;

		if (!rec_int(in, count_col, &count) || count < 1 ||
		    __builtin_add_overflow(group->count, count, &group->count))
			rec_fail(in, "count is not a number of records");
		for (size_t i = 0; i < job->series_count; i++)
			merge_series(in, cols + i * FIGURES, count, &group->figures[i]);
	}
	mem_free(cols);
	buf_free(&name);
}
