/* Nests the host's operators and calls by thread, as trace-depth does where there is no track. */
#ifndef CALLS_H
#define CALLS_H

#include "record/span.h"

/*
 * `outermost` gets the calls that no other call is around. `self`, unless it is NULL, gets what
 * `trace-depth --self | trace-stat -g name --value self,dur` gives for the operators.
 */
struct calls *calls_new(struct rec *in, const char *outermost, const char *self);
/* Takes each slice, in order of time. */
void calls_add(struct calls *calls, struct span span);
void calls_finish(struct calls *calls);

#endif
