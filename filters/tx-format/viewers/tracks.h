/* Timelines as viewers list them: named, ordered, and grouped by host process or by device. */
#ifndef TRACKS_H
#define TRACKS_H

#include "base/table.h"
#include "record/columns.h"

/* Text is as in fields. `own` is for the writer. */
struct group {
	struct str source, rank, pid, process, device;
	uint64_t source_hash;
	int32_t order;
	size_t index;
	void *own;
};

struct track {
	struct group *group;
	struct str tid, name;
	size_t index;
	void *own;
};

struct tracks {
	struct table tracks, groups; /* their `values`, in order of arrival */
	struct table hosts, ranks, sources;
	struct columns track_cols, group_cols, host_cols;
	int source_col, rank_col, pid_col, process_col, tid_col, device_col, track_col, class_col;
	size_t shared_folder; /* the length of the folder that starts every source */
	struct arena arena;
};

struct tracks tracks_start(struct rec *in);
/* That of the current record. */
struct track *tracks_find(struct tracks *tracks, const struct rec *in);
/* Appends a group's name as a field. It has the source too, once ranks do not tell those apart. */
void tracks_put_group_name(const struct tracks *tracks, const struct group *group, struct buf *to);
/* By rank, host process, device, thread and name; numbers in names count as numbers. */
int tracks_compare(const struct track *a, const struct track *b);
void tracks_free(struct tracks *tracks);

#endif
