/* trace-check: fail unless the records are as they should be, and print those that are not. */
#include <inttypes.h>
#include <unistd.h>

#include "cli.h"
#include "expr/expr.h"
#include "golden.h"
#include "msg.h"
#include "record/records.h"

struct range {
	const char *text; /* NULL if none was given */
	int64_t least, most;
};

struct check {
	const char *condition;
	struct range range;
	struct golden_options golden;
	bool any, quiet, ignore_case;
	int64_t records, satisfying;
};

static const char *
parse_range(const char *text, void *target)
{
	struct range *range = target;
	struct str rest = str_from(text), least;

	str_split(&rest, ',', &least);
	bool valid = num_int(least, &range->least) && range->least >= 0;

	range->text = text;
	range->most = rest.ptr ? INT64_MAX : range->least;
	if (!valid || (rest.len && !num_int(rest, &range->most)) || range->most < range->least)
		return "N, or N,M with M no less than N, or N, for no upper limit";
	return NULL;
}

/* The expression is optional. What holds a comparison is one, whatever files there are. */
static bool
is_file(const char *operand)
{
	if (strpbrk(operand, "<>=~"))
		return false;
	return strcmp(operand, "-") == 0 || access(operand, F_OK) == 0 ||
	       (strpbrk(operand, "/.") && !strchr(operand, '('));
}

static void
read_records(struct check *check, struct rec *in, struct expr *expr, struct golden *golden)
{
	bool all_must = !check->any && !check->range.text;

	while (rec_next(in)) {
		bool holds = !expr || expr_holds(expr);
		int64_t record = ++check->records;
		bool matches = !golden || golden_matches(golden, record);

		check->satisfying += holds;
		if (!check->quiet &&
		    (!matches || (holds ? check->satisfying > check->range.most : all_must)))
			rec_pass(in);
	}
}

/* Says in `why` how the counts fall short, if they do. */
static void
judge(const struct check *check, struct buf *why)
{
	const struct range *range = &check->range;

	if (range->text && (check->satisfying < range->least || check->satisfying > range->most))
		buf_printf(why, "%" PRId64 " record%s%s%s, but --count is %s", check->satisfying,
		           check->satisfying == 1 ? "" : "s", check->condition ? " with " : "",
		           check->condition ? check->condition : "", range->text);
	else if (!range->text && !check->records)
		buf_printf(why, "no records to check");
	else if (check->any && !check->satisfying)
		buf_printf(why, "no record satisfies %s", check->condition);
	else if (!range->text && !check->any && check->satisfying < check->records)
		buf_printf(why, "%" PRId64 " of %" PRId64 " records failed %s",
		           check->records - check->satisfying, check->records, check->condition);
}

static void
check_usage(const struct check *check, char **files)
{
	if (check->any && check->range.text)
		msg_fail("--any and --count exclude each other");
	if (check->any && !check->condition)
		msg_fail("--any needs an expression");
	if (!check->golden.path && (check->golden.prefix || check->golden.substring))
		msg_fail("--prefix and --substring need --golden");
	if (check->golden.path && strcmp(check->golden.path, "-") == 0 &&
	    (!*files || strcmp(*files, "-") == 0))
		msg_fail("the golden file and the records cannot both be standard input");
}

int
main(int argc, char **argv)
{
	struct check check = {.range.most = INT64_MAX};
	const struct cli_option options[] = {
		{0, "any", cli_flag, &check.any, "one record that satisfies it is enough"},
		{0, "count=n[,m]", parse_range, &check.range,
	         "n records, or n to m, must satisfy it"},
		{0, "golden=file", cli_text, &check.golden.path,
	         "want this table's rows, in order, on its columns"},
		{0, "prefix", cli_flag, &check.golden.prefix,
	         "allow more records after those rows"},
		{0, "substring=cols", cli_text, &check.golden.substring,
	         "these columns need only contain what is wanted"},
		{'i', "ignore-case", cli_flag, &check.ignore_case,
	         "the expression takes text in any case"},
		{'q', "quiet", cli_flag, &check.quiet, "only set the exit status"},
		{0},
	};
	char **files = cli_parse(argc, argv, "[option ...] [expression] [file ...]", options);
	struct buf why = {0};

	if (*files && !is_file(*files))
		check.condition = *files++;
	check_usage(&check, files);
	struct rec *in = records_open(files);
	struct expr *expr =
		check.condition ? expr_condition(in, check.condition, check.ignore_case) : NULL;
	struct golden *golden = check.golden.path ? golden_open(in, &check.golden) : NULL;

	if (!check.quiet)
		rec_pass_header(in);
	read_records(&check, in, expr, golden);
	if (!golden || golden_close(golden, &why))
		judge(&check, &why);
	if (why.len)
		out_check_failed(STR(""));
	int status = rec_close(in);

	if (why.len && !check.quiet)
		msg_note("%s", buf_cstr(&why));
	buf_free(&why);
	return status;
}
