/* What the parts of PyTorch's dialect share. */
#ifndef KINETO_INTERNAL_H
#define KINETO_INTERNAL_H

#include "formats/chrome/chrome.h"

/* The launches of batched sends and receives, which are found as the records are written. */
struct kineto_batches;

/* Adds the vendor-neutral members to the args of a communication kernel. */
void kineto_add_collective(struct chrome *chrome, struct kineto_batches **batches,
                           const struct event *kernel);
/* Notes that this track has the range of a batch, or a kernel that may belong to one. */
void kineto_watch_batches(struct chrome *chrome, struct kineto_batches **batches,
                          struct track *track);

#define KINETO_BATCH_RANGE "nccl:coalesced"

/* How a merger showed which process each event is of. */
enum kineto_marks { MARKS_NONE, MARKS_LABEL, MARKS_RANK, MARKS_RANK_AND_PID };

struct kineto_ranks {
	enum kineto_marks marks;

	/* The rest is for a file with no marks. */
	struct chrome_process *host; /* of the latest event on a host thread */
	struct kineto_call *calls;   /* recent ones, each at the remainder of its id */
	int64_t least_id, most_id;
	struct table groups;
	bool went_back; /* the events are not in order of time */
	bool share_group, ids_clash;
};

/* Sets `marks` by the file's first event. */
void kineto_look_for_marks(const struct chrome *chrome, struct kineto_ranks *ranks);
/* Enters the event's process in a file with marks. */
void kineto_follow_mark(struct chrome *chrome, const struct kineto_ranks *ranks);
/* Enters the process of an event on a host thread. */
void kineto_enter_host(struct chrome *chrome, struct kineto_ranks *ranks,
                       const struct event *event);
/* Enters the process that started an event on a device. `correlation` is 0 if it has none. */
void kineto_enter_owner(struct chrome *chrome, struct kineto_ranks *ranks, int64_t correlation);
/* The link of a call or its work, with an id that no other process has. */
struct str kineto_launch(struct chrome *chrome, struct kineto_ranks *ranks, int64_t correlation,
                         bool is_call);
/* Notes that the process takes part in the event's collective. */
void kineto_join_group(struct chrome *chrome, struct kineto_ranks *ranks);
/* The pid that the event had before it was merged. */
struct str kineto_own_pid(const struct chrome *chrome);
void kineto_finish_ranks(struct chrome *chrome, struct kineto_ranks *ranks);

#endif
