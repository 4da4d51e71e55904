/* One HTML file with pictures and a sortable table, or one part of such a page for a script. */
#include "mem.h"
#include "msg.h"
#include "page/page-internal.h"
#include "pictures/markup.h"
#include "pictures/timeline.h"
#include "text/calls.h"

#define DEFAULT_ROWS 1000
#define LONGEST_CAPTION 8000

enum part {
	PART_BEGIN,
	PART_HEADING,
	PART_FIGURES,
	PART_FINDINGS,
	PART_NOTES,
	PART_SHARES,
	PART_CARDS,
	PART_PLACES,
	PART_TIMELINE,
	PART_FLAME,
	PART_TABLE,
	PART_SUBTABLE,
	PART_END,
	PARTS
};

/* `level` is that of the heading which --title gives, and `title` the one that it has without. */
static const struct {
	const char *name;
	int level;
	const char *title;
	void (*put_records)(struct sheet *sheet, struct rec *in);
} parts[PARTS] = {
	[PART_BEGIN] = {"begin", 0, NULL, NULL},
	[PART_HEADING] = {"heading", 2, NULL, page_put_notes},
	[PART_FIGURES] = {"figures", 3, NULL, page_put_figures},
	[PART_FINDINGS] = {"findings", 0, NULL, page_put_findings},
	[PART_NOTES] = {"notes", 0, NULL, page_put_notes},
	[PART_SHARES] = {"shares", 3, NULL, page_put_shares},
	[PART_CARDS] = {"cards", 3, NULL, page_put_cards},
	[PART_PLACES] = {"places", 3, NULL, page_put_places},
	[PART_TIMELINE] = {"timeline", 2, "Timeline", NULL},
	[PART_FLAME] = {"flame", 2, "Flame graph", NULL},
	[PART_TABLE] = {"table", 2, "Records", page_put_table},
	[PART_SUBTABLE] = {"subtable", 3, NULL, page_put_table},
	[PART_END] = {"end", 0, NULL, NULL},
};

struct page {
	bool has[PARTS];
	struct sheet sheet;
	struct timeline timeline;
	struct calls calls;
};

static enum part
part_named(const char *name)
{
	struct buf names = {0};

	for (enum part part = 0; part < PARTS; part++)
		if (strcmp(name, parts[part].name) == 0)
			return part;
	for (enum part part = 0; part < PARTS; part++)
		buf_printf(&names, "%s%s",
		           !part              ? ""
		           : part == PART_END ? " or "
		                              : ", ",
		           parts[part].name);
	msg_fail("--part '%s': expected %s", name, buf_cstr(&names));
}

static void
choose_parts(bool *has, struct rec *in, const struct format_options *options)
{
	if (options->part) {
		has[part_named(options->part)] = true;
		return;
	}
	bool has_figure = options->value || rec_find(in, "dur") >= 0 || rec_find(in, "total") >= 0;

	has[PART_BEGIN] = has[PART_TABLE] = has[PART_END] = true;
	has[PART_TIMELINE] = timeline_fits(in) && (has_figure || rec_find(in, "value") >= 0 ||
	                                           rec_find(in, "busy") >= 0);
	has[PART_FLAME] = rec_find(in, "stack") >= 0 && (has_figure || rec_find(in, "self") >= 0);
}

/* How many records the parts need to have held. */
static int64_t
rows_to_hold(const struct page *page)
{
	if (page->has[PART_TABLE] || page->has[PART_SUBTABLE])
		return page->sheet.limit;
	for (enum part part = 0; part < PARTS; part++)
		if (page->has[part] && parts[part].put_records)
			return INT64_MAX;
	return 0;
}

static void
begin_page(const char *title)
{
	out_str(STR("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	            "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	            "<link rel=\"icon\" href=\"data:,\">\n"));
	markup_between("<title>", title, "</title>\n");
	buf_printf(&out_buf, "<style>\n%s</style>\n</head>\n<body>\n", (const char *)page_style);
	markup_between("<h1>", title, "</h1>\n");
}

static void
end_page(void)
{
	buf_printf(&out_buf, "<script>\n%s</script>\n</body>\n</html>\n",
	           (const char *)page_script);
}

/* --title names the page, or else the one part. An empty one leaves a picture without a heading. */
static void
put_heading(enum part part, const struct format_options *options)
{
	const char *title = options->part && options->title ? options->title : parts[part].title;

	if (!parts[part].level || !title || !*title)
		return;
	buf_printf(&out_buf, "<h%d>", parts[part].level);
	markup_text(str_from(title));
	buf_printf(&out_buf, "</h%d>\n", parts[part].level);
}

/* The script puts a picture that zooms in the place of each that has its data beside it. */
static void
put_picture(struct page *page, enum part part, int width)
{
	out_str(STR("<div class=\"wide\">"));
	if (part == PART_TIMELINE) {
		timeline_draw(&page->timeline, NULL);
		timeline_zoom_write(&page->timeline);
		timeline_free(&page->timeline);
	} else {
		calls_finish(&page->calls);
		flame_draw(&page->calls, width, NULL);
		flame_zoom_write(&page->calls);
		calls_free(&page->calls);
	}
	out_str(STR("</div>\n"));
}

static void
put_caption(struct str caption)
{
	out_str(STR("<details><summary>Command</summary><pre>"));
	for (struct str line; str_split(&caption, '\n', &line); out_line())
		markup_text_within(line, LONGEST_CAPTION);
	out_str(STR("</pre></details>\n"));
}

static void
read_records(struct page *page, struct rec *in, const struct format_options *options)
{
	page->sheet = sheet_start(in, options, DEFAULT_ROWS);
	page->sheet.limit = rows_to_hold(page);
	if (page->has[PART_TIMELINE]) {
		page->timeline = timeline_start(in, options);
		timeline_zoom_start(&page->timeline, options);
	}
	if (page->has[PART_FLAME])
		page->calls = calls_start(in, options);
	while (rec_next(in)) {
		sheet_add(&page->sheet, in);
		if (page->has[PART_TIMELINE])
			timeline_add(&page->timeline, in);
		if (page->has[PART_FLAME])
			calls_add(&page->calls, in);
	}
}

/* Nothing is written until the input has ended well. */
static void
write_html(struct rec *in, const struct format_options *options)
{
	struct page page = {0};
	int width = svg_width(options);

	choose_parts(page.has, in, options);
	read_records(&page, in, options);
	if (page.has[PART_BEGIN])
		begin_page(options->title ? options->title : "tracepipe");
	for (enum part part = 0; part < PARTS; part++) {
		if (!page.has[part])
			continue;
		put_heading(part, options);
		if (part == PART_TIMELINE || part == PART_FLAME)
			put_picture(&page, part, width);
		else if (parts[part].put_records)
			parts[part].put_records(&page.sheet, in);
	}
	if (options->caption && *options->caption)
		put_caption(str_from(options->caption));
	if (page.has[PART_END])
		end_page();
	sheet_free(&page.sheet);
}

const struct writer html_writer = {"html", write_html};
