/* Writes the summary, largest total first. */
#include <stdlib.h>

#include "mem.h"
#include "stat.h"

struct row {
	struct number total;
	struct str key;
	const struct group *group;
};

/* Ties go by key, so that the order does not depend on the input's. */
static int
compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = number_compare(b->total, a->total);

	return order ? order : str_cmp(a->key, b->key);
}

static void
put_header(const struct stat_job *job)
{
	static const char *const names[] = {"total", "pct", "mean", "min", "max", "stddev"};
	struct buf header = {0};

	buf_add(&header, STR("count"));
	for (size_t series = 0; series < job->series_count; series++) {
		const char *prefix = job->series[series].prefix;

		for (size_t i = 0; i < LENGTH(names); i++)
			buf_printf(&header, "\t%s%s", prefix, names[i]);
		for (size_t i = 0; i < job->percentile_count; i++)
			buf_printf(&header, "\t%sp%.*s", prefix,
			           STR_SHOWN(job->percentiles[i].name));
	}
	columns_refuse(&job->keys, job->in, buf_str(&header));
	columns_put_names(&job->keys, job->in);
	out_str(buf_str(&header));
	out_line();
	buf_free(&header);
}

static void
put_number(struct number number)
{
	out_str(STR("\t"));
	number_put(&out_buf, number);
}

static void
put_figures(const struct series *series, const struct summary *summary, struct number all)
{
	bool whole_ns = series->is_time && !summary->total.is_real;
	double stddev = summary_stddev(summary);

	put_number(summary->total);
	out_str(STR("\t"));
	number_put_percent(&out_buf, summary->total, all);
	if (whole_ns || (!summary->total.is_real && summary->total.whole % summary->count == 0))
		put_number(number_whole(number_divide(summary->total.whole, summary->count)));
	else
		put_number(number_real((double)(number_value(summary->total) / summary->count)));
	put_number(summary->min);
	put_number(summary->max);
	put_number(whole_ns && stddev < 0x1p126 ? number_whole((int128)((long double)stddev + 0.5L))
	                                        : number_real(stddev));
}

static void
put_row(const struct stat_job *job, const struct row *row, const struct number *totals)
{
	columns_put_key(&job->keys, row->key);
	buf_add_int(&out_buf, row->group->count);
	for (size_t i = 0; i < job->series_count; i++) {
		struct summary summary = figures_summary(&row->group->figures[i]);

		if (summary.count)
			put_figures(&job->series[i], &summary, totals[i]);
		else
			out_str(STR("\t\t\t\t\t\t"));
		for (size_t j = 0; j < job->percentile_count; j++) {
			out_str(STR("\t"));
			if (summary.count)
				number_put(&out_buf,
				           row->group->percentiles[i * job->percentile_count + j]);
		}
	}
	out_line();
}

void
stat_report(struct stat_job *job, int64_t limit)
{
	size_t count = job->groups.count;
	struct row *rows = mem_resize(NULL, count, sizeof *rows);
	struct number *totals = mem_alloc(job->series_count * sizeof *totals);

	for (size_t i = 0; i < count; i++) {
		const struct group *group = job->groups.values[i];

		rows[i] = (struct row){figures_summary(group->figures).total,
		                       table_key(&job->groups, group), group};
		for (size_t j = 0; j < job->series_count; j++)
			totals[j] =
				number_add(totals[j], figures_summary(&group->figures[j]).total);
	}
	qsort(rows, count, sizeof *rows, compare_rows);
	put_header(job);
	for (size_t i = 0; i < MIN(count, (uint64_t)limit); i++)
		put_row(job, &rows[i], totals);
	mem_free(rows);
	mem_free(totals);
}
