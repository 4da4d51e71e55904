/* shell-word: write the operand as a shell would read it back, with nothing unsafe on a terminal.
 */
#include "cli.h"
#include "msg.h"
#include "out.h"
#include "text/display.h"

static void
put_quoted(struct str word)
{
	out_str(STR("'"));
	for (size_t i = 0; i < word.len; i++)
		out_str(word.ptr[i] == '\'' ? STR("'\\''") : (struct str){word.ptr + i, 1});
	out_str(STR("'"));
}

/* Not every sh has $'...'. */
static void
put_as_printf(struct str word)
{
	out_str(STR("\"$(printf '"));
	for (size_t i = 0; i < word.len; i++) {
		unsigned char byte = (unsigned char)word.ptr[i];

		if (byte < ' ' || byte > '~' || strchr("'\\%", byte) || (!i && byte == '-'))
			buf_printf(&out_buf, "\\%03o", byte);
		else
			buf_add_char(&out_buf, (char)byte);
	}
	out_str(STR("')\""));
}

int
main(int argc, char **argv)
{
	const struct cli_option options[] = {{0}};
	char **operands = cli_parse(argc, argv, "word", options);
	struct buf shown = {0};

	if (!operands[0] || operands[1])
		msg_fail("needs one word; try --help");
	struct str word = str_from(operands[0]);

	display_put_safe(&shown, word);
	if (str_eq(word, buf_str(&shown)))
		put_quoted(word);
	else
		put_as_printf(word);
	out_line();
	buf_free(&shown);
	return out_close();
}
