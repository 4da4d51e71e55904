/* Reads many files in two halves at once, with the output and messages of reading them in turn. */
#ifndef TWO_THREADS_H
#define TWO_THREADS_H

#include "plan/sources.h"
#include "sink/sink-owner.h"

/*
 * Reads the plan into `sources->out`, which it makes. Returns the sink that holds the later
 * sources, or NULL if a second thread would not have paid.
 */
struct sink *two_threads_read(struct sources *sources, const struct plan *plan,
                              struct sink_options options);

#endif
