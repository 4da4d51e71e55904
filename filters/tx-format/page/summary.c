/* The parts of a page that say in few words what its tables and pictures hold. */
#include <inttypes.h>

#include "mem.h"
#include "page/page-internal.h"
#include "pictures/markup.h"
#include "pictures/svg.h"

#define WARNING "warning: "
#define WIDEST_LABEL 120
#define WIDEST_SENTENCE 4000
#define MOST_SHARES 32

/* Writes nothing if the field is absent. */
static void
put_field(const char *opening, struct str field, size_t width, const char *closing)
{
	if (!field.len)
		return;
	out_str(str_from(opening));
	markup_field(field, width);
	out_str(str_from(closing));
}

static struct str
optional(struct rec *in, const char *column)
{
	return rec_get(in, rec_find(in, column));
}

/* Ends an opening tag, with the record's place in the timeline if it has one. */
static void
put_place(struct rec *in)
{
	int64_t ts, dur = 0;

	if (rec_int(in, rec_find(in, "ts"), &ts)) {
		rec_int(in, rec_find(in, "dur"), &dur);
		buf_printf(&out_buf, " data-ts=\"%" PRId64 "\" data-dur=\"%" PRId64 "\"", ts, dur);
	}
	put_field(" data-mention=\"", optional(in, "mention"), WIDEST_LABEL, "\"");
	out_str(STR(">"));
}

void
page_put_notes(struct sheet *sheet, struct rec *in)
{
	while (sheet_next(sheet, in)) {
		struct str line = rec_get(in, 0);

		if (str_starts(line, WARNING))
			put_field("<p><b>Warning:</b> ", str_after(line, strlen(WARNING)),
			          WIDEST_SENTENCE, "</p>\n");
		else
			put_field("<p>", line, WIDEST_SENTENCE, "</p>\n");
		out_spill();
	}
}

void
page_put_findings(struct sheet *sheet, struct rec *in)
{
	out_str(STR("<ul class=\"findings\">\n"));
	while (sheet_next(sheet, in)) {
		struct str line = rec_get(in, 0);

		if (str_starts(line, WARNING))
			put_field("<li class=\"warning\"><b>Warning:</b> ",
			          str_after(line, strlen(WARNING)), WIDEST_SENTENCE, "</li>\n");
		else
			put_field("<li>", line, WIDEST_SENTENCE, "</li>\n");
		out_spill();
	}
	out_str(STR("</ul>\n"));
}

void
page_put_figures(struct sheet *sheet, struct rec *in)
{
	int name_col = rec_need(in, "name"), figure_col = rec_need(in, "figure");

	out_str(STR("<dl class=\"figures\">\n"));
	while (sheet_next(sheet, in)) {
		out_str(STR("<div>"));
		put_field("<dt>", rec_get(in, name_col), WIDEST_LABEL, "</dt>");
		put_field("<dd class=\"figure\">", rec_get(in, figure_col), WIDEST_LABEL, "</dd>");
		put_field("<dd>", optional(in, "note"), WIDEST_LABEL, "</dd>");
		out_str(STR("</div>"));
		out_line();
	}
	out_str(STR("</dl>\n"));
}

struct share {
	struct buf name;
	enum hue hue;
	int64_t total;
};

static size_t
read_shares(struct sheet *sheet, struct rec *in, struct share *shares, int64_t *full)
{
	int name_col = rec_need(in, "name"), total_col = rec_need(in, "total");
	size_t count = 0;

	for (int64_t total; sheet_next(sheet, in);) {
		if (!rec_int(in, total_col, &total) || total <= 0)
			continue;
		rec_int(in, rec_find(in, "full"), full);
		if (count == MOST_SHARES)
			rec_fail(in, "a bar has at most %d shares", MOST_SHARES);
		shares[count] =
			(struct share){.hue = svg_hue(optional(in, "class")), .total = total};
		buf_add(&shares[count++].name, rec_get(in, name_col));
	}
	return count;
}

/* The style may have a colour of its own for the hue. */
static void
put_swatch(enum hue hue, double share)
{
	buf_printf(&out_buf, "<i style=\"flex-grow:%.2f;background:var(--hue-%s,%s)\"></i>", share,
	           svg_class(hue), svg_colour(hue));
}

void
page_put_shares(struct sheet *sheet, struct rec *in)
{
	struct share shares[MOST_SHARES];
	int64_t full = 0; /* the sum that would fill the page's width */
	size_t count = read_shares(sheet, in, shares, &full);
	double whole = 0;

	for (size_t i = 0; i < count; i++)
		whole += (double)shares[i].total;
	buf_printf(&out_buf, "<div class=\"shares\" aria-hidden=\"true\" style=\"width:%.1f%%\">",
	           (double)full > whole ? 100 * whole / (double)full : 100);
	for (size_t i = 0; i < count; i++)
		put_swatch(shares[i].hue, 100 * (double)shares[i].total / whole);
	out_str(STR("</div>\n<div class=\"legend\">\n"));
	for (size_t i = 0; i < count; i++) {
		out_str(STR("<span>"));
		put_swatch(shares[i].hue, 0);
		markup_field(buf_str(&shares[i].name), WIDEST_LABEL);
		buf_printf(&out_buf, " <strong>%.1f%%</strong> <small>",
		           100 * (double)shares[i].total / whole);
		display_put_length(&out_buf, (double)shares[i].total);
		out_str(STR("</small></span>\n"));
		buf_free(&shares[i].name);
	}
	out_str(STR("</div>\n"));
}

void
page_put_cards(struct sheet *sheet, struct rec *in)
{
	int name_col = rec_need(in, "name"), text_col = rec_need(in, "text");

	out_str(STR("<div class=\"cards\">\n"));
	while (sheet_next(sheet, in)) {
		out_str(STR("<article"));
		put_place(in);
		out_str(STR("<header>"));
		put_field("<strong>", rec_get(in, name_col), WIDEST_LABEL, "</strong> ");
		put_field("<mark>", optional(in, "figure"), WIDEST_LABEL, "</mark>");
		out_str(STR("</header>"));
		put_field("<div>", rec_get(in, text_col), WIDEST_SENTENCE, "</div>");
		put_field("<p>", optional(in, "note"), WIDEST_SENTENCE, "</p>");
		out_str(STR("</article>"));
		out_line();
	}
	out_str(STR("</div>\n"));
}

void
page_put_places(struct sheet *sheet, struct rec *in)
{
	int name_col = rec_need(in, "name");

	rec_need(in, "ts");
	out_str(STR("<div class=\"places\">\n"));
	while (sheet_next(sheet, in)) {
		out_str(STR("<span"));
		put_place(in);
		markup_field(rec_get(in, name_col), WIDEST_LABEL);
		out_str(STR("</span>"));
		out_line();
	}
	out_str(STR("</div>\n"));
}
