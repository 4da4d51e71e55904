#include "pictures/timeline-paths.h"

#include "mem.h"

#define SHADES 3
#define BLANK 0xff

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

void
paths_put_row(const struct timeline *timeline, const struct row *row, int height)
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

void
paths_put_plot(const struct timeline *timeline, const struct strip *strip, int y, int height,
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
