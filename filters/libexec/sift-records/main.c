/*
 * sift-records: the one pass over all of a trace's records. Most are Python's frames, which few
 * questions need. It passes on what `trace-where CONDITION | trace-cut ITEMS,args` would, and
 * answers those few questions on the way, each in a file.
 */
#include "base/table.h"
#include "calls.h"
#include "census.h"
#include "cli.h"
#include "expr/item.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/gaps.h"
#include "record/longest-gaps.h"
#include "record/records.h"
#include "record/side-file.h"

/* As trace-gaps -g device --longest N finds them. */
struct gaps {
	struct longest *longest;
	struct columns device_cols;
	struct table latest_ends;
};

/* As trace-gaps --overrun finds them. */
struct overruns {
	struct side_file file;
	struct columns timeline_cols;
	struct items items;
	struct table latest_ends;
};

struct sifter {
	struct rec *in;
	struct expr *condition, *keeps_args;
	struct items items;
	struct census *census;
	struct gaps gaps;
	struct overruns overruns;
	struct side_file copy, found; /* each is open while its `file` is set */
	struct calls *calls;
	struct expr *sought;
};

static void
put_line(struct side_file *side, struct str line)
{
	buf_add(&side->text, line);
	side_file_line(side);
}

static struct side_file
open_with_header(const char *path, const struct rec *in)
{
	struct side_file side = side_file_open(path);

	put_line(&side, buf_str(&in->header));
	return side;
}

static struct overruns
start_overruns(struct rec *in, const char *path)
{
	struct overruns overruns = {.file = side_file_open(path),
	                            .timeline_cols = columns_of_timeline(in),
	                            .latest_ends = TABLE_OF(struct latest_end)};

	items_add(&overruns.items, in, "source,ts,dur,name");
	items_put_names(&overruns.items, &overruns.file.text);
	put_line(&overruns.file, STR("\toverrun"));
	return overruns;
}

/* Work of no length, which a TPU records at the start of longer work, is not counted twice. */
static void
look_for_overrun(struct overruns *overruns, const struct rec *in, struct span span)
{
	int64_t wait = gap_before(&overruns->latest_ends, &overruns->timeline_cols, in, span);

	if (wait >= 0 || span.end == span.start)
		return;
	items_put(&overruns->items, in, &overruns->file.text);
	buf_add_char(&overruns->file.text, '\t');
	buf_add_int(&overruns->file.text, span_difference(in, 0, wait));
	side_file_line(&overruns->file);
}

static void
take_slice(struct sifter *sifter, struct span span, bool is_work, bool on_device)
{
	struct gaps *gaps = &sifter->gaps;

	if (gaps->longest && is_work)
		longest_add_gap(
			gaps->longest, span.start,
			gap_before(&gaps->latest_ends, &gaps->device_cols, sifter->in, span));
	else if (gaps->longest && !on_device)
		longest_add_host(gaps->longest, span);
	if (sifter->overruns.file.file && is_work && !span.unended)
		look_for_overrun(&sifter->overruns, sifter->in, span);
	if (sifter->calls)
		calls_add(sifter->calls, span);
}

static void
write_gaps(struct longest *longest, const char *path)
{
	struct side_file side = side_file_open(path);

	buf_add(&side.text, STR("wait\thost_name\thost_parent"));
	side_file_line(&side);
	longest_finish(longest);
	for (struct long_gap gap; longest_next(longest, &gap); side_file_line(&side)) {
		buf_add_int(&side.text, gap.end - gap.start);
		buf_add_char(&side.text, '\t');
		buf_add(&side.text, gap.host_name);
		buf_add_char(&side.text, '\t');
		buf_add(&side.text, gap.host_parent);
	}
	side_file_close(&side);
}

static void
sift(struct sifter *sifter)
{
	struct rec *in = sifter->in;
	struct span_columns span_cols = span_columns(in, true);
	int class_col = rec_need(in, "class"), device_col = rec_need(in, "device");
	int args_col = rec_need(in, "args");

	items_put_names(&sifter->items, &out_buf);
	out_field(STR("args"));
	out_line();
	while (rec_next(in)) {
		struct span span = span_of(&span_cols, in);
		bool is_work = span_work(in, class_col, device_col) != NOT_WORK;

		if (sifter->copy.file)
			put_line(&sifter->copy, in->line);
		if (sifter->found.file && expr_holds(sifter->sought)) {
			put_line(&sifter->found, in->line);
			side_file_close(&sifter->found);
		}
		if (sifter->census)
			census_add(sifter->census, span, is_work);
		if (span.kind == KIND_SLICE)
			take_slice(sifter, span, is_work, rec_get(in, device_col).len);
		if (!expr_holds(sifter->condition))
			continue;
		items_put(&sifter->items, in, &out_buf);
		out_field(!sifter->keeps_args || expr_holds(sifter->keeps_args)
		                  ? rec_get(in, args_col)
		                  : STR(""));
		out_line();
	}
}

int
main(int argc, char **argv)
{
	const char *keeps_args = NULL, *kinds = NULL, *seconds = NULL, *gaps = NULL;
	const char *copy = NULL, *found = NULL, *sought = "1 == 1";
	const char *calls = NULL, *self = NULL, *overruns = NULL;
	int64_t most_gaps = 1;
	const struct cli_option options[] = {
		{0, "args-of=expr", cli_text, &keeps_args, "the other records lose their args"},
		{0, "kinds=file", cli_text, &kinds, "count the records by source, kind and class"},
		{0, "seconds=file", cli_text, &seconds, "count them by source and second"},
		{0, "gaps=file", cli_text, &gaps, "say what the host did in the longest gaps"},
		{0, "longest=n", cli_count, &most_gaps, "how many gaps (default 1)"},
		{0, "copy=file", cli_text, &copy, "copy all records there"},
		{0, "calls=file", cli_text, &calls, "list the outermost calls"},
		{0, "self=file", cli_text, &self, "with --calls, sum the operators' self time"},
		{0, "overruns=file", cli_text, &overruns,
	         "list the work that earlier work runs into"},
		{0, "seek=expr", cli_text, &sought, "what to look for (default anything)"},
		{0, "found=file", cli_text, &found, "copy the first such record there"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[option ...] condition items [file ...]", options);

	if (!operands[0] || !operands[1] || !most_gaps)
		msg_fail("needs a condition and items, and --longest 1 or more; try --help");
	struct rec *in = records_open(operands + 2);
	struct sifter sifter = {
		.in = in,
		.condition = expr_condition(in, operands[0], false),
		.keeps_args = keeps_args ? expr_condition(in, keeps_args, false) : NULL,
		.census = kinds || seconds ? census_new(in) : NULL,
		.copy = copy ? open_with_header(copy, in) : (struct side_file){0},
		.calls = calls ? calls_new(in, calls, self) : NULL,
		.overruns = overruns ? start_overruns(in, overruns) : (struct overruns){0},
		.found = found ? open_with_header(found, in) : (struct side_file){0},
		.sought = expr_condition(in, sought, false),
	};

	items_add(&sifter.items, in, operands[1]);
	if (gaps)
		sifter.gaps = (struct gaps){longest_new(in, (size_t)most_gaps),
		                            columns_on_one_clock(in, "device"),
		                            TABLE_OF(struct latest_end)};
	sift(&sifter);
	side_file_close(&sifter.copy);
	side_file_close(&sifter.found);
	side_file_close(&sifter.overruns.file);
	if (calls)
		calls_finish(sifter.calls);
	if (kinds)
		census_write_kinds(sifter.census, kinds);
	if (seconds)
		census_write_seconds(sifter.census, seconds);
	if (gaps)
		write_gaps(sifter.gaps.longest, gaps);
	return rec_close(in);
}
