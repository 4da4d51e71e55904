/* trace-gaps: add to work the idle time before it, and its cause. */
#include "columns.h"
#include "mem.h"
#include "span.h"
#include "table.h"
#include "units.h"

static struct str
cause_of(const struct rec *in, int launch_col, int64_t idle_since, bool is_short)
{
	int64_t launch;

	if (rec_int(in, launch_col, &launch) && launch > idle_since)
		return STR("host");
	return is_short ? STR("kernel") : STR("other");
}

int
main(int argc, char **argv)
{
	const char *group = NULL;
	int64_t short_gap = 30000;
	const struct cli_option options[] = {
		{'g', "group=cols", cli_text, &group,
	         "find gaps in these groups, not on each timeline"},
		{0, "short=time", units_duration, &short_gap,
	         "a gap under this has the cause kernel (default 30us)"},
		{0},
	};
	struct rec *in =
		rec_open(cli_parse(argc, argv, "[-g cols] [--short time] [file ...]", options));
	struct span_columns span_cols = span_columns(in, true);
	struct columns keys = columns_on_one_clock(in, group);
	struct table latest_ends = TABLE_OF(int64_t);
	int class_col = rec_need(in, "class"), device_col = rec_find(in, "device");
	int launch_col = rec_find(in, "launch_ts"), wait_col = rec_add(in, "wait");
	int cause_col = launch_col < 0 ? -1 : rec_add(in, "cause");
	uint64_t unended = 0;

	rec_need(in, "dur");
	rec_pass_header(in);
	while (rec_next(in)) {
		struct span span = span_of(&span_cols, in);
		struct buf *wait_field = rec_edit(in, wait_col);
		bool first;

		if (cause_col >= 0)
			rec_edit(in, cause_col);
		if (span.kind == KIND_SLICE && span_work(in, class_col, device_col) != NOT_WORK) {
			int64_t *latest = table_get(&latest_ends, columns_key(&keys, in), &first);
			int64_t wait = first || span.start < *latest
			                       ? 0
			                       : span_difference(in, span.start, *latest);
			int64_t end = span.unended ? span.start : span.end;

			buf_add_int(wait_field, wait);
			if (wait && cause_col >= 0)
				rec_set(in, cause_col,
				        cause_of(in, launch_col, *latest, wait < short_gap));
			*latest = first ? end : MAX(*latest, end);
			unended += span.unended;
		}
		rec_pass(in);
	}
	span_warn_unended(unended);
	return rec_close(in);
}
