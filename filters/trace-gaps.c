/* trace-gaps: add to work the idle time before it, and its cause. */
#include "base/table.h"
#include "base/units.h"
#include "mem.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/span.h"

struct gaps {
	struct rec *in;
	int64_t short_gap;
	int launch_col, wait_col, cause_col, overrun_col;
};

static struct str
cause_of(const struct gaps *gaps, int64_t idle_since, int64_t wait)
{
	int64_t launch;

	if (rec_int(gaps->in, gaps->launch_col, &launch) && launch > idle_since)
		return STR("host");
	return wait < gaps->short_gap ? STR("kernel") : STR("other");
}

static void
set_columns(const struct gaps *gaps, int64_t start, int64_t latest_end)
{
	int64_t wait = span_difference(gaps->in, start, latest_end);

	rec_set_int(gaps->in, gaps->wait_col, MAX(wait, 0));
	if (gaps->cause_col >= 0 && wait > 0)
		rec_set(gaps->in, gaps->cause_col, cause_of(gaps, latest_end, wait));
	if (gaps->overrun_col >= 0)
		rec_set_int(gaps->in, gaps->overrun_col,
		            wait < 0 ? span_difference(gaps->in, latest_end, start) : 0);
}

static void
clear_columns(const struct gaps *gaps)
{
	const int cols[] = {gaps->wait_col, gaps->cause_col, gaps->overrun_col};

	for (size_t i = 0; i < LENGTH(cols); i++)
		if (cols[i] >= 0)
			rec_edit(gaps->in, cols[i]);
}

int
main(int argc, char **argv)
{
	struct gaps gaps = {.short_gap = 30000};
	const char *group = NULL;
	bool overrun = false;
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &group,
	         "find gaps in these groups, not on each timeline"},
		{0, "short=time", units_duration, &gaps.short_gap,
	         "a gap under this has the cause kernel (default 30us)"},
		{0, "overrun", cli_flag, &overrun,
	         "add overrun: how long earlier work ran past its start"},
		{0},
	};
	struct rec *in = gaps.in =
		records_open(cli_parse(argc, argv, "[-g cols] [option ...] [file ...]", options));
	struct span_columns span_cols = span_columns(in, true);
	struct columns keys = columns_on_one_clock(in, group);
	struct table latest_ends = TABLE_OF(int64_t);
	int class_col = rec_need(in, "class"), device_col = rec_find(in, "device");
	uint64_t unended = 0;

	rec_need(in, "dur");
	gaps.launch_col = rec_find(in, "launch_ts");
	gaps.wait_col = rec_add(in, "wait");
	gaps.cause_col = gaps.launch_col < 0 ? -1 : rec_add(in, "cause");
	gaps.overrun_col = overrun ? rec_add(in, "overrun") : -1;
	rec_pass_header(in);
	while (rec_next(in)) {
		struct span span = span_of(&span_cols, in);
		bool first;

		clear_columns(&gaps);
		if (span.kind == KIND_SLICE && span_work(in, class_col, device_col) != NOT_WORK) {
			int64_t *latest_end =
				table_get(&latest_ends, columns_key(&keys, in), &first);

			if (first)
				*latest_end = span.start;
			set_columns(&gaps, span.start, *latest_end);
			*latest_end = MAX(*latest_end, span.unended ? span.start : span.end);
			unended += span.unended;
		}
		rec_pass(in);
	}
	span_warn_unended(unended);
	return rec_close(in);
}
