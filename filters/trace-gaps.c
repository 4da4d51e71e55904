/* trace-gaps: add to work the idle time before it, and its cause. */
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/gaps.h"
#include "record/longest-gaps.h"
#include "record/records.h"
#include "record/span.h"

struct gaps {
	struct rec *in;
	bool in_parts;
	struct longest *longest;
	struct gap_columns cols;
	int wait_col, cause_col, overrun_col, host_wait_col;
	int host_name_col, host_parent_col, host_stack_col;
};

static struct str
cause_of(const struct gaps *gaps, int64_t idle_since, int64_t wait)
{
	int64_t launch;

	if (rec_int(gaps->in, gaps->cols.launch, &launch) && launch > idle_since)
		return STR("host");
	return wait < gaps->cols.short_gap ? STR("kernel") : STR("other");
}

/* `gap` is negative for an overrun. */
static void
set_columns(const struct gaps *gaps, int64_t start, int64_t gap)
{
	int64_t wait = MAX(gap, 0);

	rec_set_int(gaps->in, gaps->wait_col, wait);
	if (gaps->cause_col >= 0 && wait > 0)
		rec_set(gaps->in, gaps->cause_col, cause_of(gaps, start - wait, wait));
	if (gaps->overrun_col >= 0)
		rec_set_int(gaps->in, gaps->overrun_col, span_difference(gaps->in, wait, gap));
	if (gaps->host_wait_col < 0)
		return;
	const struct gap_parts parts = gap_divide(&gaps->cols, gaps->in, start, wait);

	if (parts.is_launched)
		rec_set_int(gaps->in, gaps->host_wait_col, parts.host_wait);
}

static void
clear_columns(const struct gaps *gaps)
{
	const int cols[] = {gaps->wait_col, gaps->cause_col, gaps->overrun_col,
	                    gaps->host_wait_col};

	for (size_t i = 0; i < LENGTH(cols); i++)
		if (cols[i] >= 0)
			rec_edit(gaps->in, cols[i]);
}

static void
pass_parts(const struct gaps *gaps, int64_t start, int64_t wait)
{
	const struct gap_parts parts = gap_divide(&gaps->cols, gaps->in, start, wait);

	for (size_t i = 0; i < parts.count; i++) {
		rec_set_int(gaps->in, gaps->wait_col, parts.list[i].wait);
		rec_set(gaps->in, gaps->cause_col, str_from(parts.list[i].cause));
		rec_pass(gaps->in);
	}
}

static void
pass_longest(const struct gaps *gaps)
{
	longest_finish(gaps->longest);
	for (struct long_gap gap; longest_next(gaps->longest, &gap);) {
		clear_columns(gaps);
		set_columns(gaps, gap.end, gap.end - gap.start);
		rec_set(gaps->in, gaps->host_name_col, gap.host_name);
		rec_set(gaps->in, gaps->host_parent_col, gap.host_parent);
		rec_set(gaps->in, gaps->host_stack_col, gap.host_stack);
		rec_pass(gaps->in);
	}
}

static void
find_gaps(const struct gaps *gaps, const char *group)
{
	struct rec *in = gaps->in;
	struct span_columns span_cols = span_columns(in, true);
	struct columns keys = columns_on_one_clock(in, group);
	struct table latest_ends = TABLE_OF(struct latest_end);
	int class_col = rec_need(in, "class"), device_col = rec_find(in, "device");
	uint64_t unended = 0;

	rec_need(in, "dur");
	rec_pass_header(in);
	while (rec_next(in)) {
		struct span span = span_of(&span_cols, in);
		int64_t wait = 0;

		if (!gaps->longest)
			clear_columns(gaps);
		if (span.kind == KIND_SLICE && span_work(in, class_col, device_col) != NOT_WORK) {
			wait = gap_before(&latest_ends, &keys, in, span);
			set_columns(gaps, span.start, wait);
			unended += span.unended;
		} else if (gaps->longest && span.kind == KIND_SLICE &&
		           !rec_get(in, device_col).len) {
			longest_add_host(gaps->longest, span);
		}
		if (!gaps->longest && !gaps->in_parts)
			rec_pass(in);
		else if (wait > 0 && gaps->longest)
			longest_add_gap(gaps->longest, span.start, wait);
		else if (wait > 0)
			pass_parts(gaps, span.start, wait);
	}
	span_warn_unended(unended);
}

int
main(int argc, char **argv)
{
	struct gaps gaps = {.cols.short_gap = SHORT_GAP};
	const char *group = NULL;
	bool overrun = false, split = false;
	int64_t most = -1;
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &group,
	         "find gaps in these groups, not on each timeline"},
		{0, "short=time", units_duration, &gaps.cols.short_gap,
	         "a gap under this has the cause kernel (default 30us)"},
		{0, "overrun", cli_flag, &overrun,
	         "add overrun: how long earlier work ran past its start"},
		{0, "split", cli_flag, &split,
	         "add host_wait: wait before the launch call returned"},
		{0, "parts", cli_flag, &gaps.in_parts,
	         "write instead a record for each part of each gap"},
		{0, "longest=n", cli_count, &most,
	         "write only the n longest gaps, with what the host was doing"},
		{0},
	};
	char **files = cli_parse(argc, argv, "[-g cols] [option ...] [file ...]", options);

	if (!most)
		msg_fail("--longest takes 1 or more");
	if (gaps.in_parts && (split || overrun || most > 0))
		msg_fail("--parts divides each gap, so it cannot go with --split, --overrun or "
		         "--longest");
	struct rec *in = gaps.in = records_open(files);

	gaps.cols.delay = split || gaps.in_parts ? rec_need(in, "delay") : -1;
	gaps.cols.launch =
		gaps.cols.delay < 0 ? rec_find(in, "launch_ts") : rec_need(in, "launch_ts");
	gaps.cols.api = gaps.in_parts ? rec_find(in, "api") : -1;
	gaps.cols.op = gaps.in_parts ? rec_find(in, "op") : -1;
	gaps.wait_col = rec_add(in, "wait");
	gaps.cause_col = gaps.cols.launch < 0 ? -1 : rec_add(in, "cause");
	gaps.overrun_col = overrun ? rec_add(in, "overrun") : -1;
	gaps.host_wait_col = split ? rec_add(in, "host_wait") : -1;
	if (most > 0) {
		gaps.longest = longest_new(in, (size_t)most);
		gaps.host_name_col = rec_add(in, "host_name");
		gaps.host_parent_col = rec_add(in, "host_parent");
		gaps.host_stack_col = rec_add(in, "host_stack");
	}
	find_gaps(&gaps, group);
	if (gaps.longest)
		pass_longest(&gaps);
	return rec_close(in);
}
