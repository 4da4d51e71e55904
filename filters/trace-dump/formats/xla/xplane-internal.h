/* The names that a plane of an XPlane file gives its events and stats, and the events with them. */
#ifndef XPLANE_INTERNAL_H
#define XPLANE_INTERNAL_H

#include "formats/xla/xla-internal.h"

struct xplane_names {
	struct xla *xla;
	struct table kinds, stats; /* by their keys in the file */
	struct arena arena;
	struct buf args;
	uint64_t serial; /* of the list of stats being read */
	bool corrupt;
};

struct xplane_names xplane_start_names(struct xla *xla);
/* Each takes an entry of the plane's map of that metadata. A fault sets `corrupt`. */
void xplane_name_event(struct xplane_names *names, struct str entry);
void xplane_name_stat(struct xplane_names *names, struct str entry);
/* Once all names are in: puts an XEvent of a line whose times count from `base_ns`. */
void xplane_put_event(struct xplane_names *names, const struct xla_line *line, int64_t base_ns,
                      struct str bytes);
/* The number in an XStat, if it has this name; else NO_NUMBER. */
int64_t xplane_find_number(struct xplane_names *names, struct str stat, const char *name);
/* Leaves the names empty, for the next plane. */
void xplane_forget_names(struct xplane_names *names);

#endif
