/* CSV as RFC 4180 has it, but with plain newlines. */
#include <csv.h>

#include "cell.h"
#include "number.h"
#include "text.h"
#include "writer.h"

/* A spreadsheet runs such a cell as a formula, or drops its apostrophe. */
static bool
needs_guard(struct str text)
{
	struct number number;

	if (!text.len || !text.ptr[0] || !strchr("=+-@\t\r'", text.ptr[0]))
		return false;
	return text.ptr[0] != '-' || str_is(text, "-inf") || !number_parse(text, &number);
}

/* Quotes also keep a lone empty cell from being a blank line, and `\!` from being a marker. */
static bool
needs_quotes(struct str text, bool alone)
{
	return text_plain_prefix(text, '"') < text.len || memchr(text.ptr, ',', text.len) ||
	       (alone && !text.len);
}

/* The text that a field stands for, in valid UTF-8. A terminal gets the field itself. */
static struct str
text_of(struct str field, bool is_args, struct buf *text, struct buf *valid)
{
	size_t plain = text_plain_prefix(field, '\\');

	if (plain == field.len)
		return field;
	valid->len = 0;
	if (is_args || out_is_terminal()) {
		cell_put_safe(valid, field);
		return buf_str(valid);
	}
	text_put_field(valid, text_of_field(field, text));
	return text_of_field(buf_str(valid), text);
}

static void
put_cell(struct str text, struct buf *clean, bool alone)
{
	bool guarded = needs_guard(text);

	if (!guarded && !needs_quotes(text, alone)) {
		out_str(text);
		return;
	}
	clean->len = 0;
	if (guarded)
		buf_add_char(clean, '\'');
	buf_add(clean, text);
	size_t room = 2 * clean->len + 2;
	char *at = buf_room(&out_buf, room);

	out_buf.len += csv_write(at, room, buf_cstr(clean), clean->len);
}

static void
write_csv(struct rec *in, const struct format_options *options)
{
	int args_col = rec_find(in, "args");
	struct buf text = {0}, clean = {0}, valid = {0};

	(void)options;
	for (bool header = true; header || rec_next(in); header = false) {
		for (int col = 0; col < in->width; col++) {
			struct str field = header ? in->columns[col].name : rec_get(in, col);

			if (col)
				buf_add_char(&out_buf, ',');
			put_cell(text_of(field, col == args_col, &text, &valid), &clean,
			         in->width == 1);
		}
		out_line();
	}
	buf_free(&text);
	buf_free(&clean);
	buf_free(&valid);
}

const struct writer csv_writer = {"csv", write_csv};
