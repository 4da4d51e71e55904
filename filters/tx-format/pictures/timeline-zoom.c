/*
 * The slices and samples of a timeline as data for a page's script, which zooms. While they take
 * too many bytes, neighbours within a grain of time become one block, and the grain grows. A
 * stretch in the middle is never merged, nor one around each moment of --zoom-at, so even the
 * largest trace shows its real slices there.
 */
#include <inttypes.h>

#include "mem.h"
#include "pictures/markup.h"
#include "pictures/timeline.h"

#define MOST_TRACKS 300
/* Hundreds of streams must leave room for the host. */
#define MOST_WORK_TRACKS 240
#define MOST_PLOTS 12
#define MOST_LANES 3000
#define DEFAULT_DEPTH 64
#define LABEL_WIDTH 80
#define FIRST_GRAIN 256
/* A block takes at least three bytes, and seldom over twenty. */
#define BYTES_A_BLOCK 4
#define BYTES_A_SPARED_SLICE 32
/* The script knows these three. */
#define LEVELS 1000000
#define SHADES 31
enum form { FORM_SLICE, FORM_MERGED, FORM_UNENDED, FORMS };

/* Times count from the start of the timeline. */
struct block {
	uint64_t start, end;
	union {
		struct {
			double busy, longest;
		};
		struct {
			uint32_t low, high, last;
		};
	};
	uint32_t count, name; /* that of its longest slice */
	bool spared, unended;
};

/* Blocks that do not overlap, in order of time. */
struct lane {
	struct lane *next; /* the one below it in its band */
	struct block *blocks;
	size_t count, cap;
	unsigned coarseness; /* its grain is this many times the timeline's */
	bool is_plot;
	struct buf text;
};

struct zoom {
	struct names names;
	size_t name_bytes, block_bytes;
	int64_t most_depth, too_deep;
	struct strip *strips[MOST_TRACKS];
	struct lane lanes[MOST_LANES];
	size_t strip_count, lane_count, block_count;
	double grain;
	uint64_t seen, spare_from, spare_to; /* counts of slices */
	uint64_t spared_start, spared_end;
	struct moments moments;
	uint64_t left_to_spare[MOST_DETAILED];
	double lead; /* how long before its moment a stretch begins */
};

void
timeline_zoom_start(struct timeline *timeline, const struct format_options *options)
{
	struct zoom *zoom = timeline->zoom = mem_alloc(sizeof *zoom);

	zoom->names = names_start();
	zoom->name_bytes = options->zoom_size / 4;
	zoom->block_bytes = options->zoom_size - zoom->name_bytes;
	zoom->most_depth = options->depth ? options->depth : DEFAULT_DEPTH;
	zoom->moments = options->detailed;
	timeline->names = &zoom->names;
}

void
timeline_zoom_choose(struct timeline *timeline)
{
	struct zoom *zoom = timeline->zoom;
	uint64_t slices = 0, plots = 0, spared = zoom->block_bytes / BYTES_A_SPARED_SLICE;

	for (size_t i = 0; i < timeline->strips.count && zoom->strip_count < MOST_TRACKS; i++) {
		struct strip *strip = timeline->shown[i];

		if (strip->hues & WORK_HUES && i >= MOST_WORK_TRACKS)
			continue;
		if (strip->is_plot && (++plots > MOST_PLOTS || (plots > 1 && !strip->changes)))
			break;
		strip->zooms = true;
		slices += strip->is_plot ? 0 : (uint64_t)strip->count;
		zoom->strips[zoom->strip_count++] = strip;
	}
	if (zoom->moments.count) {
		uint64_t each = (spared /= 2) / zoom->moments.count;

		for (size_t i = 0; i < zoom->moments.count; i++)
			zoom->left_to_spare[i] = each;
		zoom->lead = timeline_between(timeline->start, timeline->end) * (double)each / 4 /
		             (double)MAX(slices, 1);
	}
	zoom->spare_from = (slices - MIN(spared, slices)) / 2;
	zoom->spare_to = zoom->spare_from + MIN(spared, slices);
}

/* True if `block` became a part of `before`. */
static bool
absorb(const struct zoom *zoom, const struct lane *lane, struct block *before,
       const struct block *block)
{
	if (before->spared || block->spared ||
	    (double)(block->end - before->start) >= zoom->grain * lane->coarseness)
		return false;
	before->end = block->end;
	before->count += MIN(block->count, UINT32_MAX - before->count);
	if (lane->is_plot) {
		before->low = MIN(before->low, block->low);
		before->high = MAX(before->high, block->high);
		before->last = block->last;
		return true;
	}
	before->busy += block->busy;
	before->name = block->longest > before->longest ? block->name : before->name;
	before->longest = MAX(before->longest, block->longest);
	return true;
}

/* False if the grain is already longer than any trace. */
static bool
coarsen(struct zoom *zoom)
{
	if (zoom->grain > (double)UINT64_MAX)
		return false;
	zoom->grain = MAX(zoom->grain * 1.4, FIRST_GRAIN);
	for (struct lane *lane = zoom->lanes; lane < zoom->lanes + zoom->lane_count; lane++) {
		size_t kept = 1;

		for (size_t i = 1; i < lane->count; i++)
			if (!absorb(zoom, lane, &lane->blocks[kept - 1], &lane->blocks[i]))
				lane->blocks[kept++] = lane->blocks[i];
		zoom->block_count -= lane->count - kept;
		lane->count = kept;
		if (lane->cap > 2 * kept) {
			lane->cap = kept;
			lane->blocks = mem_resize(lane->blocks, kept, sizeof *lane->blocks);
		}
	}
	return true;
}

static void
add_block(struct zoom *zoom, struct lane *lane, struct block block)
{
	if (lane->count && absorb(zoom, lane, &lane->blocks[lane->count - 1], &block))
		return;
	MEM_ROOM(lane->blocks, lane->count, lane->cap);
	lane->blocks[lane->count++] = block;
	zoom->block_count++;
	while (zoom->block_count > zoom->block_bytes / BYTES_A_BLOCK + MOST_LANES && coarsen(zoom))
		;
}

/*
 * The first lane of the band that is free at `start`, or NULL. Device work keeps the most detail,
 * and slices of no class, which are mostly Python's frames, the least.
 */
static struct lane *
free_lane(struct zoom *zoom, struct strip *strip, unsigned band, uint64_t start)
{
	struct lane **link = &strip->lanes[band];

	for (int64_t depth = 1; *link && (*link)->blocks[(*link)->count - 1].end > start; depth++) {
		if (depth == zoom->most_depth)
			return NULL;
		link = &(*link)->next;
	}
	/* Deep stacks must leave room for the first lanes of other tracks. */
	size_t room = link == &strip->lanes[band] ? MOST_LANES : MOST_LANES / 2;

	if (!*link && zoom->lane_count < room) {
		*link = &zoom->lanes[zoom->lane_count++];
		(*link)->is_plot = strip->is_plot;
		(*link)->coarseness = strip->is_plot        ? 4
		                      : band == HUE_COMPUTE ? 1
		                      : band == HUE_OTHER   ? 32
		                                            : 4;
	}
	return *link;
}

/* Counts a slice that starts at `ts`, which is `start` after the timeline's. */
static bool
spares(struct zoom *zoom, int64_t ts, uint64_t start)
{
	uint64_t number = zoom->seen++;

	if (number >= zoom->spare_from && number < zoom->spare_to) {
		zoom->spared_start = number == zoom->spare_from ? start : zoom->spared_start;
		zoom->spared_end = start;
		return true;
	}
	bool spared = false;

	for (size_t i = 0; i < zoom->moments.count; i++) {
		int64_t moment = zoom->moments.list[i];

		if (zoom->left_to_spare[i] &&
		    (ts >= moment || timeline_between(ts, moment) < zoom->lead)) {
			zoom->left_to_spare[i]--;
			spared = true;
		}
	}
	return spared;
}

void
timeline_zoom_add(struct timeline *timeline, struct strip *strip, int64_t start, struct mark mark)
{
	struct zoom *zoom = timeline->zoom;
	struct block block = {.start = (uint64_t)start - (uint64_t)timeline->start, .count = 1};
	struct lane *lane = free_lane(zoom, strip, mark.band, block.start);

	block.end = block.start;
	if (strip->is_plot && strip->high / 2 > strip->low / 2) {
		/* Halves, since the difference of two doubles may not be one. */
		double share =
			(mark.value / 2 - strip->low / 2) / (strip->high / 2 - strip->low / 2);

		block.low = block.high = block.last = (uint32_t)(share * LEVELS);
	} else if (!strip->is_plot) {
		if (mark.band != BAND_INSTANTS)
			block.end += (uint64_t)MIN(mark.end, timeline->end) - (uint64_t)start;
		block.busy = block.longest = (double)(block.end - block.start);
		block.name = mark.name;
		block.unended = mark.unended;
		block.spared = spares(zoom, start, block.start);
	}
	if (lane)
		add_block(zoom, lane, block);
	else
		zoom->too_deep++;
}

/* Five bits a character, the lowest first; the last character is from the first half. */
static void
put_number(struct buf *to, uint64_t number)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (; number >= 32; number /= 32)
		buf_add_char(to, digits[32 + number % 32]);
	buf_add_char(to, digits[number]);
}

static void
put_block(const struct zoom *zoom, struct lane *lane, const struct block *block, uint64_t after)
{
	uint64_t length = block->end - block->start;
	enum form form = block->count > 1 ? FORM_MERGED
	                 : block->unended ? FORM_UNENDED
	                                  : FORM_SLICE;

	put_number(&lane->text, block->start - after);
	put_number(&lane->text, length);
	if (lane->is_plot) {
		put_number(&lane->text, block->last);
		put_number(&lane->text, block->last - block->low);
		put_number(&lane->text, block->high - block->last);
		return;
	}
	put_number(&lane->text, (uint64_t)names_place(&zoom->names, block->name) * FORMS + form);
	if (form == FORM_MERGED) {
		put_number(&lane->text, block->count);
		put_number(&lane->text,
		           length ? (uint64_t)(block->busy / (double)length * SHADES) : 0);
	}
}

/* Gives each lane its text, and returns the bytes of all. */
static size_t
encode(struct zoom *zoom)
{
	size_t bytes = 0;

	for (struct lane *lane = zoom->lanes; lane < zoom->lanes + zoom->lane_count; lane++) {
		lane->text.len = 0;
		for (size_t i = 0; i < lane->count; i++)
			put_block(zoom, lane, &lane->blocks[i], i ? lane->blocks[i - 1].end : 0);
		bytes += lane->text.len;
	}
	return bytes;
}

/* A slice that was spared counts for more than a merged block, however short it is. */
static double
weight_of(const struct zoom *zoom, const struct lane *lane, const struct block *block)
{
	return block->busy / lane->coarseness + (block->spared ? 2 * zoom->grain : 0);
}

static void
list_names(struct zoom *zoom)
{
	for (struct lane *lane = zoom->lanes; lane < zoom->lanes + zoom->lane_count; lane++)
		for (size_t i = 0; i < lane->count && !lane->is_plot; i++)
			names_weigh(&zoom->names, lane->blocks[i].name,
			            weight_of(zoom, lane, &lane->blocks[i]));
	names_list(&zoom->names, zoom->name_bytes);
}

static void
put_lanes(const struct strip *strip)
{
	const char *comma = "";

	out_str(STR(",\"lanes\":["));
	for (int band = 0; band < BANDS; band++) {
		for (const struct lane *lane = strip->lanes[band]; lane; lane = lane->next) {
			buf_printf(&out_buf, "%s\n[%d,\"", comma, band);
			out_str(buf_str(&lane->text));
			out_str(STR("\"]"));
			comma = ",";
		}
	}
	out_str(STR("]"));
}

static void
put_strip(struct timeline *timeline, const struct strip *strip, bool starts_group)
{
	out_str(STR("{\"name\":"));
	markup_put_json(&out_buf, strip->name, LABEL_WIDTH);
	out_str(STR(",\"tid\":"));
	markup_put_json(&out_buf, strip->track->tid, LABEL_WIDTH / 4);
	if (starts_group) {
		out_str(STR(",\"group\":"));
		markup_put_json(&out_buf, timeline_group_name(timeline, strip->track->group),
		                LABEL_WIDTH);
	}
	if (strip->is_plot)
		buf_printf(&out_buf, ",\"plot\":{\"low\":%.17g,\"high\":%.17g}", strip->low,
		           strip->high);
	put_lanes(strip);
	out_str(STR("}"));
}

void
timeline_zoom_write(struct timeline *timeline)
{
	struct zoom *zoom = timeline->zoom;

	if (!timeline->has_slices)
		return;
	list_names(zoom);
	while (encode(zoom) > zoom->block_bytes && coarsen(zoom))
		;
	timeline_order(zoom->strips, zoom->strip_count);
	buf_printf(&out_buf,
	           "<template class=\"timeline\">{\"start\":\"%" PRId64 "\",\"length\":%.0f,"
	           "\"tracksLeftOut\":%zu,\"slicesLeftOut\":%" PRId64 ",",
	           timeline->start, timeline_between(timeline->start, timeline->end),
	           timeline->strips.count - zoom->strip_count, zoom->too_deep);
	if (zoom->grain > 0)
		buf_printf(&out_buf, "\"spared\":[%" PRIu64 ",%" PRIu64 "],", zoom->spared_start,
		           zoom->spared_end);
	svg_put_palette();
	out_str(STR(",\"names\":["));
	out_str(buf_str(&zoom->names.list));
	out_str(STR("],\"tracks\":["));
	for (size_t i = 0; i < zoom->strip_count; i++) {
		out_str(i ? STR(",") : STR(""));
		out_line();
		put_strip(timeline, zoom->strips[i],
		          !i || zoom->strips[i]->track->group != zoom->strips[i - 1]->track->group);
	}
	out_str(STR("]}</template>\n"));
}

void
timeline_zoom_free(struct zoom *zoom)
{
	for (size_t i = 0; i < zoom->lane_count; i++) {
		mem_free(zoom->lanes[i].blocks);
		buf_free(&zoom->lanes[i].text);
	}
	names_free(&zoom->names);
	mem_free(zoom);
}
