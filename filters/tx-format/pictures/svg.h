/* What the pictures share: their frame, colours, legend and labelled boxes. Sizes are pixels. */
#ifndef SVG_H
#define SVG_H

#include "writer.h"

#define SVG_MARGIN 16
/* Where a picture's own content starts, under its heading and legend. */
#define SVG_TOP 62
#define SVG_TOOLTIP_WIDTH 240

/* A record's class, in the order of a track's rows. */
enum hue {
	HUE_STEP,
	HUE_RANGE,
	HUE_OTHER,
	HUE_OP,
	HUE_API,
	HUE_COMPUTE,
	HUE_COMM,
	HUE_MEMORY,
	HUE_SYNC,
	HUE_COUNT
};

struct box {
	double x, width;
	int y, height;
	enum hue hue;
	const char *tint; /* NULL, or a light colour in place of the hue's */
};

/* That of a `class` field. */
enum hue svg_hue(struct str field);
const char *svg_class(enum hue hue);
const char *svg_colour(enum hue hue);
/* Writes the member "hues" of a JSON object: each one's class, colour and darkness. */
void svg_put_palette(void);
/* The picture's width; one out of range is fatal. */
int svg_width(const struct format_options *options);
/* `title` is any text, and NULL leaves the heading to a page. `summary` must be safe. */
void svg_begin(int width, int height, const char *title, const char *summary);
/* Names the hues whose bits are set. */
void svg_legend(int width, unsigned hues);
void svg_end(void);
/* A whole picture that says that it is empty. */
void svg_empty(int width, const char *title, const char *message);
bool svg_fits(struct str field, double room);
/* Writes a field as text, cut to `room`. */
void svg_text(struct str field, double room);
/* A box with what fits of the field `name`; its tooltip adds `figures`. Returns the bytes. */
size_t svg_box(struct box box, struct str name, struct str figures);
/* A box alone. */
void svg_plain_box(struct box box);

#endif
