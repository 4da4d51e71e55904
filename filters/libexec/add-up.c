/*
 * add-up: the count and the total length of the records that meet a condition, beside the one row
 * of the file FACTS. It writes no row if there are none. Records that have a count and a total of
 * their own, as those of trace-stat do, stand for that many.
 */
#include "base/number.h"
#include "cli.h"
#include "expr/expr.h"
#include "msg.h"
#include "record/records.h"

struct sum {
	int128 count, total;
};

static int128
whole_in(const struct rec *in, int col)
{
	struct number number;

	if (!number_of_field(rec_get(in, col), &number) || number.is_real)
		rec_fail_int(in, col);
	return number.whole;
}

static struct sum
add_up(struct rec *in, const char *text)
{
	struct expr *condition = expr_condition(in, text, false);
	int count_col = rec_find(in, "count");
	int length_col = rec_need(in, count_col < 0 ? "dur" : "total");
	struct sum sum = {0};

	while (rec_next(in)) {
		if (!expr_holds(condition) || !rec_get(in, length_col).len)
			continue;
		sum.count += count_col < 0 ? 1 : whole_in(in, count_col);
		sum.total += whole_in(in, length_col);
	}
	expr_free(condition);
	return sum;
}

/* As the expression 100 * part / all gives it, not rounded. */
static void
put_share(int128 part, int128 all)
{
	if (all && 100 * part % all)
		number_put_real(&out_buf, (double)(100 * part) / (double)all);
	else if (all)
		number_put_whole(&out_buf, 100 * part / all);
}

static void
write_row(struct sum sum, const struct rec *facts, int all_col, int64_t least_pct)
{
	int128 all = all_col < 0 ? 0 : whole_in(facts, all_col);

	if (least_pct && (all <= 0 || 100 * sum.total < least_pct * all))
		return;
	number_put_whole(&out_buf, sum.count);
	buf_add_char(&out_buf, '\t');
	number_put_whole(&out_buf, sum.total);
	out_field(facts->line);
	if (all_col >= 0) {
		buf_add_char(&out_buf, '\t');
		put_share(sum.total, all);
	}
	out_line();
}

int
main(int argc, char **argv)
{
	const char *share_of = NULL;
	int64_t least_pct = 0;
	const struct cli_option options[] = {
		{0, "share-of=col", cli_text, &share_of, "add pct: the total's share of this fact"},
		{0, "at-least=pct", cli_count, &least_pct, "write no row if that share is less"},
		{0},
	};
	char **operands =
		cli_parse(argc, argv,
	                  "[--share-of col [--at-least pct]] facts condition [file ...]", options);

	if (!operands[0] || !operands[1])
		msg_fail("needs a file of facts and a condition; try --help");
	struct rec *facts = records_open((char *[]){operands[0], NULL});
	struct rec *in = records_open(operands + 2);
	int all_col = share_of ? rec_need(facts, share_of) : -1;
	struct sum sum = add_up(in, operands[1]);

	out_str(STR("count\ttotal"));
	out_field(buf_str(&facts->header));
	out_str(share_of ? STR("\tpct") : STR(""));
	out_line();
	if (sum.count && rec_next(facts))
		write_row(sum, facts, all_col, least_pct);
	rec_free(facts);
	return rec_close(in);
}
