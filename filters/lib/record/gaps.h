/* The idle time before a piece of work, and how the call that launched the work divides it. */
#ifndef GAPS_H
#define GAPS_H

#include "base/table.h"
#include "record/columns.h"
#include "record/span.h"

#define SHORT_GAP 30000

struct latest_end {
	int64_t ts;
	bool is_known;
};

struct gap_columns {
	int launch, delay, api, op;
	int64_t short_gap;
};

struct gap_parts {
	bool is_launched;
	int64_t host_wait; /* before the call returned, if it is launched */
	size_t count;
	struct gap_part {
		const char *cause;
		int64_t wait; /* not 0 */
	} list[3];
};

/*
 * From the latest end of the group's earlier work to the start of this: 0 for its first, and
 * negative for an overrun. `latest_ends` is a table of struct latest_end.
 */
int64_t gap_before(struct table *latest_ends, struct columns *group, const struct rec *in,
                   struct span span);
/* Of the current record, which starts at `start` after a gap of `wait`. */
struct gap_parts gap_divide(const struct gap_columns *columns, const struct rec *in, int64_t start,
                            int64_t wait);

#endif
