/* Records as an HTML table, with the exact values that tables.js sorts by. */
#include "page/page-internal.h"
#include "pictures/markup.h"

#define WIDEST_TEXT ((size_t)64)
#define LONGEST_TOOLTIP 2000

static void
put_bar(const struct sheet_column *column, struct str field, bool asked_for)
{
	buf_printf(&out_buf, "<span class=\"bar%s\"><i style=\"width:%.1f%%\"></i></span>",
	           asked_for ? " long" : "", 100 * sheet_share(column, field));
}

static void
put_cell(struct sheet *sheet, int col, struct str field, struct buf *fitted)
{
	const struct sheet_column *column = &sheet->columns[col];
	struct str text = sheet_cell(sheet, col, field);

	fitted->len = 0;
	cell_put_fitted(fitted, text, WIDEST_TEXT);
	out_str(STR("<td"));
	if (sheet_on_right(column)) {
		out_str(STR(" class=\"n\" data-v=\""));
		markup_text_within(field, LONGEST_TOOLTIP);
		out_str(STR("\""));
	} else if (!str_eq(text, buf_str(fitted))) {
		out_str(STR(" title=\""));
		markup_text_within(text, LONGEST_TOOLTIP);
		out_str(STR("\""));
	}
	out_str(STR(">"));
	markup_text_within(buf_str(fitted), 6 * WIDEST_TEXT);
	if (column->bar && field.len)
		put_bar(column, field, col == sheet->bar_col);
	out_str(STR("</td>"));
}

void
page_put_table(struct sheet *sheet, struct rec *in)
{
	struct buf fitted = {0};

	sheet_choose_bars(sheet, true);
	out_str(STR("<div class=\"wide\"><table>\n<thead><tr>"));
	for (int col = 0; col < sheet->count; col++) {
		out_str(sheet_on_right(&sheet->columns[col]) ? STR("<th class=\"n\">")
		                                             : STR("<th>"));
		markup_field(sheet->columns[col].name, SIZE_MAX);
		out_str(STR("</th>"));
	}
	out_str(STR("</tr></thead>\n<tbody>\n"));
	while (sheet_next(sheet, in)) {
		out_str(STR("<tr>"));
		for (int col = 0; col < sheet->count; col++)
			put_cell(sheet, col, rec_get(in, col), &fitted);
		out_str(STR("</tr>"));
		out_line();
	}
	out_str(STR("</tbody>\n</table></div>\n"));
	if (!sheet->total)
		out_str(STR("<p>The input has no records.</p>\n"));
	sheet_put_rest(sheet, "<p>", "</p>\n");
	buf_free(&fitted);
}
