/* Lays out a timeline's strips, and draws them with their axes and labels. */
#include <inttypes.h>
#include <math.h>

#include "mem.h"
#include "pictures/markup.h"
#include "pictures/timeline.h"
#include "text/text.h"

#define AXIS_HEIGHT 24
#define GROUP_HEIGHT 22
#define ROW_HEIGHT 17
#define INSTANTS_HEIGHT 7
#define STRIP_GAP 3
#define LOW_PLOT 36
#define HIGH_PLOT 200
#define PLOT_HEADING 30
#define LABEL_WIDTH (TIMELINE_LEFT - SVG_MARGIN - 10)
/* Tooltips stop here, so that long names cannot make the file large. */
#define DETAIL_BYTES_A_PIXEL 500
#define PIXELS_A_STEP 80
#define SHADES 3
#define BLANK 0xff

/* Round values from `low` to `high` in `steps` steps. It includes 0. */
struct scale {
	double low, high;
	int steps;
};

/* The least of 1, 2 and 5 times a power of ten that is at least `size`. */
static double
round_up(double size)
{
	double power = pow(10, floor(log10(size)));

	return power * (size <= power ? 1 : size <= 2 * power ? 2 : size <= 5 * power ? 5 : 10);
}

/* Writes a value to four figures, with a unit of time or a prefix such as M. */
static void
put_value(double value, enum cell_style style)
{
	static const char *const times[] = {" ns", " us", " ms", " s", NULL};
	static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E", NULL};
	const char *const *unit = style == CELL_LENGTH ? times : prefixes;

	for (; unit[1] && fabs(value) >= 1000 && fabs(value) < 1e21; unit++)
		value /= 1000;
	buf_printf(&out_buf, "%.*g%s%s", fabs(value) < 1e4 || fabs(value) >= 1e10 ? 4 : 10, value,
	           value == 0 ? "" : *unit,
	           style == CELL_PERCENT || style == CELL_CHANGE ? "%" : "");
}

static void
put_time(const struct timeline *timeline, double x, int y, double time)
{
	bool at_edge = x > timeline->width - 28;

	buf_printf(&out_buf,
	           "<text class=\"m\" fill=\"#59636e\" x=\"%.0f\" y=\"%d\" text-anchor=\"%s\">",
	           at_edge ? timeline->width - 2 : x, y, at_edge ? "end" : "middle");
	put_value(time, timeline->in_ticks ? CELL_PLAIN : CELL_LENGTH);
	out_str(STR("</text>\n"));
}

/* Lines from `top` to `bottom`, with times since the start above them and, if far apart, below. */
static void
put_time_axis(const struct timeline *timeline, int top, int bottom)
{
	double length = timeline_between(timeline->start, timeline->end);
	double step = round_up(MAX(length * PIXELS_A_STEP / timeline->pixels, 1));

	for (int i = 0; i * step <= length; i++) {
		double x = TIMELINE_LEFT + floor(i * step / length * timeline->pixels);

		buf_printf(&out_buf, "<path class=\"g\" stroke=\"#dde1e6\" d=\"M%.1f %dV%d\"/>",
		           x + 0.5, top - 3, bottom);
		put_time(timeline, x, top - 7, i * step);
		if (bottom - top > 500)
			put_time(timeline, x, bottom + 13, i * step);
	}
}

/* A scale of about `steps` steps that holds the plot's values. */
static struct scale
scale_of(const struct strip *plot, int steps)
{
	struct scale scale = {MIN(plot->low, 0), MAX(plot->high, 0), 1};
	double range = scale.high - scale.low;

	if (steps == 1 || range < 1e-300 || range > 1e300)
		return scale;
	double step = round_up(range / steps), below = floor(scale.low / step),
	       above = ceil(scale.high / step);

	return (struct scale){below * step, above * step, (int)(above - below)};
}

/* Lines and values for a plot that starts at `y`. */
static void
put_value_axis(const struct timeline *timeline, const struct strip *plot, struct scale scale, int y,
               int height)
{
	for (int i = 0; i <= scale.steps; i++) {
		int level = y + height - (2 * height * i / scale.steps + 1) / 2;
		double value =
			scale.low / scale.steps * (scale.steps - i) + scale.high / scale.steps * i;

		buf_printf(
			&out_buf,
			"<path class=\"g\" stroke=\"#dde1e6\" d=\"M%d %d.5h%d\"/>"
			"<text class=\"m\" fill=\"#59636e\" x=\"%d\" y=\"%d\" text-anchor=\"end\">",
			TIMELINE_LEFT, level, timeline->pixels, TIMELINE_LEFT - 6, level + 4);
		put_value(fabs(value) < (scale.high / 2 - scale.low / 2) * 1e-9 ? 0 : value,
		          plot->style);
		out_str(STR("</text>\n"));
	}
}

static uint8_t
ink_at(const struct row *row, int x)
{
	float most = 0, all = 0;
	int best = 0;

	for (int hue = 0; hue < HUE_COUNT; hue++) {
		float share = row->cover[hue] ? row->cover[hue][x] : 0;

		best = share > most ? hue : best;
		most = MAX(most, share);
		all += share;
	}
	return all > 0 ? (uint8_t)(best * SHADES + (all > 0.3F) + (all > 0.75F)) : BLANK;
}

/* A line as thick as the row, so that a run of pixels is one move and one length. */
static void
put_runs(const uint8_t *inks, int count, int ink, int y, int height)
{
	static const char *const opacities[SHADES] = {".45", ".7", "1"};
	int pen = 0;

	buf_printf(&out_buf,
	           "<path stroke=\"%s\" stroke-opacity=\"%s\" stroke-width=\"%d\" d=\"M%d %d",
	           svg_colour((enum hue)(ink / SHADES)), opacities[ink % SHADES], height,
	           TIMELINE_LEFT, y + height / 2);
	for (int x = 0; x < count; x++) {
		int start = x;

		while (x < count && inks[x] == ink)
			x++;
		if (x > start) {
			buf_printf(&out_buf, "m%d 0h%d", start - pen, x - start);
			pen = x;
		}
	}
	out_str(STR("\"/>"));
	out_line();
}

/* Each pixel takes the hue that fills most of it, paler where much of it is empty. */
static void
put_row_pixels(const struct timeline *timeline, const struct row *row, int height)
{
	uint8_t *inks = mem_alloc((size_t)timeline->pixels);

	for (int x = 0; x < timeline->pixels; x++)
		inks[x] = ink_at(row, x);
	for (int ink = 0; ink < HUE_COUNT * SHADES; ink++)
		if (memchr(inks, ink, (size_t)timeline->pixels))
			put_runs(inks, timeline->pixels, ink, row->y, height);
	mem_free(inks);
}

struct pen {
	int x, level; /* pixels above the plot's bottom */
	int height;
	double low, high;
};

static int
level_of(const struct pen *pen, double value)
{
	/* Halves, since the difference of two doubles may not be one. */
	double range = pen->high / 2 - pen->low / 2;

	return range > 0 ? (int)((value / 2 - pen->low / 2) / range * pen->height + 0.5) : 0;
}

static void
step_to(struct pen *pen, int x, double value)
{
	int level = level_of(pen, value);

	if (level == pen->level)
		return;
	if (x > pen->x)
		buf_printf(&out_buf, "h%d", x - pen->x);
	buf_printf(&out_buf, "v%d", pen->level - level);
	pen->x = x;
	pen->level = level;
}

/* A line with the area under it, between the values `low` at the bottom and `high` at the top. */
static void
put_plot_pixels(const struct timeline *timeline, const struct strip *strip, int y, int height,
                double low, double high)
{
	struct pen pen = {.height = height, .low = low, .high = high};

	while (strip->holds && !strip->pixels[pen.x].set)
		pen.x++;
	pen.level = level_of(&pen, 0);
	buf_printf(&out_buf,
	           "<path class=\"c\" stroke=\"#0072b2\" fill=\"#0072b2\" fill-opacity=\".18\" "
	           "stroke-linejoin=\"round\" d=\"M%d.5 %d.5",
	           TIMELINE_LEFT + pen.x, y + height - pen.level);
	for (int x = pen.x; x < timeline->pixels; x++) {
		const struct plot_pixel *pixel = &strip->pixels[x];

		if (pixel->set) {
			step_to(&pen, x, pixel->last == pixel->low ? pixel->high : pixel->low);
			step_to(&pen, x, pixel->last == pixel->low ? pixel->low : pixel->high);
			step_to(&pen, x, pixel->last);
		} else if (!strip->holds) {
			step_to(&pen, x, 0);
		}
	}
	buf_printf(&out_buf, "h%dv%d\"/>", timeline->pixels - 1 - pen.x,
	           pen.level - level_of(&pen, 0));
	out_line();
}

/* A few plots with no slices are a chart, and get the room for a scale. */
static bool
is_chart(const struct timeline *timeline)
{
	return !timeline->has_slices && timeline->shown_count <= 8;
}

static bool
starts_group(const struct timeline *timeline, size_t i)
{
	const struct group *group = timeline->shown[i]->track->group;

	if (timeline->tracks.groups.count == 1)
		return !i && (group->rank.len || group->process.len || group->device.len);
	return !i || group != timeline->shown[i - 1]->track->group;
}

/* Gives the rows of a strip at `y` their places, and returns its height. */
static int
place_strip(const struct timeline *timeline, struct strip *strip, int y)
{
	int height = STRIP_GAP;

	if (strip->is_plot)
		return !is_chart(timeline)         ? LOW_PLOT
		       : timeline->shown_count > 2 ? HIGH_PLOT * 2 / 3
		                                   : HIGH_PLOT;
	for (int band = 0; band < BANDS; band++) {
		for (struct row *row = strip->rows[band]; row; row = row->next) {
			row->y = y + height;
			height += band == BAND_INSTANTS ? INSTANTS_HEIGHT : ROW_HEIGHT;
		}
	}
	return MAX(height, STRIP_GAP + ROW_HEIGHT) + STRIP_GAP - 1;
}

struct str
timeline_group_name(struct timeline *timeline, const struct group *group)
{
	struct buf *name = &timeline->key;

	name->len = 0;
	tracks_put_group_name(&timeline->tracks, group, name);
	if (group->pid.len && !str_eq(group->pid, group->process) && !group->device.len)
		buf_printf(name, " (pid %.*s)", STR_SHOWN(group->pid));
	return buf_str(name);
}

static void
put_group(struct timeline *timeline, const struct group *group, int y)
{
	buf_printf(&out_buf,
	           "<rect class=\"z\" fill=\"#eef0f3\" x=\"%d\" y=\"%d\" width=\"%d\" "
	           "height=\"%d\" rx=\"3\"/>"
	           "<text class=\"t\" fill=\"#1c2128\" x=\"%d\" y=\"%d\" font-weight=\"600\">",
	           SVG_MARGIN, y + 2, timeline->width - 2 * SVG_MARGIN, GROUP_HEIGHT - 3,
	           SVG_MARGIN + 6, y + 15);
	svg_text(timeline_group_name(timeline, group), timeline->width * 0.8);
	out_str(STR("</text>\n"));
}

/* Leaves the text open. */
static void
open_label(const struct strip *strip, int y, double room)
{
	buf_printf(&out_buf, "<text class=\"t\" fill=\"#1c2128\" x=\"%d\" y=\"%d\"><title>",
	           SVG_MARGIN + 6, y + 15);
	markup_field(strip->name, SVG_TOOLTIP_WIDTH);
	if (strip->track->tid.len) {
		out_str(STR(", tid "));
		svg_text(strip->track->tid, LABEL_WIDTH);
	}
	buf_printf(&out_buf, "&#10;%" PRId64 " record%s</title>", strip->count,
	           strip->count == 1 ? "" : "s");
	svg_text(strip->name, room);
}

static void
put_plot(const struct timeline *timeline, const struct strip *strip, int y, int height)
{
	bool chart = is_chart(timeline);
	int top = y + (chart ? PLOT_HEADING : 4), inner = y + height - top - (chart ? 10 : 3);
	struct scale scale = scale_of(strip, chart ? inner / 25 : 1);

	open_label(strip, y, chart ? timeline->width - 200 : LABEL_WIDTH);
	buf_printf(&out_buf,
	           chart ? "<tspan class=\"m\" fill=\"#59636e\" dx=\"%d\">"
	                 : "<tspan class=\"m\" fill=\"#59636e\" x=\"%d\" dy=\"14\">",
	           chart ? 10 : SVG_MARGIN + 6);
	put_value(strip->low, strip->style);
	if (strip->low < strip->high) {
		out_str(STR(" to "));
		put_value(strip->high, strip->style);
	}
	out_str(STR("</tspan></text>\n"));
	if (chart)
		put_value_axis(timeline, strip, scale, top, inner);
	put_plot_pixels(timeline, strip, top, inner, scale.low, scale.high);
}

static void
put_slices(const struct timeline *timeline, const struct strip *strip, int y)
{
	struct str tid = strip->track->tid;

	open_label(strip, y, LABEL_WIDTH);
	/* Threads often share a name. */
	if (tid.len && !text_find(strip->name, tid) &&
	    svg_fits(strip->name, LABEL_WIDTH - 6 - 7 * (double)tid.len)) {
		out_str(STR("<tspan class=\"m\" fill=\"#59636e\" dx=\"6\">"));
		svg_text(tid, LABEL_WIDTH);
		out_str(STR("</tspan>"));
	}
	out_str(STR("</text>\n"));
	for (int band = 0; band < BANDS; band++)
		for (const struct row *row = strip->rows[band]; row; row = row->next)
			put_row_pixels(timeline, row,
			               (band == BAND_INSTANTS ? INSTANTS_HEIGHT : ROW_HEIGHT) - 1);
}

/* Returns where the strips end. */
static int
walk_strips(struct timeline *timeline, bool draw)
{
	int y = SVG_TOP + AXIS_HEIGHT;

	for (size_t i = 0; i < timeline->shown_count; i++) {
		struct strip *strip = timeline->shown[i];
		bool first = starts_group(timeline, i);

		if (first && draw)
			put_group(timeline, strip->track->group, y);
		else if (i && draw)
			buf_printf(&out_buf,
			           "<path class=\"g\" stroke=\"#dde1e6\" d=\"M%d %d.5H%d\"/>\n",
			           SVG_MARGIN, y, timeline->width - SVG_MARGIN);
		y += first ? GROUP_HEIGHT : 0;
		int height = place_strip(timeline, strip, y);

		if (draw && strip->is_plot)
			put_plot(timeline, strip, y, height);
		else if (draw)
			put_slices(timeline, strip, y);
		y += height;
	}
	return y;
}

/* Returns the bytes of a box with a name. */
static size_t
put_detail(struct timeline *timeline, const struct detail *detail, bool with_name)
{
	double left = timeline_x(timeline, detail->start);
	struct box box = {TIMELINE_LEFT + left, timeline_x(timeline, detail->mark.end) - left,
	                  detail->row->y,       ROW_HEIGHT - 1,
	                  detail->mark.hue,     NULL};
	struct buf *figures = &timeline->key;

	if (!with_name) {
		svg_plain_box(box);
		return 0;
	}
	figures->len = 0;
	if (detail->mark.unended)
		buf_add(figures, STR("never ended"));
	else
		display_put_length(figures, timeline_between(detail->start, detail->mark.end));
	buf_add(figures, STR(", from "));
	display_put_length(figures, timeline_between(timeline->start, detail->start));
	return svg_box(box, buf_str(&detail->name), buf_str(figures));
}

/* The longest first. */
static void
put_details(struct timeline *timeline)
{
	struct heap *heap = &timeline->by_length;
	size_t count = heap->count, bytes = 0;
	/* A page has the names in its script's data too. */
	size_t most_bytes =
		(size_t)timeline->pixels * DETAIL_BYTES_A_PIXEL / (timeline->zoom ? 2 : 1);

	/* Each item goes to the place that the heap gives up. */
	while (heap->count) {
		struct heap_item least = heap_pop(heap);

		heap->items[heap->count] = least;
	}
	heap->count = count;
	for (size_t i = 0; i < count; i++) {
		const struct detail *detail = &timeline->details[heap->items[i].value];

		if (((struct strip *)timeline->strips.values[detail->mark.strip])->shown)
			bytes += put_detail(timeline, detail, bytes < most_bytes);
	}
}

static void
summarise(const struct timeline *timeline, struct buf *to)
{
	double length = timeline_between(timeline->start, timeline->end);

	buf_printf(to, "%" PRId64 " record%s over ", timeline->count,
	           timeline->count == 1 ? "" : "s");
	if (timeline->in_ticks)
		buf_printf(to, "%.0f ticks", length);
	else
		display_put_length(to, length);
	if (timeline->start)
		buf_printf(to, ", from %s %" PRId64, timeline->in_ticks ? "tick" : "ts",
		           timeline->start);
}

static void
put_omissions(const struct timeline *timeline, int y)
{
	size_t hidden = timeline->strips.count - timeline->shown_count;

	buf_printf(&out_buf, "<text class=\"m\" fill=\"#59636e\" x=\"%d\" y=\"%d\">", SVG_MARGIN,
	           y);
	if (hidden)
		buf_printf(&out_buf, "%zu of %zu tracks left out (--rows). ", hidden,
		           timeline->strips.count);
	if (timeline->too_deep)
		buf_printf(&out_buf,
		           "Slices below level %" PRId64 " of their class left out (--depth).",
		           timeline->most_depth);
	out_str(STR("</text>\n"));
}

void
timeline_draw(struct timeline *timeline, const char *title)
{
	struct buf summary = {0};
	unsigned hues = 0;

	if (!timeline->strips.count) {
		svg_empty(timeline->width, title,
		          timeline->count ? "Nothing to draw: no record has a value."
		                          : "Nothing to draw: the input has no records.");
		return;
	}
	timeline_fill(timeline);
	bool omits = timeline->too_deep || timeline->shown_count < timeline->strips.count;
	int bottom = walk_strips(timeline, false), height = bottom + (omits ? 42 : 22);

	for (size_t i = 0; i < timeline->shown_count; i++)
		hues |= timeline->shown[i]->hues;
	summarise(timeline, &summary);
	svg_begin(timeline->width, height, title, buf_cstr(&summary));
	svg_legend(timeline->width, hues);
	put_time_axis(timeline, SVG_TOP + AXIS_HEIGHT, bottom);
	walk_strips(timeline, true);
	put_details(timeline);
	if (omits)
		put_omissions(timeline, height - 10);
	svg_end();
	buf_free(&summary);
}
