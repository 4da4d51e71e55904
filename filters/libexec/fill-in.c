/*
 * fill-in: put each record's figures into a sentence.
 *
 *   fill-in 'Step {step} took {time: dur}.'   writes a line for each record, safe for a terminal
 *   fill-in -c effect,remedy                  passes records whose own columns hold the sentences
 *
 * Braces hold an expression of trace-where(1), and may start with one of the styles below. What is
 * put in is never searched for braces.
 */
#include "cli.h"
#include "expr/item.h"
#include "mem.h"
#include "msg.h"
#include "record/columns.h"
#include "record/records.h"
#include "text/display.h"
#include "text/kernel-name.h"
#include "text/text.h"

#define LONGEST_NAME 80

static double
figure_of(const struct rec *in, struct str value)
{
	struct number number;

	if (!number_parse(value, &number))
		rec_fail(in, "a sentence needs a number, and got '%.*s'", STR_SHOWN(value));
	return number_double(number);
}

/* As a table shortens a name. It is cut after an ASCII byte, so no character is cut in two. */
static void
put_brief(struct buf *to, struct str name)
{
	struct buf brief = {0};

	if (name.len > LONGEST_NAME) {
		kernel_name_put_brief(&brief, name);
		name = buf_str(&brief);
	}
	bool is_long = name.len > LONGEST_NAME;

	if (is_long)
		name.len = LONGEST_NAME - strlen("...");
	while (is_long && name.len && (unsigned char)name.ptr[name.len - 1] > '~')
		name.len--;
	buf_add(to, name);
	buf_add(to, is_long ? STR("...") : STR(""));
	buf_free(&brief);
}

static void
put_styled(struct buf *to, const struct rec *in, struct str style, struct str value)
{
	if (!style.len)
		buf_add(to, value);
	else if (str_is(style, "time"))
		display_put_length(to, figure_of(in, value));
	else if (str_is(style, "percent"))
		buf_printf(to, "%.0f%%", figure_of(in, value));
	else if (str_is(style, "fine_percent"))
		buf_printf(to, "%.1f%%", figure_of(in, value));
	else if (str_is(style, "s")) /* as in "{count} run{s: count}" */
		buf_add(to, str_is(value, "1") ? STR("") : STR("s"));
	else if (str_is(style, "brief"))
		put_brief(to, value);
	else
		msg_fail("unknown style '%.*s'", STR_SHOWN(style));
}

/* A colon after the first word ends a style. Any other belongs to the expression. */
static struct str
take_style(struct str *blank)
{
	size_t len = 0;

	while (len < blank->len && strchr("abcdefghijklmnopqrstuvwxyz_", blank->ptr[len]))
		len++;
	struct str style = {blank->ptr, len};

	if (!str_starts(str_after(*blank, len), ":"))
		return STR("");
	*blank = text_trim(str_after(*blank, len + 1));
	return style;
}

/* Sentences are few, so each blank is compiled where it is met. */
static void
put_blank(struct buf *to, struct rec *in, struct str blank)
{
	struct str style = take_style(&blank);
	struct buf text = {0}, value = {0};

	buf_add(&text, blank);
	struct item item = {.col = rec_find(in, buf_cstr(&text))};

	if (item.col < 0)
		item.expr = expr_value(in, text.ptr);
	item_put(&item, in, &value);
	put_styled(to, in, style, buf_str(&value));
	if (item.expr)
		expr_free(item.expr);
	buf_free(&text);
	buf_free(&value);
}

static void
put_sentence(struct buf *to, struct rec *in, struct str sentence)
{
	struct str rest = sentence, words, blank;

	while (str_split(&rest, '{', &words)) {
		buf_add(to, words);
		if (!str_split(&rest, '}', &blank))
			break;
		if (!rest.ptr)
			msg_fail("a brace is not closed in '%.*s'", STR_SHOWN(sentence));
		put_blank(to, in, blank);
	}
}

static void
write_lines(struct rec *in, struct expr *condition, struct str sentence)
{
	struct buf text = {0};

	for (; rec_next(in); text.len = 0) {
		if (!expr_holds(condition))
			continue;
		put_sentence(&text, in, sentence);
		/* Fields are escaped, so each newline is one of the sentence's own. */
		for (struct str rest = buf_str(&text), line; str_split(&rest, '\n', &line);) {
			display_put_safe(&out_buf, line);
			out_line();
		}
	}
	buf_free(&text);
}

static void
fill_columns(struct rec *in, const char *list)
{
	struct columns columns = columns_named(in, list);

	rec_pass_header(in);
	while (rec_next(in)) {
		for (int i = 0; i < columns.count; i++)
			put_sentence(rec_edit(in, columns.cols[i]), in,
			             rec_get(in, columns.cols[i]));
		rec_pass(in);
	}
	columns_free(&columns);
}

int
main(int argc, char **argv)
{
	const char *list = NULL, *condition = "1 == 1";
	const struct cli_option options[] = {
		{'c', "columns=cols", cli_text, &list, "fill in the sentences in these columns"},
		{0, "if=expr", cli_text, &condition, "write the sentence only for these records"},
		{0},
	};
	char **operands =
		cli_parse(argc, argv, "{[--if expr] sentence | -c cols} [file ...]", options);

	if (!list && !*operands)
		msg_fail("no sentence given; try --help");
	struct rec *in = records_open(list ? operands : operands + 1);

	columns_want_all(in);
	if (list)
		fill_columns(in, list);
	else
		write_lines(in, expr_condition(in, condition, false), str_from(*operands));
	return rec_close(in);
}
