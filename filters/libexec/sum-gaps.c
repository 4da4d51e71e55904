/*
 * sum-gaps: add up the gaps that trace-gaps -g device finds in linked records, in two ways at once.
 *
 *   sum-gaps CAUSES [FILE ...]
 *
 * CAUSES gets the wait of --parts by cause. The output has the wait and host_wait of --split by
 * range, op and api, which is "(no launch)" for work without one. Both are for trace-stat --merge.
 */
#include "base/figures.h"
#include "base/table.h"
#include "cli.h"
#include "msg.h"
#include "record/columns.h"
#include "record/gaps.h"
#include "record/records.h"
#include "record/side-file.h"
#include "record/span.h"

#define WAIT_FIGURES "count\twait_total\twait_mean\twait_min\twait_max\twait_stddev"

struct launcher {
	struct figures wait, host_wait;
	bool is_launched;
};

struct summer {
	struct rec *in;
	struct gap_columns gap_cols;
	struct columns context_cols;
	struct table causes, launchers;
	struct buf key;
};

static void
add_gap(struct summer *summer, int64_t start, int64_t wait)
{
	const struct rec *in = summer->in;
	const struct gap_parts parts = gap_divide(&summer->gap_cols, in, start, wait);

	for (size_t i = 0; i < parts.count; i++)
		figures_add_whole(table_get(&summer->causes, str_from(parts.list[i].cause), NULL),
		                  parts.list[i].wait);
	struct buf *key = &summer->key;

	key->len = 0;
	buf_add(key, columns_key(&summer->context_cols, in));
	buf_add_char(key, '\t');
	buf_add(key, parts.is_launched ? rec_get(in, summer->gap_cols.api) : STR("(no launch)"));
	struct launcher *launcher = table_get(&summer->launchers, buf_str(key), NULL);

	figures_add_whole(&launcher->wait, wait);
	figures_add_whole(&launcher->host_wait, parts.host_wait);
	launcher->is_launched |= parts.is_launched;
}

static void
find_gaps(struct summer *summer)
{
	struct rec *in = summer->in;
	struct span_columns span_cols = span_columns(in, true);
	struct columns device_cols = columns_on_one_clock(in, "device");
	struct table latest_ends = TABLE_OF(struct latest_end);
	int class_col = rec_need(in, "class"), device_col = rec_need(in, "device");

	while (rec_next(in)) {
		struct span span = span_of(&span_cols, in);

		if (span.kind != KIND_SLICE || span_work(in, class_col, device_col) == NOT_WORK)
			continue;
		int64_t wait = gap_before(&latest_ends, &device_cols, in, span);

		if (wait > 0)
			add_gap(summer, span.start, wait);
	}
}

static void
put_row(struct buf *to, struct str key, const struct figures *wait)
{
	buf_add(to, key);
	buf_add_char(to, '\t');
	buf_add_int(to, figures_summary(wait).count);
	figures_put_mergeable(to, wait);
}

static void
write_causes(const struct table *causes, const char *path)
{
	struct side_file side = side_file_open(path);

	buf_add(&side.text, STR("cause\t" WAIT_FIGURES));
	side_file_line(&side);
	for (size_t i = 0; i < causes->count; i++) {
		put_row(&side.text, table_key(causes, causes->values[i]), causes->values[i]);
		side_file_line(&side);
	}
	side_file_close(&side);
}

static void
write_launchers(const struct table *launchers)
{
	out_str(STR("range\top\tapi\t" WAIT_FIGURES "\thost_wait_total\thost_wait_mean\t"
	            "host_wait_min\thost_wait_max\thost_wait_stddev"));
	out_line();
	for (size_t i = 0; i < launchers->count; i++) {
		const struct launcher *launcher = launchers->values[i];

		put_row(&out_buf, table_key(launchers, launcher), &launcher->wait);
		if (launcher->is_launched)
			figures_put_mergeable(&out_buf, &launcher->host_wait);
		else
			out_str(STR("\t\t\t\t\t"));
		out_line();
	}
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	char **operands = cli_parse(argc, argv, "causes [file ...]", options);

	if (!*operands)
		msg_fail("needs a file for the causes; try --help");
	struct rec *in = records_open(operands + 1);
	struct summer summer = {.in = in,
	                        .gap_cols = {rec_need(in, "launch_ts"), rec_need(in, "delay"),
	                                     rec_need(in, "api"), rec_need(in, "op"), SHORT_GAP},
	                        .context_cols = columns_named(in, "range,op"),
	                        .causes = TABLE_OF(struct figures),
	                        .launchers = TABLE_OF(struct launcher)};

	find_gaps(&summer);
	write_causes(&summer.causes, *operands);
	write_launchers(&summer.launchers);
	return rec_close(in);
}
