/* A table in GitHub's Markdown, for a pull request. */
#include <ctype.h>

#include "text/sheet.h"
#include "text/terminal-internal.h"
#include "text/text.h"

#define WIDEST_TEXT 80

static bool
is_inside_word(struct str text, size_t i)
{
	return i && i + 1 < text.len && isalnum((unsigned char)text.ptr[i - 1]) &&
	       isalnum((unsigned char)text.ptr[i + 1]);
}

static void
put_text(struct str text)
{
	/* A forge makes links of these even when they are escaped, except in code. */
	bool as_code = text_find(text, STR("@")) || text_find(text, STR("#"));

	out_str(as_code ? STR("<code>") : STR(""));
	for (size_t i = 0; i < text.len; i++) {
		struct str before = {text.ptr, i};
		char c = text.ptr[i];

		if (strchr("\\`*[]|~$!", c) || (c == '_' && !is_inside_word(text, i)) ||
		    (c == ':' && str_starts(str_after(text, i), "://")) ||
		    (c == '.' && str_ends(before, "www")))
			out_str(STR("\\"));
		out_str(c == '<'   ? STR("&lt;")
		        : c == '>' ? STR("&gt;")
		        : c == '&' ? STR("&amp;")
		                   : (struct str){text.ptr + i, 1});
	}
	out_str(as_code ? STR("</code>") : STR(""));
}

/* Writes the current record, or with NULL the header. */
static void
put_row(struct sheet *sheet, const struct rec *in, size_t width, struct buf *fitted)
{
	for (int col = 0; col < sheet->count; col++) {
		const struct sheet_column *column = &sheet->columns[col];
		struct str text = sheet_cell(sheet, col, in ? rec_get(in, col) : column->name);

		fitted->len = 0;
		cell_put_fitted(fitted, text, in && column->has_text ? width : SIZE_MAX);
		out_str(STR("| "));
		put_text(buf_str(fitted));
		out_str(STR(" "));
		if (column->bar) {
			out_str(STR("| "));
			terminal_put_bar(in ? sheet_share(column, rec_get(in, col)) : 0,
			                 column->bar / 2);
			out_str(STR(" "));
		}
	}
	out_str(STR("|"));
	out_line();
}

static void
write_markdown(struct rec *in, const struct format_options *options)
{
	struct sheet sheet = sheet_start(in, options, INT64_MAX);
	size_t width = options->width < 0 ? WIDEST_TEXT
	               : options->width   ? (size_t)options->width
	                                  : SIZE_MAX;
	struct buf fitted = {0};

	while (rec_next(in))
		sheet_add(&sheet, in);
	sheet_choose_bars(&sheet, false);
	put_row(&sheet, NULL, width, &fitted);
	for (int col = 0; col < sheet.count; col++) {
		out_str(sheet_on_right(&sheet.columns[col]) ? STR("| --: ") : STR("| --- "));
		out_str(sheet.columns[col].bar ? STR("| --- ") : STR(""));
	}
	out_str(STR("|\n"));
	while (sheet_next(&sheet, in))
		put_row(&sheet, in, width, &fitted);
	sheet_put_rest(&sheet, "\n", "\n");
	sheet_free(&sheet);
	buf_free(&fitted);
}

const struct writer markdown_writer = {"markdown", write_markdown};
