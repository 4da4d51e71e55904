/* The edges of a window: as the user states them, and as each source resolves them. */
#ifndef BOUNDS_H
#define BOUNDS_H

#include "cli.h"
#include "record/span.h"

enum bound_kind {
	BOUND_NONE,
	BOUND_ABSOLUTE,
	BOUND_OFFSET,
	BOUND_PERCENT,
	BOUND_MARKER,
	BOUND_SLICE
};

struct bound {
	enum bound_kind kind;
	int64_t value;     /* nanoseconds, or 10^-12 percent */
	struct buf marker; /* a name, as a field */
};

struct bounds {
	struct bound start, end;
	int64_t nth; /* from 1; 0 if the marker must be unique */
};

/* From the first start to the last end of some records. */
struct extent {
	int64_t first, last;
	uint64_t count;
};

struct sighting {
	int64_t count;
	struct span span;
};

struct window {
	struct extent all, kept;
	struct sighting markers[2][2]; /* of the start and the end; on the host and on a device */
	int64_t start, end;            /* an open edge is INT64_MIN or INT64_MAX */
};

/* For a struct bound. */
cli_parser bound_of_time, bound_of_marker, bound_of_slice;

/* Notes the current record if a bound names it. */
void bounds_look_at(const struct bounds *bounds, struct window *window, struct span span,
                    struct str name, bool on_device);
/* Sets the window's edges. A missing marker, or an end not after the start, is fatal. */
void bounds_resolve(const struct bounds *bounds, struct window *window, const char *source);
void bounds_warn_outside(const struct bounds *bounds, const struct window *window,
                         const char *source);
void window_report(const struct window *window, const char *source);

static inline void
extent_add(struct extent *extent, struct span span)
{
	int64_t end = span.unended ? span.start : span.end;

	if (!extent->count++)
		extent->first = extent->last = span.start;
	extent->first = span.start < extent->first ? span.start : extent->first;
	extent->last = end > extent->last ? end : extent->last;
}

#endif
