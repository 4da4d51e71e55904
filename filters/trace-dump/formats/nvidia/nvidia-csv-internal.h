/*
 * The tables that ncu and nsys stats print. They go to standard output, so other text stands
 * around them. That text is the program's own, and no message may show it.
 */
#ifndef NVIDIA_CSV_INTERNAL_H
#define NVIDIA_CSV_INTERNAL_H

#include "containers/csv/csv-table.h"
#include "formats/nvidia/nvidia-internal.h"

struct printed_table {
	struct csv_table csv;
	const char *const *first_names;
	bool restarted; /* the header was repeated before this row */
};

/* True if the cells of a line near the start of the input begin with these names. */
bool printed_table_probe(struct input *in, const char *const *first_names);
/* Skips to that line, wherever it is. Close `csv` whatever this returns. */
bool printed_table_open(struct printed_table *table, struct input *in,
                        const char *const *first_names);
bool printed_table_next(struct printed_table *table);
/* By how many places the point moves to make nanoseconds of this unit; -1 if it is no time. */
int nvidia_time_places(struct str unit);

#endif
