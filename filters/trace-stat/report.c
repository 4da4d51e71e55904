/* Writes the summary, largest total first, or each record with its figures. */
#include <stdlib.h>

#include "mem.h"
#include "spill/disk-list.h"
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

/* The names of the figures, joined by tabs. */
static struct buf
figure_names(const struct stat_job *job)
{
	static const char *const names[] = {"total", "pct", "mean", "min", "max", "stddev"};
	struct buf header = {0};

	buf_add(&header, STR("count"));
	for (size_t series = 0; series < job->series_count; series++) {
		const char *prefix = job->series[series].prefix;

		for (size_t i = 0; i < LENGTH(names); i++)
			buf_printf(&header, "\t%s%s", prefix, names[i]);
		if (job->medians)
			buf_printf(&header, "\t%smedian\t%smad", prefix, prefix);
		for (size_t i = 0; i < job->percentile_count; i++)
			buf_printf(&header, "\t%sp%.*s", prefix,
			           STR_SHOWN(job->percentiles[i].name));
	}
	columns_refuse(&job->keys, job->in, buf_str(&header));
	return header;
}

static void
put_number(struct buf *to, struct number number)
{
	buf_add_char(to, '\t');
	number_put(to, number);
}

static void
put_figures(struct buf *to, const struct series *series, const struct summary *summary,
            struct number all)
{
	bool whole_ns = series->is_time && !summary->total.is_real;
	double stddev = summary_stddev(summary);

	put_number(to, summary->total);
	buf_add_char(to, '\t');
	number_put_percent(to, summary->total, all);
	if (whole_ns || (!summary->total.is_real && summary->total.whole % summary->count == 0))
		put_number(to, number_whole(number_divide(summary->total.whole, summary->count)));
	else
		put_number(to,
		           number_real((double)(number_value(summary->total) / summary->count)));
	put_number(to, summary->min);
	put_number(to, summary->max);
	put_number(to, whole_ns && stddev < 0x1p126
	                       ? number_whole((int128)((long double)stddev + 0.5L))
	                       : number_real(stddev));
}

static void
put_group(struct buf *to, const struct stat_job *job, const struct group *group,
          const struct number *totals)
{
	buf_add_int(to, group->count);
	for (size_t i = 0; i < job->series_count; i++) {
		struct summary summary = figures_summary(&group->figures[i]);

		if (!summary.count) {
			for (size_t j = (job->medians ? 8 : 6) + job->percentile_count; j; j--)
				buf_add_char(to, '\t');
			continue;
		}
		put_figures(to, &job->series[i], &summary, totals[i]);
		if (job->medians) {
			put_number(to, group->middles[i].median);
			put_number(to, group->middles[i].mad);
		}
		for (size_t j = 0; j < job->percentile_count; j++)
			put_number(to, group->percentiles[i * job->percentile_count + j]);
	}
}

/* The total of each series over all groups. The caller frees it. */
static struct number *
grand_totals(const struct stat_job *job)
{
	struct number *totals = mem_alloc(job->series_count * sizeof *totals);

	for (size_t i = 0; i < job->groups.count; i++) {
		const struct group *group = job->groups.values[i];

		for (size_t j = 0; j < job->series_count; j++)
			totals[j] =
				number_add(totals[j], figures_summary(&group->figures[j]).total);
	}
	return totals;
}

void
stat_report(struct stat_job *job, int64_t limit)
{
	size_t count = job->groups.count;
	struct buf names = figure_names(job);
	struct row *rows = mem_resize(NULL, count, sizeof *rows);
	struct number *totals = grand_totals(job);

	for (size_t i = 0; i < count; i++) {
		const struct group *group = job->groups.values[i];

		rows[i] = (struct row){figures_summary(group->figures).total,
		                       table_key(&job->groups, group), group};
	}
	qsort(rows, count, sizeof *rows, compare_rows);
	columns_put_names(&job->keys, job->in);
	out_str(buf_str(&names));
	out_line();
	for (size_t i = 0; i < MIN(count, (uint64_t)limit); i++) {
		columns_put_key(&job->keys, rows[i].key);
		put_group(&out_buf, job, rows[i].group, totals);
		out_line();
	}
	buf_free(&names);
	mem_free(rows);
	mem_free(totals);
}

static void
format_groups(struct stat_job *job)
{
	struct number *totals = grand_totals(job);
	struct buf fields = {0};

	for (size_t i = 0; i < job->groups.count; i++) {
		struct group *group = job->groups.values[i];

		fields.len = 0;
		put_group(&fields, job, group, totals);
		group->fields = arena_keep(&job->arena, buf_str(&fields));
	}
	buf_free(&fields);
	mem_free(totals);
}

void
stat_report_each(struct stat_job *job)
{
	struct rec *in = job->in;
	struct buf names = figure_names(job);
	int *cols = mem_resize(NULL, names.len, sizeof *cols);
	size_t count = 0;

	for (struct str rest = buf_str(&names), name; str_split(&rest, '\t', &name);)
		cols[count++] = rec_add(in, arena_keep(&job->arena, name).ptr);
	format_groups(job);
	rec_pass_header(in);
	for (struct str line; disk_list_next(job->records, &line);) {
		rec_replay(in, line.ptr);
		const struct group *group = table_find(&job->groups, columns_key(&job->keys, in));
		struct str rest = group ? group->fields : STR(""), field;

		for (size_t i = 0; i < count; i++) {
			str_split(&rest, '\t', &field);
			rec_set(in, cols[i], field);
		}
		rec_pass(in);
	}
	disk_list_free(job->records);
	buf_free(&names);
	mem_free(cols);
}
