/* CSV as RFC 4180 has it, but with plain newlines. */
#include <csv.h>

#include "base/bytes16.h"
#include "base/number.h"
#include "text/cell.h"
#include "text/utf8.h"
#include "writer.h"

struct scratch {
	struct buf text, valid;
};

static inline bool
is_risky(char first)
{
	return first == '=' || first == '+' || first == '-' || first == '@' || first == '\'' ||
	       first == '\t' || first == '\r';
}

/* A spreadsheet runs such a cell as a formula, or drops its apostrophe. */
static bool
needs_guard(struct str text)
{
	struct number number;

	if (!text.len || !is_risky(text.ptr[0]))
		return false;
	return text.ptr[0] != '-' || str_is(text, "-inf") || !number_parse(text, &number);
}

/* Writes a field that is its own cell, else returns false. Both buffers have slack. */
static inline bool
put_if_plain(struct str field)
{
	char *to = buf_room(&out_buf, field.len);

	for (size_t done = 0; done < field.len; done += 16) {
		bytes16 bytes = bytes16_load(field.ptr + done);
		unsigned plain =
			bytes16_first((bytes16)((bytes < ' ') | (bytes == '"') | (bytes == ',') |
		                                (bytes == '\\') | (bytes == 0x7f)));

		if (plain < 16 && done + plain < field.len)
			return false;
		memcpy(to + done, &bytes, sizeof bytes);
	}
	if (field.len && is_risky(field.ptr[0]) && needs_guard(field))
		return false;
	out_buf.len += field.len;
	return true;
}

/* The text that a field stands for, in valid UTF-8. A terminal gets the field itself. */
static struct str
text_of(struct str field, bool is_args, struct scratch *scratch)
{
	if (text_plain_prefix(field, '\\') == field.len)
		return field;
	if (!is_args && !out_is_terminal())
		return utf8_valid(text_of_field(field, &scratch->text), &scratch->valid,
		                  &scratch->text);
	scratch->valid.len = 0;
	display_put_safe(&scratch->valid, field);
	return buf_str(&scratch->valid);
}

static void
put_quoted(struct str text)
{
	bool guarded = needs_guard(text);
	size_t room = 2 * text.len + 3;
	char *at = buf_room(&out_buf, room);

	out_buf.len += guarded + csv_write(at + guarded, room - guarded, text.ptr, text.len);
	if (guarded)
		memcpy(at, "\"'", 2);
}

static void
write_csv(struct rec *in, const struct format_options *options)
{
	int args_col = rec_find(in, "args");
	struct scratch scratch = {0};

	(void)options;
	for (bool header = true; header || rec_next(in); header = false) {
		for (int col = 0; col < in->width; col++) {
			struct str field = header ? in->columns[col].name : rec_get(in, col);

			if (col)
				buf_add_char(&out_buf, ',');
			/* A lone empty cell would be a blank line. */
			if ((in->width == 1 && !field.len) || !put_if_plain(field))
				put_quoted(text_of(field, col == args_col, &scratch));
		}
		out_line();
	}
	buf_free(&scratch.text);
	buf_free(&scratch.valid);
}

const struct writer csv_writer = {"csv", write_csv};
