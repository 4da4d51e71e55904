#include "pictures/svg.h"

#include "mem.h"
#include "msg.h"
#include "pictures/markup.h"
#include "text/cell.h"
#include "text/kernel-name.h"

#define DEFAULT_WIDTH 1200
#define LEAST_WIDTH 600
#define MOST_WIDTH 10000
#define SHORTEST_LABEL 36
#define HEADING 22

/*
 * Colours are attributes, which every program that takes SVG knows; only the dark theme is CSS.
 * Classes: b is the background, t text, m muted text, g a grid line, z a stripe, c a counter.
 */
#define STYLE                                                                                      \
	"<style>@media(prefers-color-scheme:dark){.tp .b{fill:#14171c}.tp .t{fill:#e6e8eb}"        \
	".tp .m{fill:#9aa4b1}.tp .g{stroke:#2f353e}.tp .z{fill:#1f242c}"                           \
	".tp path[stroke=\"#0072b2\"]{stroke:#2f9be0}"                                             \
	".tp path.c{stroke:#56b4e9;fill:#56b4e9}}</style>\n"

/* Mostly Okabe and Ito's set, whose colours differ with every common colour blindness. */
static const struct {
	const char *class, *colour;
	bool dark;
} palette[HUE_COUNT] = {
	[HUE_STEP] = {"step", "#5c6675", true},    [HUE_RANGE] = {"range", "#e8cf7d", false},
	[HUE_OTHER] = {"other", "#c3c9d2", false}, [HUE_OP] = {"op", "#7cc4ee", false},
	[HUE_API] = {"api", "#d795ba", false},     [HUE_COMPUTE] = {"compute", "#0072b2", true},
	[HUE_COMM] = {"comm", "#d55e00", true},    [HUE_MEMORY] = {"memory", "#00916a", true},
	[HUE_SYNC] = {"sync", "#e69f00", false},
};

enum hue
svg_hue(struct str field)
{
	for (enum hue hue = 0; field.len && hue < HUE_COUNT; hue++)
		if (palette[hue].class[0] == field.ptr[0] && str_is(field, palette[hue].class))
			return hue;
	return HUE_OTHER;
}

const char *
svg_class(enum hue hue)
{
	return palette[hue].class;
}

const char *
svg_colour(enum hue hue)
{
	return palette[hue].colour;
}

void
svg_put_palette(void)
{
	for (int hue = 0; hue < HUE_COUNT; hue++)
		buf_printf(&out_buf, "%s{\"name\":\"%s\",\"colour\":\"%s\",\"dark\":%s}",
		           hue ? "," : "\"hues\":[", palette[hue].class, palette[hue].colour,
		           palette[hue].dark ? "true" : "false");
	out_str(STR("]"));
}

int
svg_width(const struct format_options *options)
{
	if (options->width < 0)
		return DEFAULT_WIDTH;
	if (options->width < LEAST_WIDTH || options->width > MOST_WIDTH)
		msg_fail("--width: a picture is %d to %d pixels wide", LEAST_WIDTH, MOST_WIDTH);
	return (int)options->width;
}

void
svg_begin(int width, int height, const char *title, const char *summary)
{
	int top = title ? 0 : HEADING;

	buf_printf(
		&out_buf,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"tp\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 %d %d %d\" font-family=\"system-ui,Helvetica,Arial,sans-serif\" "
		"font-size=\"11\" role=\"img\" aria-label=\"%s\">\n" STYLE
		"<rect class=\"b\" fill=\"#fff\" width=\"%d\" height=\"%d\"/>\n",
		width, height - top, top, width, height - top, summary, width, height);
	if (title) {
		buf_printf(&out_buf,
		           "<text class=\"t\" fill=\"#1c2128\" x=\"%d\" y=\"26\" font-size=\"16\" "
		           "font-weight=\"600\">",
		           SVG_MARGIN);
		markup_between("", title, "</text>\n");
	}
	buf_printf(&out_buf, "<text class=\"m\" fill=\"#59636e\" x=\"%d\" y=\"46\">%s</text>\n",
	           SVG_MARGIN, summary);
}

void
svg_legend(int width, unsigned hues)
{
	int x = width - SVG_MARGIN + 8;

	for (int hue = HUE_COUNT - 1; hue >= 0; hue--) {
		if (!(hues & 1U << hue))
			continue;
		x -= 26 + 7 * (int)strlen(palette[hue].class) + (hue == HUE_COMM ? 8 : 0);
		/* A narrow picture has no room beside the summary. */
		int y = width < 1000 ? 60 : 46;

		buf_printf(
			&out_buf,
			"<rect x=\"%d\" y=\"%d\" width=\"10\" height=\"10\" rx=\"2\" fill=\"%s\"/>"
			"<text class=\"t\" fill=\"#1c2128\" x=\"%d\" y=\"%d\">%s</text>\n",
			x, y - 9, palette[hue].colour, x + 14, y, palette[hue].class);
	}
}

void
svg_end(void)
{
	out_str(STR("</svg>"));
	out_line();
}

void
svg_empty(int width, const char *title, const char *message)
{
	svg_begin(width, SVG_TOP, title, message);
	svg_end();
}

/* Neighbours stay apart by a hairline. */
static void
put_rect(struct box box)
{
	buf_printf(&out_buf, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
	           box.x, box.y, box.width - MIN(box.width / 5, 0.7), box.height,
	           box.tint ? box.tint : palette[box.hue].colour);
}

void
svg_plain_box(struct box box)
{
	put_rect(box);
	out_line();
}

/* About the width of a byte of text in the widest of the usual fonts, DejaVu Sans. */
static double
advance(char c)
{
	if (c & 0x80)
		return (c & 0xf0) == 0xc0 ? 7.5 : c & 0x40 ? 11 : 0;
	if (strchr("fijlrtIJ.,:;'|()[]/\\- ", c))
		return 3.9;
	return strchr("mwMW@%<>=+#~", c) ? 10 : c >= 'A' && c <= 'Z' ? 7.7 : 6.8;
}

/* How many bytes at the start of `text` fit `room`. */
static size_t
fitting_length(struct str text, double room)
{
	size_t len = 0;

	while (len < text.len && (room -= advance(text.ptr[len])) >= 0)
		len++;
	return len;
}

bool
svg_fits(struct str field, double room)
{
	return fitting_length(field, room) == field.len;
}

void
svg_text(struct str field, double room)
{
	struct buf text = {0};

	cell_put_text(&text, field);
	if (!svg_fits(buf_str(&text), room)) {
		text.len = fitting_length(buf_str(&text), room - 10);
		buf_add(&text, STR("\u2026"));
	}
	markup_text(buf_str(&text));
	buf_free(&text);
}

static void
put_label(struct box box, struct str name, double room)
{
	bool is_kernel = box.hue == HUE_COMPUTE || box.hue == HUE_COMM || str_starts(name, "void ");
	struct buf brief = {0};

	if (is_kernel && !svg_fits(name, room)) {
		kernel_name_put_brief(&brief, name);
		name = buf_str(&brief);
	}
	buf_printf(&out_buf, "<text x=\"%.0f\" y=\"%d\" fill=\"%s\">", box.x + 3,
	           box.y + box.height / 2 + 4, palette[box.hue].dark ? "#fff" : "#111");
	svg_text(name, room);
	out_str(STR("</text>"));
	buf_free(&brief);
}

size_t
svg_box(struct box box, struct str name, struct str figures)
{
	double room = box.width - 5;
	size_t start = out_buf.len;

	out_str(STR("<g><title>"));
	markup_field(name, SVG_TOOLTIP_WIDTH);
	out_str(STR("&#10;"));
	markup_text(figures);
	out_str(STR("</title>"));
	put_rect(box);
	if (room >= SHORTEST_LABEL || svg_fits(name, room))
		put_label(box, name, room);
	out_str(STR("</g>"));
	size_t len = out_buf.len - start;

	out_line();
	return len;
}
