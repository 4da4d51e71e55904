/* Ranks for a source that holds several processes of one job and states none. */
#ifndef PROCESS_RANKS_H
#define PROCESS_RANKS_H

#include "sink/sink.h"

struct track_owner {
	int64_t pid, scope; /* `scope` tells equal pids apart */
	bool communicates;  /* on this track */
};

typedef struct track_owner track_owner_finder(const struct sink *out, const struct track *track);

/*
 * If no track has a rank and several processes communicate, gives the tracks of those processes
 * ranks from 0 in the order of their pids, with a warning about `file`.
 */
void process_ranks_assign(struct sink *out, const char *file, track_owner_finder *owner_of);

#endif
