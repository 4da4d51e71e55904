/* For --longest: the longest gaps, and what the host was doing during each. */
#ifndef LONGEST_H
#define LONGEST_H

#include "record/span.h"

/* Adds the columns host_name, host_parent and host_stack to `in`. */
struct longest *longest_new(struct rec *in, size_t count);
/* The current record is work that ends a gap of `wait`. */
void longest_add_gap(struct longest *longest, int64_t end, int64_t wait);
/* The current record is a slice on the host. */
void longest_add_host(struct longest *longest, struct span span);
/* After the last record. */
void longest_finish(struct longest *longest);
/* Makes the work that ends the next longest gap the current record, with those columns set. */
bool longest_next(struct longest *longest, int64_t *start, int64_t *end);

#endif
