/* Compares records, one by one, with the rows of a golden file. */
#ifndef GOLDEN_H
#define GOLDEN_H

#include "rec.h"

struct golden_options {
	const char *path;
	const char *substring; /* the columns that need only contain what is wanted */
	bool prefix;
};

/* Adds the columns `record`, `differs` and `wanted` to `in`. */
struct golden *golden_open(struct rec *in, const struct golden_options *options);
/* False if the current record is not the next row; then it sets those columns. */
bool golden_matches(struct golden *golden, int64_t record);
/* Frees it. False, with the first fault in `why`, if a record differed or a row is left over. */
bool golden_close(struct golden *golden, struct buf *why);

#endif
