/* Reads many files in shares at once, with the output and messages of reading them in turn. */
#ifndef SHARES_H
#define SHARES_H

#include "plan/sources.h"
#include "sink/sink-owner.h"

#define MOST_THREADS 256

/* Reads the plan into a sink for each share, at most one a thread, and returns how many. */
size_t shares_read(struct sources *sources, const struct plan *plan, struct sink_options options,
                   struct sink *sinks[MOST_THREADS]);

#endif
