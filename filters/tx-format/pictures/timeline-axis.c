#include "pictures/timeline-axis.h"

#include <math.h>

#include "mem.h"

#define PIXELS_A_STEP 80

/* The least of 1, 2 and 5 times a power of ten that is at least `size`. */
static double
round_up(double size)
{
	double power = pow(10, floor(log10(size)));

	return power * (size <= power ? 1 : size <= 2 * power ? 2 : size <= 5 * power ? 5 : 10);
}

void
axis_put_value(double value, enum cell_style style)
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
	axis_put_value(time, timeline->in_ticks ? CELL_PLAIN : CELL_LENGTH);
	out_str(STR("</text>\n"));
}

void
axis_put_times(const struct timeline *timeline, int top, int bottom)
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

struct scale
axis_scale(const struct strip *plot, int steps)
{
	struct scale scale = {MIN(plot->low, 0), MAX(plot->high, 0), 1};
	double range = scale.high - scale.low;

	if (steps == 1 || range < 1e-300 || range > 1e300)
		return scale;
	double step = round_up(range / steps), below = floor(scale.low / step),
	       above = ceil(scale.high / step);

	return (struct scale){below * step, above * step, (int)(above - below)};
}

void
axis_put_values(const struct timeline *timeline, const struct strip *plot, struct scale scale,
                int y, int height)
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
		axis_put_value(fabs(value) < (scale.high / 2 - scale.low / 2) * 1e-9 ? 0 : value,
		               plot->style);
		out_str(STR("</text>\n"));
	}
}
