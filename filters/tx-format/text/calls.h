/* The call tree: records summed by their `stack`, for -t tree, folded and flame. */
#ifndef CALLS_H
#define CALLS_H

#include "base/number.h"
#include "base/table.h"
#include "pictures/svg.h"
#include "text/cell.h"

struct call {
	struct call *parent, *first_child, *next; /* the largest child is first */
	struct str name;                          /* as a field */
	int64_t count, depth;                     /* the root's depth is 0 */
	int128 self, total;
	int128 self_before, before, after; /* with --base: by that column, and by the weight */
	enum hue hue;
	double x; /* the flame graph's own, as is `row` */
	int row;
};

struct calls {
	struct call *root;
	enum cell_style style;  /* of the weights */
	bool includes_children; /* the column that weighs a call */
	int stack_col, name_col, kind_col, class_col, count_col, weight_col, base_col;
	int64_t most_depth;
	bool merge;
	struct table known;
	struct buf key, frame;
};

struct calls calls_start(struct rec *in, const struct format_options *options);
void calls_add(struct calls *calls, struct rec *in);
/* After the last record: sets `self` and `total`, and orders the children. */
void calls_finish(struct calls *calls);
/* The three above, on all the records. */
struct calls calls_read(struct rec *in, const struct format_options *options);
/* The call after this one, depth first, which is its child only with `descend`; NULL at the end. */
struct call *calls_next(const struct call *call, bool descend);
/* Appends a weight as people read it. */
void calls_put_weight(const struct calls *calls, struct buf *to, int128 weight);
void calls_free(struct calls *calls);

/*
 * In flame.c. `title` is as svg_begin takes it. Without one it is for a page: it has a bounded
 * size, and if it is deep, calls that do not branch share a box.
 */
void flame_draw(const struct calls *calls, int width, const char *title);
/* In flame-zoom.c. Writes nothing if there is nothing to draw. */
void flame_zoom_write(const struct calls *calls);

#endif
