/* trace-stat: count, total and spread of a column, for each group of records. */
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/records.h"
#include "record/span.h"
#include "spill/disk-list.h"
#include "spill/sorter.h"
#include "stat.h"

void
stat_add_series(struct stat_job *job, struct str name)
{
	struct buf prefix = {0};

	for (size_t i = 0; i < job->series_count; i++)
		if (str_is(name, job->series[i].name))
			msg_fail("--value names '%.*s' twice", STR_SHOWN(name));
	if (!str_is(name, "dur"))
		buf_printf(&prefix, "%.*s_", (int)name.len, name.ptr);
	job->series = mem_resize(job->series, job->series_count + 1, sizeof *job->series);
	job->series[job->series_count++] = (struct series){
		.name = arena_keep(&job->arena, name).ptr,
		.prefix = arena_keep(&job->arena, buf_str(&prefix)).ptr,
		.is_time = columns_is_time(name),
		.of_slices = str_is(name, "dur") || str_is(name, "self"),
	};
	buf_free(&prefix);
}

void
stat_start(struct stat_job *job)
{
	job->groups.value_size = sizeof(struct group) + job->series_count * sizeof(struct figures);
}

struct group *
stat_group(struct stat_job *job)
{
	bool fresh;
	struct group *group = table_get(&job->groups, columns_key(&job->keys, job->in), &fresh);

	if (fresh)
		group->index = job->groups.count - 1;
	return group;
}

static void
add_value(struct stat_job *job, struct group *group, size_t place, struct str field)
{
	const struct series *series = &job->series[place];
	struct number value;

	if (!number_of_field(field, &value) || (series->of_slices && value.is_real))
		rec_fail(job->in, "%s is '%.*s', not a %snumber", series->name, STR_SHOWN(field),
		         series->of_slices ? "whole " : "");
	if (value.is_real)
		columns_check_time(job->in, series->col);
	figures_add(&group->figures[place], value);
	if (job->values)
		stat_hold_value(job, group, place, value);
}

/* Returns the number of slices that never ended. */
static uint64_t
summarise(struct stat_job *job)
{
	struct rec *in = job->in;
	int kind_col = rec_find(in, "kind");
	uint64_t unended = 0;

	while (rec_next(in)) {
		bool is_slice = span_kind(rec_get(in, kind_col)) == KIND_SLICE, open = false;
		struct group *group = NULL;

		for (size_t i = 0; i < job->series_count; i++) {
			const struct series *series = &job->series[i];
			struct str field = rec_get(in, series->col);
			int64_t whole;

			open |= series->of_slices && is_slice && !field.len;
			if (!field.len || (series->of_slices && !is_slice))
				continue;
			if (!group) {
				group = stat_group(job);
				group->count++;
			}
			if (!job->values && num_int_padded(field, &whole))
				figures_add_whole(&group->figures[i], whole);
			else
				add_value(job, group, i, field);
		}
		unended += open;
		if (job->records)
			disk_list_add_line(job->records, in->line);
	}
	return unended;
}

static void
read_records(struct stat_job *job, const char *keys, const char *values)
{
	struct str rest = str_from(values), name;

	while (str_split(&rest, ',', &name))
		stat_add_series(job, name);
	for (size_t i = 0; i < job->series_count; i++)
		job->series[i].col = rec_need(job->in, job->series[i].name);
	job->keys = columns_named(job->in, keys                             ? keys
	                                   : rec_find(job->in, "class") < 0 ? "name"
	                                                                    : "class,name");
	stat_start(job);
	span_warn_unended(summarise(job));
	if (job->values)
		stat_rank_values(job);
}

int
main(int argc, char **argv)
{
	const char *keys = NULL, *values = NULL, *percentiles = NULL;
	int64_t limit = INT64_MAX;
	struct stat_job job = {.memory = SMALL_MEMORY};
	bool merging = false, each = false;
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &keys,
	         "columns to group by (default class,name); '' for none"},
		{0, "value=cols", cli_text, &values, "columns to summarise (default dur)"},
		{'p', "percentiles=list", cli_text, &percentiles,
	         "add exact percentiles, such as 50,99"},
		{0, "median", cli_flag, &job.medians,
	         "add the median, and the median deviation from it"},
		{0, "each", cli_flag, &each, "write every record, with the figures of its group"},
		{'n', "limit=n", cli_count, &limit, "keep only the n largest totals"},
		{'m', "merge", cli_flag, &merging, "combine earlier outputs of trace-stat"},
		MEMORY_OPTION(&job.memory),
		{0},
	};
	char **files = cli_parse(
		argc, argv,
		"[-m] [-g cols] [--value cols] [-p list] [--median] [--each | -n n] [file ...]",
		options);

	if (merging && (percentiles || values))
		msg_fail(values ? "--merge takes its columns from its input, not from --value"
		                : "percentiles cannot be merged; compute them from the records");
	if (merging && job.medians)
		msg_fail("medians cannot be merged; compute them from the records");
	if (each && (merging || limit != INT64_MAX))
		msg_fail("--each writes every record, so it cannot go with --merge or --limit");
	if (percentiles)
		stat_want_percentiles(&job, percentiles);
	if (percentiles || job.medians)
		job.values = sorter_new(job.memory);
	if (each)
		job.records = disk_list_new(job.memory);
	job.in = records_open(files);
	if (merging)
		stat_merge(&job, keys);
	else
		read_records(&job, keys, values ? values : "dur");
	if (each)
		stat_report_each(&job);
	else
		stat_report(&job, limit);
	return rec_close(job.in);
}
