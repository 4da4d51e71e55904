/* Counts all the records of a trace: by what they are, and by the second in which they start. */
#ifndef CENSUS_H
#define CENSUS_H

#include "record/span.h"

struct census *census_new(struct rec *in);
void census_add(struct census *census, struct span span, bool is_work);
/* The figures of trace-stat -g source,rank,kind,class,model --value ts, for trace-stat --merge. */
void census_write_kinds(const struct census *census, const char *path);
/* Writes: source count work first last latest_end. All times at or before 0 are in one row. */
void census_write_seconds(const struct census *census, const char *path);

#endif
