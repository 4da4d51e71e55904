/* The longest gaps in the work of devices, and what the host was doing during each. */
#ifndef LONGEST_GAPS_H
#define LONGEST_GAPS_H

#include "record/span.h"

/* The names are fields, as trace-gaps(1) describes them under --longest. */
struct long_gap {
	int64_t start, end;
	struct str host_name, host_parent, host_stack;
};

struct longest *longest_new(struct rec *in, size_t count);
/* The current record is work that ends a gap of `wait`. */
void longest_add_gap(struct longest *longest, int64_t end, int64_t wait);
/* The current record is a slice on the host. */
void longest_add_host(struct longest *longest, struct span span);
/* After the last record. */
void longest_finish(struct longest *longest);
/* Gives the next longest gap, and makes the work that ends it the current record. */
bool longest_next(struct longest *longest, struct long_gap *next);

#endif
