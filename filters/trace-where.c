/* trace-where: keep the records for which an expression holds. */
#include "cli.h"
#include "expr/expr.h"
#include "msg.h"
#include "record/records.h"

int
main(int argc, char **argv)
{
	bool invert = false, ignore_case = false, kept = false;
	const char *advice = NULL;
	const struct cli_option options[] = {
		{'v', "invert", cli_flag, &invert, "keep the records for which it does not hold"},
		{'i', "ignore-case", cli_flag, &ignore_case, "compare and match text in any case"},
		{0, "need=advice", cli_text, &advice, "fail with this advice if no record is kept"},
		{0},
	};
	char **operands =
		cli_parse(argc, argv, "[-iv] [--need advice] expression [file ...]", options);

	if (!*operands)
		msg_fail("no expression given; try --help");
	struct rec *in = records_open(operands + 1);
	struct expr *expr = expr_condition(in, operands[0], ignore_case);

	rec_pass_header(in);
	while (rec_next(in)) {
		if (expr_holds(expr) == invert)
			continue;
		rec_pass(in);
		kept = true;
	}
	if (advice && !kept)
		msg_fail("%s: no record %s %s; %s", in->name, invert ? "fails" : "satisfies",
		         operands[0], advice);
	expr_free(expr);
	return rec_close(in);
}
