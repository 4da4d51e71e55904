/* A flame graph in SVG, with the root on top and the largest call on the left. */
#include <inttypes.h>

#include "mem.h"
#include "text/calls.h"
#include "text/text.h"

#define ROW 17
/* Pixels; narrower calls of one parent are drawn as one. */
#define NARROWEST 1.5
#define MOST_ROWS 1000
/* On a page. flame.js folds in the same way. */
#define MOST_UNFOLDED_ROWS 12
#define MOST_PAGE_ROWS 60
#define MOST_PAGE_BOXES 1200
#define MOST_PAGE_LABEL_BYTES 250000

struct flame {
	const struct calls *calls;
	double scale; /* pixels for a unit of weight */
	double narrowest;
	int most_rows;
	bool folds;
	size_t label_bytes; /* that are left */
	struct buf name, figures;
};

struct extent {
	int rows;
	size_t boxes;
	unsigned hues;
};

static bool
is_drawn(const struct flame *flame, const struct call *call)
{
	return (double)call->total * flame->scale >= flame->narrowest &&
	       call->row <= flame->most_rows;
}

/* The last call that shares the box of `call`. What has a class, such as a kernel, has its own. */
static struct call *
end_of_box(const struct flame *flame, struct call *call)
{
	int128 total = call->total;

	while (flame->folds && call->parent && call->first_child &&
	       call->first_child->hue == HUE_OTHER && call->hue == HUE_OTHER &&
	       (double)(total - call->first_child->total) * flame->scale < NARROWEST)
		call = call->first_child;
	return call;
}

/* Python's frames, such as "model.py(12): forward", say less than modules and operators do. */
static bool
is_source_frame(struct str name)
{
	return str_starts(name, "<") || text_find(name, STR("): "));
}

/* The frames of a box, without those of source code if it has others. */
static struct str
name_of_box(struct flame *flame, const struct call *first, const struct call *last)
{
	flame->name.len = 0;
	for (int all = 0; all < 2 && !flame->name.len; all++) {
		for (const struct call *call = first; call != last->first_child;
		     call = call->first_child) {
			if (!all && is_source_frame(call->name))
				continue;
			buf_add(&flame->name, flame->name.len ? STR(" \u203a ") : STR(""));
			buf_add(&flame->name, call->name);
		}
	}
	return buf_str(&flame->name);
}

static void
put_labelled(struct flame *flame, struct box box, struct str name)
{
	if (!flame->label_bytes) {
		svg_plain_box(box);
		return;
	}
	size_t bytes = svg_box(box, name, buf_str(&flame->figures));

	flame->label_bytes -= MIN(bytes, flame->label_bytes);
}

/* Deeper for a larger share of the larger side. Blue and red differ for colour-blind readers. */
static const char *
change_tint(const struct call *call)
{
	static const char *const less[] = {"#d3e4f4", "#a6cbec", "#6faee0"};
	static const char *const more[] = {"#f9dcd0", "#f4b39b", "#ec8566"};
	double change =
		(double)(call->after - call->before) / (double)MAX(call->after, call->before);
	double size = change < 0 ? -change : change;

	if (size < 0.02)
		return "#e2e4e8";
	return (change < 0 ? less : more)[(size >= 0.1) + (size >= 0.3)];
}

static void
put_change(const struct calls *calls, struct buf *to, const struct call *call)
{
	calls_put_weight(calls, to, call->before);
	buf_add(to, STR(" to "));
	calls_put_weight(calls, to, call->after);
	if (!call->before)
		return;
	buf_add(to, call->after > call->before ? STR(", +") : STR(", "));
	number_put_percent(to, number_whole(call->after - call->before),
	                   number_whole(call->before));
	buf_add_char(to, '%');
}

static void
put_figures(const struct calls *calls, struct buf *to, const struct call *call)
{
	calls_put_weight(calls, to, call->total);
	buf_add(to, STR(", "));
	number_put_percent(to, number_whole(call->total), number_whole(calls->root->total));
	buf_add_char(to, '%');
	if (call->first_child && call->self) {
		buf_add(to, STR(", self "));
		calls_put_weight(calls, to, call->self);
	}
	if (call->count)
		buf_printf(to, ", count %" PRId64, call->count);
}

static void
put_box(struct flame *flame, const struct call *call, struct str name)
{
	/* Frames of no class differ a little by name, so that the eye can follow one. */
	static const char *const tints[] = {"#f1e3c8", "#ead7b5", "#e4d9c6", "#f3dcbf"};
	struct box box = {call->x,
	                  (double)call->total * flame->scale,
	                  SVG_TOP + call->row * ROW,
	                  ROW - 1,
	                  call->hue,
	                  NULL};

	flame->figures.len = 0;
	if (flame->calls->base_col >= 0) {
		put_change(flame->calls, &flame->figures, call);
		box.hue = HUE_OTHER;
		box.tint = change_tint(call);
	} else {
		put_figures(flame->calls, &flame->figures, call);
		if (call->hue == HUE_OTHER)
			box.tint = tints[table_hash(name) % LENGTH(tints)];
	}
	put_labelled(flame, box, name);
}

/* Gives the children their places, and draws those that are too narrow as one. */
static void
place_children(struct flame *flame, const struct call *box, struct call *child)
{
	struct call rest = {.row = box->row + 1, .x = box->x};
	size_t count = 0;

	for (; child && is_drawn(flame, child); child = child->next) {
		child->x = rest.x;
		rest.x += (double)child->total * flame->scale;
	}
	for (; child; child = child->next, count++) {
		rest.hue = !count || rest.hue == child->hue ? child->hue : HUE_OTHER;
		rest.total += child->total;
		rest.before += child->before;
		rest.after += child->after;
	}
	if (!is_drawn(flame, &rest))
		return;
	flame->name.len = 0;
	buf_printf(&flame->name, "%zu small calls", count);
	put_box(flame, &rest, buf_str(&flame->name));
}

/* Gives the calls their rows, and measures the boxes or draws them too. */
static struct extent
walk_boxes(struct flame *flame, bool draw)
{
	struct extent extent = {0};

	for (struct call *call = flame->calls->root; call;) {
		extent.rows = MAX(extent.rows, call->row + 1);
		if (!is_drawn(flame, call)) {
			call = calls_next(call, false);
			continue;
		}
		struct call *last = end_of_box(flame, call);

		/* Those that part from a folded run are too narrow to draw, but the walk meets
		 * them. */
		for (struct call *up = last; up != call->parent; up = up->parent)
			for (struct call *child = up->first_child; child; child = child->next)
				child->row = call->row + 1;
		extent.boxes++;
		extent.hues |= 1U << call->hue;
		if (draw) {
			put_box(flame, call, name_of_box(flame, call, last));
			place_children(flame, call, last->first_child);
		}
		call = calls_next(last, true);
	}
	return extent;
}

static void
fit_to_page(struct flame *flame)
{
	flame->most_rows = MOST_PAGE_ROWS;
	flame->label_bytes = MOST_PAGE_LABEL_BYTES;
	flame->folds = walk_boxes(flame, false).rows > MOST_UNFOLDED_ROWS;
	while (walk_boxes(flame, false).boxes > MOST_PAGE_BOXES)
		flame->narrowest *= 2;
}

void
flame_draw(const struct calls *calls, int width, const char *title)
{
	struct call *root = calls->root;

	if (!root->total) {
		svg_empty(width, title, "Nothing to draw: the input has no slice with a length.");
		return;
	}
	struct flame flame = {.calls = calls,
	                      .scale = (width - 2 * SVG_MARGIN) / (double)root->total,
	                      .narrowest = NARROWEST,
	                      .most_rows = MOST_ROWS,
	                      .label_bytes = SIZE_MAX};

	if (!title)
		fit_to_page(&flame);
	struct extent extent = walk_boxes(&flame, false);

	if (calls->base_col >= 0) {
		put_change(calls, &flame.figures, root);
		buf_add(&flame.figures,
		        STR("; red grew and blue shrank, and width is the larger side"));
		extent.hues = 0;
	} else {
		calls_put_weight(calls, &flame.figures, root->total);
		buf_add(&flame.figures, STR(" in all; callers are above what they call"));
	}
	if (flame.folds)
		buf_add(&flame.figures, STR("; calls that do not branch share a box"));
	svg_begin(width, SVG_TOP + extent.rows * ROW + SVG_MARGIN, title, buf_cstr(&flame.figures));
	svg_legend(width, extent.hues & ~(1U << HUE_OTHER));
	root->x = SVG_MARGIN;
	walk_boxes(&flame, true);
	svg_end();
	buf_free(&flame.name);
	buf_free(&flame.figures);
}

static void
write_flame(struct rec *in, const struct format_options *options)
{
	int width = svg_width(options);
	struct calls calls = calls_read(in, options);

	flame_draw(&calls, width, options->title ? options->title : "Flame graph");
	calls_free(&calls);
}

const struct writer flame_writer = {"flame", write_flame};
