/* A roofline in SVG: each record's FLOP/s against its FLOPs a byte, under its device's peaks. */
#include <math.h>
#include <stdlib.h>

#include "mem.h"
#include "pictures/markup.h"
#include "pictures/svg.h"
#include "text/cell.h"

#define LEFT 76
#define PLOT_HEIGHT 520
#define BOTTOM (SVG_TOP + 12 + PLOT_HEIGHT)
#define MOST_POINTS 2000
#define MOST_ROOFS 8
#define MOST_LABELS 16
#define LARGEST_RADIUS 20
#define LABEL_ROOM 260
#define LINE 13
/* Figures outside this range, or its inverse, are refused, so that an axis has few decades. */
#define LARGEST_FIGURE 1e30

/* Its text is as fields are. */
struct point {
	struct buf op, shape;
	double total, intensity, rate, roof; /* `roof` is the rate that it could reach, or 0 */
	enum hue hue;
};

/* `flops` is 0 where only the bandwidth is known. */
struct roof {
	double flops, bytes;
	struct buf name;
};

/* Powers of ten. */
struct axis {
	double low, high;
};

struct area {
	double left, right, top, bottom;
};

struct plot {
	struct point *points;
	size_t count, cap, roof_count, taken_count;
	struct roof roofs[MOST_ROOFS];
	double all_time;
	struct axis x, y;
	int right;
	struct area taken[2 * MOST_LABELS + MOST_ROOFS]; /* by labels and the circles they name */
};

/* 0 if it is absent. */
static double
figure(const struct rec *in, int col)
{
	struct str text = rec_get(in, col);
	struct number number = {0};
	bool is_number = !text.len || number_parse(text, &number);
	double value = number_double(number);

	if (!is_number || (value != 0 && !(value >= 1 / LARGEST_FIGURE && value <= LARGEST_FIGURE)))
		rec_fail(in, "%.*s is '%.*s', not a number from 0 to 1e30",
		         STR_SHOWN(in->columns[col].name), STR_SHOWN(text));
	return value;
}

static int
by_time(const void *a, const void *b)
{
	const struct point *first = a, *second = b;

	if (first->total != second->total)
		return first->total < second->total ? 1 : -1;
	return str_cmp(buf_str(&first->shape), buf_str(&second->shape));
}

static void
keep_largest(struct plot *plot, size_t count)
{
	if (plot->count)
		qsort(plot->points, plot->count, sizeof *plot->points, by_time);
	for (; plot->count > count; plot->count--) {
		buf_free(&plot->points[plot->count - 1].op);
		buf_free(&plot->points[plot->count - 1].shape);
	}
}

/* Types with the same peaks share a roof, which is named for the first. */
static void
add_roof(struct plot *plot, struct roof roof, struct str device, struct str type)
{
	size_t i = 0;

	for (; i < plot->roof_count; i++)
		if (plot->roofs[i].bytes == roof.bytes &&
		    (plot->roofs[i].flops == roof.flops || roof.flops == 0 ||
		     plot->roofs[i].flops == 0))
			break;
	if (i == MOST_ROOFS ||
	    (i < plot->roof_count && (roof.flops == 0 || plot->roofs[i].flops > 0)))
		return;
	buf_free(&plot->roofs[i].name);
	buf_printf(&roof.name, "%.*s%s%.*s", STR_SHOWN(device), device.len && type.len ? " " : "",
	           STR_SHOWN(type));
	plot->roofs[i] = roof;
	plot->roof_count = MAX(plot->roof_count, i + 1);
}

static void
read_points(struct plot *plot, struct rec *in)
{
	int op = rec_need(in, "op"), total = rec_need(in, "total"), flops = rec_need(in, "flops"),
	    bytes = rec_need(in, "bytes"), shape = rec_find(in, "shape"),
	    peak_flops = rec_find(in, "peak_flops"), peak_bytes = rec_find(in, "peak_bytes"),
	    device = rec_find(in, "device"), type = rec_find(in, "type");

	while (rec_next(in)) {
		struct point point = {.total = figure(in, total), .hue = HUE_OTHER};
		struct roof roof = {.flops = figure(in, peak_flops),
		                    .bytes = figure(in, peak_bytes)};
		double work = figure(in, flops), traffic = figure(in, bytes);

		plot->all_time += point.total;
		if (point.total == 0 || work == 0 || traffic == 0)
			continue;
		point.intensity = work / traffic;
		point.rate = work / point.total * 1e9;
		if (roof.bytes > 0) {
			bool computes = roof.flops > 0 && roof.flops < roof.bytes * point.intensity;

			point.roof = computes ? roof.flops : roof.bytes * point.intensity;
			point.hue = computes ? HUE_COMPUTE : HUE_MEMORY;
			add_roof(plot, roof, rec_get(in, device), rec_get(in, type));
		}
		buf_add(&point.op, rec_get(in, op));
		buf_add(&point.shape, rec_get(in, shape));
		MEM_ROOM(plot->points, plot->count, plot->cap);
		plot->points[plot->count++] = point;
		if (plot->count == (size_t)2 * MOST_POINTS)
			keep_largest(plot, MOST_POINTS);
	}
	keep_largest(plot, MOST_POINTS);
}

static void
widen(struct axis *axis, double value)
{
	axis->low = fmin(axis->low, log10(value) - 0.2);
	axis->high = fmax(axis->high, log10(value) + 0.2);
}

/* Specks far from the rest would squeeze what matters into a corner, so they are left out. */
static double
drop_specks(struct plot *plot)
{
	double drawn = 0;
	size_t count = plot->count;

	for (size_t i = 0; i < count; i++)
		drawn += plot->points[i].total;
	for (double spare = drawn / 200; plot->points[count - 1].total <= spare; count--) {
		spare -= plot->points[count - 1].total;
		drawn -= plot->points[count - 1].total;
	}
	keep_largest(plot, count);
	return drawn;
}

static void
fit_axes(struct plot *plot)
{
	plot->x = plot->y = (struct axis){INFINITY, -INFINITY};
	for (size_t i = 0; i < plot->count; i++) {
		widen(&plot->x, plot->points[i].intensity);
		widen(&plot->y, plot->points[i].rate);
		widen(&plot->y, fmax(plot->points[i].rate, plot->points[i].roof));
	}
	for (const struct roof *roof = plot->roofs; roof < plot->roofs + plot->roof_count; roof++) {
		if (roof->flops > 0) {
			widen(&plot->x, roof->flops / roof->bytes / 4);
			widen(&plot->x, roof->flops / roof->bytes * 4);
			widen(&plot->y, roof->flops);
		}
	}
	plot->x = (struct axis){floor(plot->x.low), ceil(plot->x.high)};
	plot->y.low = floor(plot->y.low);
}

static double
x_of(const struct plot *plot, double intensity)
{
	return LEFT + (log10(intensity) - plot->x.low) / (plot->x.high - plot->x.low) *
	                      (plot->right - LEFT);
}

static double
y_of(const struct plot *plot, double rate)
{
	return BOTTOM - (log10(rate) - plot->y.low) / (plot->y.high - plot->y.low) * PLOT_HEIGHT;
}

static void
put_muted(double x, double y, const char *anchor)
{
	buf_printf(&out_buf,
	           "<text class=\"m\" fill=\"#59636e\" x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">",
	           x, y, anchor);
}

static void
put_axes(const struct plot *plot)
{
	const char *grid = "<path class=\"g\" stroke=\"#e1e4e8\" d=";

	for (int power = (int)plot->x.low; power <= plot->x.high; power++) {
		double x = x_of(plot, pow(10, power));

		buf_printf(&out_buf, "%s\"M%.1f %dv-%d\"/>", grid, x, BOTTOM, PLOT_HEIGHT);
		put_muted(x, BOTTOM + 16, "middle");
		buf_printf(&out_buf, "%g</text>\n", pow(10, power));
	}
	for (int power = (int)plot->y.low; power <= plot->y.high; power++) {
		double y = y_of(plot, pow(10, power));

		buf_printf(&out_buf, "%s\"M%d %.1fH%d\"/>", grid, LEFT, y, plot->right);
		put_muted(LEFT - 6, y + 4, "end");
		buf_printf(&out_buf, "%g</text>\n", pow(10, power - 12));
	}
	put_muted((LEFT + plot->right) / 2.0, BOTTOM + 34, "middle");
	out_str(STR("FLOPs for each byte moved</text>\n<g transform=\"rotate(-90)\">"));
	put_muted(PLOT_HEIGHT / 2.0 - BOTTOM, SVG_MARGIN + 6, "middle");
	out_str(STR("TFLOP/s</text></g>\n"));
}

/* Takes the area for a label, unless it leaves the plot or meets one that is taken. */
static bool
take(struct plot *plot, struct area area)
{
	if (area.left < LEFT || area.right > plot->right ||
	    area.top < BOTTOM - PLOT_HEIGHT - LINE || area.bottom > BOTTOM)
		return false;
	for (const struct area *other = plot->taken; other < plot->taken + plot->taken_count;
	     other++)
		if (area.left < other->right && other->left < area.right &&
		    area.top < other->bottom && other->top < area.bottom)
			return false;
	plot->taken[plot->taken_count++] = area;
	return true;
}

static double
text_width(struct str field)
{
	int width = 10;

	while (width < LABEL_ROOM && !svg_fits(field, width))
		width += 10;
	return width;
}

static void
put_label(struct area area, struct str field, const char *anchor)
{
	buf_printf(&out_buf,
	           "<text class=\"t\" fill=\"#1c2128\" x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">",
	           strcmp(anchor, "end") ? area.left : area.right, area.bottom - 3, anchor);
	svg_text(field, LABEL_ROOM);
	out_str(STR("</text>\n"));
}

static void
put_roof(const struct plot *plot, const struct roof *roof)
{
	double last = pow(10, plot->x.high);
	double first = fmax(pow(10, plot->x.low), pow(10, plot->y.low) / roof->bytes);
	double top =
		roof->flops > 0 ? roof->flops : fmin(pow(10, plot->y.high), last * roof->bytes);
	double ridge = top / roof->bytes, y = y_of(plot, top);

	if (first >= ridge)
		return;
	buf_printf(&out_buf,
	           "<path fill=\"none\" stroke=\"#7d8794\" stroke-width=\"2\" "
	           "d=\"M%.1f %.1fL%.1f %.1fH%.1f\"/>\n",
	           x_of(plot, first), y_of(plot, first * roof->bytes), x_of(plot, ridge), y,
	           x_of(plot, roof->flops > 0 ? last : ridge));
	if (roof->flops > 0) {
		put_muted(plot->right + 4, y + 4, "start");
		buf_printf(&out_buf, "%.4g</text>\n", roof->flops / 1e12);
	}
}

/* The roofs are named in the upper left corner, which is above them and so is empty. */
static void
put_roof_name(struct plot *plot, const struct roof *roof, size_t line)
{
	double top = BOTTOM - PLOT_HEIGHT + 4 + (double)line * (LINE + 2);

	plot->taken[plot->taken_count++] =
		(struct area){LEFT, LEFT + 1.5 * LABEL_ROOM, top, top + LINE};
	buf_printf(&out_buf, "<text class=\"t\" fill=\"#1c2128\" x=\"%d\" y=\"%.0f\">", LEFT + 8,
	           top + LINE - 3);
	svg_text(buf_str(&roof->name), LABEL_ROOM);
	out_str(roof->name.len ? STR(": ") : STR(""));
	if (roof->flops > 0)
		buf_printf(&out_buf, "%g TFLOP/s, ", roof->flops / 1e12);
	buf_printf(&out_buf, "%g GB/s</text>\n", roof->bytes / 1e9);
}

static double
radius_of(const struct plot *plot, const struct point *point)
{
	return fmax(2.5, LARGEST_RADIUS * sqrt(point->total / plot->points[0].total));
}

static void
put_point(const struct plot *plot, const struct point *point)
{
	out_str(STR("<g><title>"));
	markup_field(buf_str(&point->op), SVG_TOOLTIP_WIDTH);
	out_str(STR("&#10;"));
	markup_field(buf_str(&point->shape), SVG_TOOLTIP_WIDTH);
	out_str(STR("&#10;"));
	display_put_length(&out_buf, point->total);
	buf_printf(&out_buf, ", %.4g TFLOP/s, %.4g GB/s", point->rate / 1e12,
	           point->rate / point->intensity / 1e9);
	if (point->roof > 0)
		buf_printf(&out_buf, ", %.0f%% of its roof", 100 * point->rate / point->roof);
	buf_printf(&out_buf,
	           "</title><circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" fill=\"%s\" "
	           "fill-opacity=\"0.55\" stroke=\"%s\"/></g>",
	           x_of(plot, point->intensity), y_of(plot, point->rate), radius_of(plot, point),
	           svg_colour(point->hue), svg_colour(point->hue));
	out_line();
}

static struct area
circle_of(const struct plot *plot, const struct point *point)
{
	double x = x_of(plot, point->intensity), y = y_of(plot, point->rate),
	       radius = radius_of(plot, point);

	return (struct area){x - radius, x + radius, y - radius, y + radius};
}

/* The largest circles get their name beside them, on a side that is free. */
static void
put_labels(struct plot *plot)
{
	size_t count = MIN(plot->count, MOST_LABELS);

	for (size_t i = 0; i < count; i++)
		plot->taken[plot->taken_count++] = circle_of(plot, &plot->points[i]);
	for (size_t i = 0; i < count; i++) {
		struct area circle = circle_of(plot, &plot->points[i]);
		struct str name = buf_str(&plot->points[i].op);

		name = str_after(name, str_starts(name, "aten::") ? strlen("aten::") : 0);
		double width = text_width(name), top = (circle.top + circle.bottom - LINE) / 2;
		double left = (circle.left + circle.right - width) / 2;
		const struct area sides[] = {
			{circle.right + 3, circle.right + 3 + width, top, top + LINE},
			{circle.left - 3 - width, circle.left - 3, top, top + LINE},
			{left, left + width, circle.bottom + 1, circle.bottom + 1 + LINE},
		};

		for (size_t side = 0; side < LENGTH(sides); side++) {
			if (take(plot, sides[side])) {
				put_label(sides[side], name, side == 1 ? "end" : "start");
				break;
			}
		}
	}
}

static void
draw(struct plot *plot, int width, const char *title)
{
	struct buf summary = {0};
	unsigned hues = 0;

	buf_printf(&summary, "Circles hold %.1f%% of the ",
	           100 * drop_specks(plot) / plot->all_time);
	display_put_length(&summary, plot->all_time);
	buf_add(&summary, STR(" of work; area is time, and colour the peak that bounds it"));
	fit_axes(plot);
	for (size_t i = 0; i < plot->count; i++)
		hues |= 1U << plot->points[i].hue;
	svg_begin(width, BOTTOM + 34 + SVG_MARGIN, title, buf_cstr(&summary));
	svg_legend(width, hues & ~(1U << HUE_OTHER));
	put_axes(plot);
	for (size_t i = 0; i < plot->roof_count; i++) {
		put_roof(plot, &plot->roofs[i]);
		put_roof_name(plot, &plot->roofs[i], i);
	}
	for (size_t i = 0; i < plot->count; i++)
		put_point(plot, &plot->points[i]);
	put_labels(plot);
	svg_end();
	buf_free(&summary);
}

static void
write_roofline(struct rec *in, const struct format_options *options)
{
	int width = svg_width(options);
	const char *title = options->title ? options->title : "Roofline";
	struct plot plot = {.right = width - 3 * SVG_MARGIN};

	read_points(&plot, in);
	if (options->rows > 0)
		keep_largest(&plot, (size_t)options->rows);
	if (plot.count)
		draw(&plot, width, title);
	else
		svg_empty(width, title, "Nothing to draw: no record has FLOPs, bytes and a time.");
	keep_largest(&plot, 0);
	mem_free(plot.points);
	for (size_t i = 0; i < plot.roof_count; i++)
		buf_free(&plot.roofs[i].name);
}

const struct writer roofline_writer = {"roofline", write_roofline};
