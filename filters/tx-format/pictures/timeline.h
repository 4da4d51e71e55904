/*
 * The timeline picture. Records are sorted while the range of time is learnt (timeline.c), then
 * summed into pixels (timeline-fill.c), which are drawn (timeline-draw.c). A page also
 * gets them as data for its script (timeline-zoom.c).
 */
#ifndef TIMELINE_H
#define TIMELINE_H

#include "base/heap.h"
#include "pictures/names.h"
#include "pictures/svg.h"
#include "record/span.h"
#include "text/cell.h"
#include "viewers/tracks.h"

#define TIMELINE_LEFT 200

#define WORK_HUES (1U << HUE_COMPUTE | 1U << HUE_COMM | 1U << HUE_MEMORY)

/* A track has a band of rows for each class; work shares one, and instants have the last. */
enum { BAND_INSTANTS = HUE_COUNT, BANDS };

struct row {
	struct row *next;
	float *cover[HUE_COUNT]; /* NULL, or the share of each pixel that the hue fills */
	int64_t free_at;
	int y;
};

struct plot_pixel {
	double low, high, last;
	bool set;
};

/* What has one label: the slices of a track, or the plot of a counter. */
struct strip {
	const struct track *track;
	struct str name;
	size_t index;
	int64_t count;
	double busy; /* the sum of its slices */
	bool is_plot, shown, zooms;

	unsigned hues, bands; /* sets of bits */
	struct row *rows[BANDS];
	struct lane *lanes[BANDS]; /* timeline-zoom.c's own */

	enum cell_style style;
	double low, high, last;
	int64_t changes;
	bool holds; /* a value lasts until the next, not for a stated time */
	struct plot_pixel *pixels;
};

/* In the sorter, by its start, with the name after it if it may be wide enough to show. */
struct mark {
	int64_t end;
	union {
		double value;
		uint32_t name; /* its id, if the timeline zooms */
	};
	uint32_t strip;
	uint8_t hue, band;
	bool unended;
};

/* One of the longest slices, which are drawn one by one. */
struct detail {
	struct mark mark;
	int64_t start;
	struct row *row;
	struct buf name;
};

struct timeline {
	int width, pixels; /* of the picture, and of its time axis */
	int64_t most_rows, most_depth;
	struct tracks tracks;
	struct table strips;
	struct sorter *marks;
	int64_t count, start, end;
	uint64_t step; /* that divides the time between any two samples */
	int64_t first_sample;
	bool has_slices, has_samples, binned, in_ticks, too_deep;

	struct span_columns span_cols;
	struct columns value_cols, key_cols;
	int name_col, class_col, value_col;
	struct buf key;

	/* NULL, unless timeline_zoom_start set them. */
	struct zoom *zoom;
	struct names *names;

	/* Set by timeline_fill. */
	struct strip **shown; /* from the top */
	size_t shown_count;
	struct detail *details;
	struct heap by_length; /* of the details */
};

/* True if the records have a column that places them in time. */
bool timeline_fits(struct rec *in);
struct timeline timeline_start(struct rec *in, const struct format_options *options);
void timeline_add(struct timeline *timeline, struct rec *in);
/* Chooses the strips to show, and fills their pixels. */
void timeline_fill(struct timeline *timeline);
/* After the last record. `title` is as svg_begin takes it. */
void timeline_draw(struct timeline *timeline, const char *title);
void timeline_free(struct timeline *timeline);
/* Puts strips in the order that they have on the picture. */
void timeline_order(struct strip **strips, size_t count);
/* As a field, in `key`. */
struct str timeline_group_name(struct timeline *timeline, const struct group *group);

/* Before the first record: makes timeline_fill keep what timeline_zoom_write needs. */
void timeline_zoom_start(struct timeline *timeline, const struct format_options *options);
/* For timeline_fill: `shown` has all strips, the most interesting first. Marks come in order. */
void timeline_zoom_choose(struct timeline *timeline);
void timeline_zoom_add(struct timeline *timeline, struct strip *strip, int64_t start,
                       struct mark mark);
/* After timeline_draw. Writes nothing for a timeline that has only plots. */
void timeline_zoom_write(struct timeline *timeline);
void timeline_zoom_free(struct zoom *zoom);

/* Times can be further apart than int64 holds. */
static inline double
timeline_between(int64_t start, int64_t end)
{
	return (double)((uint64_t)end - (uint64_t)start);
}

/* In pixels from the start of the axis. */
static inline double
timeline_x(const struct timeline *timeline, int64_t ts)
{
	return timeline_between(timeline->start, ts) * timeline->pixels /
	       timeline_between(timeline->start, timeline->end);
}

#endif
