/* Chooses what a timeline shows, and sums the sorted marks into pixels. */
#include <stdlib.h>

#include "mem.h"
#include "pictures/timeline.h"
#include "spill/sorter.h"

#define DETAILS_A_PIXEL 2
#define NARROWEST_DETAIL 2.5
#define ROWS_A_PLOT 2

/* Device work, then what launches it, then other slices, then counters that change. */
static int
interest(const struct strip *strip)
{
	if (strip->is_plot)
		return strip->low < strip->high;
	return strip->hues & WORK_HUES ? 4 : strip->hues & ~(1U << HUE_OTHER) ? 3 : 2;
}

static int
by_place(const void *left, const void *right)
{
	const struct strip *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->track->group == b->track->group && a->is_plot != b->is_plot)
		return a->is_plot - b->is_plot;
	int order = tracks_compare(a->track, b->track);

	return order ? order : (a->index > b->index) - (a->index < b->index);
}

void
timeline_order(struct strip **strips, size_t count)
{
	qsort(strips, count, sizeof *strips, by_place);
}

static int
by_interest(const void *left, const void *right)
{
	const struct strip *a = *(void *const *)left, *b = *(void *const *)right;

	if (interest(a) != interest(b))
		return interest(b) - interest(a);
	if (a->changes != b->changes)
		return a->changes < b->changes ? 1 : -1;
	return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
	                            : by_place(left, right);
}

/* A stream with one long collective matters more than one with many tiny kernels. */
static int
by_interest_and_time(const void *left, const void *right)
{
	const struct strip *a = *(void *const *)left, *b = *(void *const *)right;

	if (interest(a) == interest(b) && a->busy != b->busy)
		return a->busy < b->busy ? 1 : -1;
	return by_interest(left, right);
}

/* Before a strip is filled, the least that it will take. */
static int64_t
rows_of(const struct strip *strip)
{
	int64_t count = strip->is_plot ? ROWS_A_PLOT : __builtin_popcount(strip->bands);

	for (int band = 0; band < BANDS; band++)
		for (const struct row *row = strip->rows[band]; row && row->next; row = row->next)
			count++;
	return count;
}

/* Profilers sample hundreds of counters, so beside slices those get a tenth of the rows. */
static void
keep_what_fits(struct timeline *timeline)
{
	int64_t rows = 0, plots = 0,
		most_plots =
			timeline->has_slices ? timeline->most_rows / 10 / ROWS_A_PLOT : INT64_MAX;
	size_t kept = 0;

	for (size_t i = 0; i < timeline->shown_count; i++) {
		struct strip *strip = timeline->shown[i];

		rows += rows_of(strip);
		plots += strip->is_plot;
		strip->shown = !i || (rows <= timeline->most_rows && plots <= most_plots);
		kept += strip->shown;
	}
	timeline->shown_count = kept;
}

/* The last sample of a regular series lasts as long as the others. */
static void
settle_range(struct timeline *timeline)
{
	if (!timeline->step)
		timeline->step = 1;
	if ((timeline->binned || !timeline->has_slices) &&
	    __builtin_add_overflow(timeline->end, timeline->step, &timeline->end))
		timeline->end = INT64_MAX;
	if (timeline->start == timeline->end && timeline->end == INT64_MAX)
		timeline->start--;
	else if (timeline->start == timeline->end)
		timeline->end++;
	/* The axis then gives `ts` itself. */
	if (timeline->start > 0 && timeline->start < timeline->end / 32)
		timeline->start = 0;
}

static int
pixel_at(const struct timeline *timeline, double x)
{
	return MIN((int)x, timeline->pixels - 1);
}

static void
cover(struct timeline *timeline, struct row *row, int64_t start, const struct mark *mark)
{
	double left = timeline_x(timeline, start), right = timeline_x(timeline, mark->end);
	float **pixels = &row->cover[mark->hue];
	int x = pixel_at(timeline, left);

	if (!*pixels)
		*pixels = arena_alloc(&timeline->tracks.arena,
		                      (size_t)timeline->pixels * sizeof **pixels);
	/* What has no length must show too. */
	(*pixels)[x] += mark->band == BAND_INSTANTS ? 1 : left == right ? 1e-9F : 0;
	for (; x < right && x < timeline->pixels; x++)
		(*pixels)[x] += (float)(MIN(right, x + 1) - MAX(left, x));
}

/* Keeps the slice if it is among the longest, in place of one that then becomes pixels. */
static void
offer_detail(struct timeline *timeline, struct detail offered, struct str name)
{
	struct heap *heap = &timeline->by_length;
	double width = timeline_x(timeline, offered.mark.end) - timeline_x(timeline, offered.start);
	int64_t key = (int64_t)(width * 1024);
	bool full = heap->count == (size_t)timeline->pixels * DETAILS_A_PIXEL;

	if (width < NARROWEST_DETAIL || (full && key <= heap->items[0].key)) {
		cover(timeline, offered.row, offered.start, &offered.mark);
		return;
	}
	size_t slot = full ? heap_pop(heap).value : heap->count;
	struct detail *detail = &timeline->details[slot];

	if (full)
		cover(timeline, detail->row, detail->start, &detail->mark);
	offered.name = detail->name;
	offered.name.len = 0;
	buf_add(&offered.name, name);
	*detail = offered;
	heap_push(heap, key, slot);
}

static void
fill_slice(struct timeline *timeline, struct strip *strip, int64_t start, struct mark mark,
           struct str name)
{
	struct row **link = &strip->rows[mark.band];

	for (int64_t depth = 1; *link && (*link)->free_at > start && depth < timeline->most_depth;
	     depth++)
		link = &(*link)->next;
	if (!*link) {
		*link = arena_alloc(&timeline->tracks.arena, sizeof **link);
		(*link)->free_at = INT64_MIN;
	}
	struct row *row = *link;

	mark.end = mark.band == BAND_INSTANTS ? start : MIN(mark.end, timeline->end);
	timeline->too_deep |= row->free_at > start;
	if (row->free_at <= start)
		offer_detail(timeline, (struct detail){.mark = mark, .start = start, .row = row},
		             name);
	else if (row->free_at < mark.end)
		cover(timeline, row, row->free_at, &mark);
	row->free_at = MAX(row->free_at, mark.end);
}

static void
fill_sample(struct timeline *timeline, struct strip *strip, int64_t start, struct mark mark)
{
	if (timeline->binned && __builtin_add_overflow(start, timeline->step, &mark.end))
		mark.end = INT64_MAX;
	int first = pixel_at(timeline, timeline_x(timeline, start)),
	    end = (int)timeline_x(timeline, mark.end);

	if (!strip->pixels)
		strip->pixels = arena_alloc(&timeline->tracks.arena,
		                            (size_t)timeline->pixels * sizeof *strip->pixels);
	for (int x = first; x == first || x < MIN(end, timeline->pixels); x++) {
		struct plot_pixel *pixel = &strip->pixels[x];

		*pixel = (struct plot_pixel){pixel->set ? MIN(pixel->low, mark.value) : mark.value,
		                             pixel->set ? MAX(pixel->high, mark.value) : mark.value,
		                             mark.value, true};
	}
}

void
timeline_fill(struct timeline *timeline)
{
	size_t count = timeline->shown_count = timeline->strips.count;
	struct sorted item;

	settle_range(timeline);
	timeline->details =
		mem_alloc((size_t)timeline->pixels * DETAILS_A_PIXEL * sizeof *timeline->details);
	timeline->shown = mem_resize(NULL, count, sizeof *timeline->shown);
	for (size_t i = 0; i < count; i++)
		timeline->shown[i] = timeline->strips.values[i];
	qsort(timeline->shown, count, sizeof *timeline->shown,
	      timeline->zoom ? by_interest_and_time : by_interest);
	if (timeline->zoom)
		timeline_zoom_choose(timeline);
	keep_what_fits(timeline);
	while (sorter_next(timeline->marks, &item)) {
		struct mark mark;

		memcpy(&mark, item.data.ptr, sizeof mark);
		struct strip *strip = timeline->strips.values[mark.strip];

		if (strip->zooms)
			timeline_zoom_add(timeline, strip, sorter_value(item.key), mark);
		if (strip->shown && strip->is_plot)
			fill_sample(timeline, strip, sorter_value(item.key), mark);
		else if (strip->shown)
			fill_slice(timeline, strip, sorter_value(item.key), mark,
			           str_after(item.data, sizeof mark));
	}
	keep_what_fits(timeline);
	timeline_order(timeline->shown, timeline->shown_count);
}
