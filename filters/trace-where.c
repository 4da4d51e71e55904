/* trace-where: keep the records for which an expression holds. */
#include "cli.h"
#include "expr.h"
#include "msg.h"

int
main(int argc, char **argv)
{
	bool invert = false, ignore_case = false;
	const struct cli_option options[] = {
		{'v', "invert", cli_flag, &invert, "keep the records for which it does not hold"},
		{'i', "ignore-case", cli_flag, &ignore_case, "compare and match text in any case"},
		{0},
	};
	char **operands = cli_parse(argc, argv, "[-iv] expression [file ...]", options);

	if (!*operands)
		msg_fail("no expression given; try --help");
	struct rec *in = rec_open(operands + 1);
	struct expr *expr = expr_condition(in, operands[0], ignore_case);

	rec_pass_header(in);
	while (rec_next(in))
		if (expr_holds(expr) != invert)
			rec_pass(in);
	expr_free(expr);
	return rec_close(in);
}
