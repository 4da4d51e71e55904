/*
 * sum-path: add up the slices of trace-path that lie in the window of their source.
 *
 *   sum-path [--frame REGEX] WINDOWS [FILE ...]
 *
 * WINDOWS has the columns source, from, to and warm_ts. The output has a count and a total for each
 * warm, op, name, bound, unexplained, stack and args. `warm` is 1 from warm_ts on, `stack` is only
 * the outermost frame that matches, and `args` are only those with bytes. When the rows grow many
 * they are written out, so the same keys can come again.
 */
#include "base/number.h"
#include "base/table.h"
#include "cli.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "record/span.h"
#include "text/json.h"
#include "text/pattern.h"

#define MOST_HELD ((size_t)4 << 20)

struct window {
	int64_t from, to, warm_ts;
	bool warms_up;
};

struct sum {
	int64_t count;
	int128 total;
};

static struct table
read_windows(char *path)
{
	struct rec *in = records_open((char *[]){path, NULL});
	struct table windows = TABLE_OF(struct window);
	int source_col = rec_need(in, "source"), from_col = rec_need(in, "from"),
	    to_col = rec_need(in, "to"), warm_col = rec_need(in, "warm_ts");

	while (rec_next(in)) {
		struct window window = {0};

		window.warms_up = rec_int(in, warm_col, &window.warm_ts);
		if (rec_int(in, from_col, &window.from) && rec_int(in, to_col, &window.to))
			*(struct window *)table_get(&windows, rec_get(in, source_col), NULL) =
				window;
	}
	rec_free(in);
	return windows;
}

static struct str
matching_frame(struct pattern *pattern, struct str stack)
{
	for (struct str frame; pattern && str_split(&stack, ';', &frame);)
		if (pattern_matches(pattern, frame))
			return frame;
	return STR("");
}

static void
write_sums(struct table *sums)
{
	for (size_t i = 0; i < sums->count; i++) {
		const struct sum *sum = sums->values[i];

		out_str(table_key(sums, sum));
		out_int_field(sum->count);
		buf_add_char(&out_buf, '\t');
		number_put_whole(&out_buf, sum->total);
		out_line();
	}
	table_free(sums);
}

static void
sum_slices(struct rec *in, const struct table *windows, struct pattern *frame)
{
	struct span_columns span_cols = span_columns(in, false);
	struct columns kept = columns_named(in, "op,name,bound,unexplained");
	int source_col = rec_need(in, "source"), args_col = rec_need(in, "args");
	int stack_col = frame ? rec_need(in, "stack") : -1;
	struct table sums = TABLE_OF(struct sum);
	struct buf key = {0};

	out_str(STR("warm\top\tname\tbound\tunexplained\tstack\targs\tcount\ttotal"));
	out_line();
	for (; rec_next(in); key.len = 0) {
		const struct window *window = table_find(windows, rec_get(in, source_col));
		struct span span = span_of(&span_cols, in);
		struct str args = rec_get(in, args_col);

		if (!window || span.end <= window->from || span.start >= window->to)
			continue;
		buf_add(&key, window->warms_up && span.start >= window->warm_ts ? STR("1\t")
		                                                                : STR("0\t"));
		buf_add(&key, columns_key(&kept, in));
		buf_add_char(&key, '\t');
		buf_add(&key, matching_frame(frame, rec_get(in, stack_col)));
		buf_add_char(&key, '\t');
		buf_add(&key, args.len && json_get(args, STR("bytes")).len ? args : STR(""));
		struct sum *sum = table_get(&sums, buf_str(&key), NULL);

		sum->count++;
		sum->total += (int128)MIN(span.end, window->to) - MAX(span.start, window->from);
		if (sums.arena.total > MOST_HELD)
			write_sums(&sums);
	}
	write_sums(&sums);
	columns_free(&kept);
	buf_free(&key);
}

int
main(int argc, char **argv)
{
	const char *frame = NULL;
	const struct cli_option options[] = {
		{0, "frame=regex", cli_text, &frame,
	         "what to keep of each stack (default nothing)"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[--frame regex] windows [file ...]", options);

	if (!*operands)
		msg_fail("needs a file of windows; try --help");
	struct table windows = read_windows(*operands);
	struct rec *in = records_open(operands + 1);

	sum_slices(in, &windows, frame ? pattern_new(str_from(frame), false) : NULL);
	return rec_close(in);
}
