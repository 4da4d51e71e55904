/* One HTML file with pictures and a sortable table, or one part of such a page for a script. */
#include "mem.h"
#include "msg.h"
#include "pictures/markup-internal.h"
#include "pictures/timeline-internal.h"
#include "text/calls.h"
#include "text/sheet.h"

#define DEFAULT_ROWS 1000
#define WIDEST_TEXT 64
#define WIDEST_TOOLTIP 2000
#define WARNING "warning: "

static const char style[] =
	":root{color-scheme:light dark;--back:#fff;--text:#1c2128;--muted:#59636e;--line:#dde1e6;"
	"--stripe:#f4f6f8;--bar:#0072b2;--warn:#d55e00}\n"
	"@media(prefers-color-scheme:dark){:root{--back:#14171c;--text:#e6e8eb;--muted:#9aa4b1;"
	"--line:#2f353e;--stripe:#1f242c;--bar:#56b4e9;--warn:#e69f00}}\n"
	"body{background:var(--back);color:var(--text);max-width:1200px;margin:0 auto;"
	"padding:16px 24px 48px;font:15px/1.45 system-ui,Helvetica,Arial,sans-serif}\n"
	"h1{font-size:24px;overflow-wrap:anywhere}\n"
	"h2{font-size:18px;margin:36px 0 10px;padding-bottom:4px;border-bottom:1px solid "
	"var(--line)}\n"
	"ul{list-style:none;padding:0}\n"
	"li{margin:6px 0;padding:6px 12px;background:var(--stripe);border-left:4px solid "
	"var(--bar)}\n"
	"li.warning{border-color:var(--warn)}\n"
	"p,li{overflow-wrap:anywhere}\n"
	"p,details{color:var(--muted)}\n"
	"details{margin-top:8px;font-size:12px}\n"
	"summary{cursor:pointer}\n"
	"pre{font-size:12px;white-space:pre-wrap;overflow-wrap:anywhere}\n"
	".wide{overflow-x:auto}\n"
	".wide svg{display:block;width:100%;min-width:800px;height:auto}\n"
	".wide svg g:hover rect{opacity:.75}\n"
	"table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:3px 10px;text-align:left;white-space:nowrap}\n"
	"th{border-bottom:2px solid var(--line)}\n"
	"tbody tr:nth-child(even){background:var(--stripe)}\n"
	".n{text-align:right}\n"
	"th button{all:unset;cursor:pointer}\n"
	"th button:focus-visible{outline:2px solid var(--bar)}\n"
	"th[aria-sort=ascending] button:after{content:' \\25b4'}\n"
	"th[aria-sort=descending] button:after{content:' \\25be'}\n"
	".bar{display:inline-block;width:60px;height:9px;margin-left:8px;background:var(--line)}\n"
	".bar.long{width:300px;background:none}\n"
	".bar i{display:block;height:100%;background:var(--bar)}\n";

/* Absent values go last either way. BigInt parts the times that a double would not. */
static const char script[] =
	"const valueOf = cell => cell.dataset.v ?? (cell.title || cell.textContent);\n"
	"const numberOf = v => /^-?\\d+$/.test(v) ? BigInt(v) : Number(v.replace('inf', "
	"'Infinity'));\n"
	"function sortBy(th) {\n"
	"  const body = th.closest('table').tBodies[0], numeric = th.classList.contains('n');\n"
	"  const was = th.getAttribute('aria-sort'), down = was ? was == 'ascending' : numeric;\n"
	"  const rows = [...body.rows].map(row => [valueOf(row.cells[th.cellIndex]), row]);\n"
	"  const order = (a, b) => numeric ? (numberOf(a) > numberOf(b)) - (numberOf(a) < "
	"numberOf(b))\n"
	"    : a.localeCompare(b, 'en', {numeric: true});\n"
	"  rows.sort(([a], [b]) => !a || !b ? !a - !b : down ? order(b, a) : order(a, b));\n"
	"  for (const [, row] of rows) body.append(row);\n"
	"  for (const other of th.parentNode.cells) other.removeAttribute('aria-sort');\n"
	"  th.setAttribute('aria-sort', down ? 'descending' : 'ascending');\n"
	"}\n"
	"for (const th of document.querySelectorAll('th')) {\n"
	"  const button = document.createElement('button');\n"
	"  button.append(...th.childNodes);\n"
	"  th.append(button);\n"
	"  th.addEventListener('click', () => sortBy(th));\n"
	"}\n";

static void
begin_page(const char *title)
{
	out_str(STR("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	            "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	            "<link rel=\"icon\" href=\"data:,\">\n"));
	markup_between("<title>", title, "</title>\n");
	buf_printf(&out_buf, "<style>\n%s</style>\n</head>\n<body>\n", style);
	markup_between("<h1>", title, "</h1>\n");
}

static void
end_page(void)
{
	buf_printf(&out_buf, "<script>\n%s</script>\n</body>\n</html>\n", script);
}

enum part {
	PART_BEGIN = 1 << 0,
	PART_FINDINGS = 1 << 1,
	PART_NOTES = 1 << 2,
	PART_TIMELINE = 1 << 3,
	PART_FLAME = 1 << 4,
	PART_TABLE = 1 << 5,
	PART_END = 1 << 6,
};

static unsigned
choose_parts(struct rec *in, const struct format_options *options)
{
	static const char *const names[] = {"begin", "findings", "notes", "timeline",
	                                    "flame", "table",    "end"};

	for (size_t i = 0; options->part && i < LENGTH(names); i++)
		if (strcmp(options->part, names[i]) == 0)
			return 1U << i;
	if (options->part)
		msg_fail("--part '%s': expected begin, findings, notes, timeline, flame, table or "
		         "end",
		         options->part);
	bool has_figure = options->value || rec_find(in, "dur") >= 0 || rec_find(in, "total") >= 0;
	bool in_time = timeline_fits(in) &&
	               (has_figure || rec_find(in, "value") >= 0 || rec_find(in, "busy") >= 0);
	bool stacked = rec_find(in, "stack") >= 0 && (has_figure || rec_find(in, "self") >= 0);

	return PART_BEGIN | (in_time ? PART_TIMELINE : 0) | (stacked ? PART_FLAME : 0) |
	       PART_TABLE | PART_END;
}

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
		markup_text(field);
		out_str(STR("\""));
	} else if (!str_eq(text, buf_str(fitted))) {
		out_str(STR(" title=\""));
		markup_text((struct str){text.ptr, MIN(text.len, WIDEST_TOOLTIP)});
		out_str(STR("\""));
	}
	out_str(STR(">"));
	markup_text(buf_str(fitted));
	if (column->bar && field.len)
		put_bar(column, field, col == sheet->bar_col);
	out_str(STR("</td>"));
}

static void
put_table(struct sheet *sheet, struct rec *in)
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

/* Each record's first field, as a paragraph or as an item of a list. */
static void
put_lines(struct sheet *sheet, struct rec *in, bool as_list)
{
	out_str(as_list ? STR("<ul>\n") : STR(""));
	while (sheet_next(sheet, in)) {
		struct str line = rec_get(in, 0);
		bool warns = str_starts(line, WARNING);

		if (!line.len)
			continue;
		out_str(!as_list ? STR("<p>")
		        : warns  ? STR("<li class=\"warning\">")
		                 : STR("<li>"));
		out_str(warns ? STR("<b>Warning:</b> ") : STR(""));
		markup_field(str_after(line, warns ? strlen(WARNING) : 0), SIZE_MAX);
		out_str(as_list ? STR("</li>") : STR("</p>"));
		out_line();
	}
	out_str(as_list ? STR("</ul>\n") : STR(""));
}

/* --title names the page, or else the one part. */
static void
put_heading(const struct format_options *options, const char *usual, const char *after)
{
	markup_between("<h2>", options->part && options->title ? options->title : usual, "</h2>\n");
	out_str(str_from(after));
}

static void
put_caption(struct str caption)
{
	out_str(STR("<details><summary>Command</summary><pre>"));
	for (struct str line; str_split(&caption, '\n', &line); out_line())
		markup_text(line);
	out_str(STR("</pre></details>\n"));
}

/* Nothing is written until the input has ended well. */
static void
write_html(struct rec *in, const struct format_options *options)
{
	unsigned parts = choose_parts(in, options);
	struct sheet sheet = sheet_start(in, options, DEFAULT_ROWS);
	struct timeline timeline =
		parts & PART_TIMELINE ? timeline_start(in, options) : (struct timeline){0};
	struct calls calls = parts & PART_FLAME ? calls_start(in, options) : (struct calls){0};
	int width = svg_width(options);

	if (!(parts & PART_TABLE))
		sheet.limit = parts & (PART_FINDINGS | PART_NOTES) ? INT64_MAX : 0;
	while (rec_next(in)) {
		sheet_add(&sheet, in);
		if (parts & PART_TIMELINE)
			timeline_add(&timeline, in);
		if (parts & PART_FLAME)
			calls_add(&calls, in);
	}
	if (parts & PART_BEGIN)
		begin_page(options->title ? options->title : "tracepipe");
	if (parts & (PART_FINDINGS | PART_NOTES))
		put_lines(&sheet, in, parts & PART_FINDINGS);
	if (parts & PART_TIMELINE) {
		put_heading(options, "Timeline", "<div class=\"wide\">");
		timeline_draw(&timeline, NULL);
		out_str(STR("</div>\n"));
		timeline_free(&timeline);
	}
	if (parts & PART_FLAME) {
		put_heading(options, "Flame graph", "<div class=\"wide\">");
		calls_finish(&calls);
		flame_draw(&calls, width, NULL);
		out_str(STR("</div>\n"));
		calls_free(&calls);
	}
	if (parts & PART_TABLE) {
		put_heading(options, "Records", "");
		put_table(&sheet, in);
	}
	if (options->caption && *options->caption)
		put_caption(str_from(options->caption));
	if (parts & PART_END)
		end_page();
	sheet_free(&sheet);
}

const struct writer html_writer = {"html", write_html};
