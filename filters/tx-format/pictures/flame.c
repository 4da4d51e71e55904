/* A flame graph in SVG, with the root on top and the largest call on the left. */
#include <inttypes.h>

#include "mem.h"
#include "text/calls.h"

#define ROW 17
/* Pixels; narrower calls of one parent are drawn as one. */
#define NARROWEST 1.5
#define MOST_DEPTH 1000

struct flame {
	const struct calls *calls;
	double scale; /* pixels for a unit of weight */
	struct buf name, figures;
};

static bool
is_drawn(const struct flame *flame, const struct call *call)
{
	return (double)call->total * flame->scale >= NARROWEST && call->depth <= MOST_DEPTH;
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
put_changed_box(struct flame *flame, const struct call *call)
{
	flame->figures.len = 0;
	put_change(flame->calls, &flame->figures, call);
	svg_box((struct box){call->x, (double)call->total * flame->scale,
	                     SVG_TOP + (int)call->depth * ROW, ROW - 1, HUE_OTHER,
	                     change_tint(call)},
	        call->name, buf_str(&flame->figures));
}

static void
put_box(struct flame *flame, const struct call *call)
{
	/* Frames of no class differ a little by name, so that the eye can follow one. */
	static const char *const tints[] = {"#f1e3c8", "#ead7b5", "#e4d9c6", "#f3dcbf"};
	struct buf *figures = &flame->figures;

	if (flame->calls->base_col >= 0) {
		put_changed_box(flame, call);
		return;
	}
	figures->len = 0;
	calls_put_weight(flame->calls, figures, call->total);
	buf_add(figures, STR(", "));
	number_put_percent(figures, number_whole(call->total),
	                   number_whole(flame->calls->root->total));
	buf_add_char(figures, '%');
	if (call->first_child && call->self) {
		buf_add(figures, STR(", self "));
		calls_put_weight(flame->calls, figures, call->self);
	}
	if (call->count)
		buf_printf(figures, ", count %" PRId64, call->count);
	svg_box((struct box){call->x, (double)call->total * flame->scale,
	                     SVG_TOP + (int)call->depth * ROW, ROW - 1, call->hue,
	                     call->hue == HUE_OTHER ? tints[table_hash(call->name) % LENGTH(tints)]
	                                            : NULL},
	        call->name, buf_str(figures));
}

/* Gives the children their places, and draws those that are too narrow as one. */
static void
place_children(struct flame *flame, const struct call *parent)
{
	struct call rest = {.depth = parent->depth + 1, .x = parent->x},
		    *child = parent->first_child;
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
	rest.name = buf_str(&flame->name);
	put_box(flame, &rest);
}

void
flame_draw(const struct calls *calls, int width, const char *title)
{
	struct call *root = calls->root, *call;
	int64_t depth = 0;
	unsigned hues = 0;

	if (!root->total) {
		svg_empty(width, title, "Nothing to draw: the input has no slice with a length.");
		return;
	}
	struct flame flame = {.calls = calls,
	                      .scale = (width - 2 * SVG_MARGIN) / (double)root->total};

	for (call = root; call; call = calls_next(call, is_drawn(&flame, call))) {
		depth = MAX(depth, call->depth);
		hues |= is_drawn(&flame, call) ? 1U << call->hue : 0;
	}
	if (calls->base_col >= 0) {
		put_change(calls, &flame.figures, root);
		buf_add(&flame.figures,
		        STR("; red grew and blue shrank, and width is the larger side"));
		hues = 0;
	} else {
		calls_put_weight(calls, &flame.figures, root->total);
		buf_add(&flame.figures, STR(" in all; callers are above what they call"));
	}
	svg_begin(width, SVG_TOP + (int)(depth + 1) * ROW + SVG_MARGIN, title,
	          buf_cstr(&flame.figures));
	svg_legend(width, hues & ~(1U << HUE_OTHER));
	root->x = SVG_MARGIN;
	for (call = root; call; call = calls_next(call, is_drawn(&flame, call))) {
		if (is_drawn(&flame, call)) {
			put_box(&flame, call);
			place_children(&flame, call);
		}
	}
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
