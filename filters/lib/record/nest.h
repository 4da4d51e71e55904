/* Nests the slices of each timeline. Records that start together are nested as one batch. */
#ifndef NEST_H
#define NEST_H

#include "base/heap.h"
#include "record/span.h"

#define NOT_STATED (-1)

/* A part of the batch's text. */
struct excerpt {
	size_t start, len;
};

struct member {
	struct timeline *timeline;
	struct span span;
	int64_t stated;
	size_t line; /* in the batch's text, like the excerpts */
	struct excerpt name;

	int64_t depth, row, self;
	struct excerpt parent, stack;
	bool open;    /* its self time is not known yet */
	size_t place; /* on its timeline's stack, while it is open */
};

struct open_slice {
	struct span span;
	int64_t stated, depth;
	int64_t covered, covered_until; /* by its children */
	size_t name_start, name_end;    /* in the timeline's `names` and `path` */
	struct member *member;          /* until the record is written; then the ticket */
	uint64_t ticket;
};

struct timeline {
	struct open_slice *stack;
	size_t height, cap;
	struct buf names, path; /* those on the stack, as they are and as frames; a ; after each */
	struct heap busy_rows, free_rows;
	const struct member *latest; /* in the batch being nested */
	bool inverted;
};

struct nester {
	bool keep_stated, want_self, want_parent, want_stack, want_rows;
	struct member *members;
	size_t count, cap;
	struct buf text;
	/* Gets the self time of a slice that was still open when it was handed over. */
	void (*settle)(void *owner, uint64_t ticket, int64_t self);
	void *owner;
};

/* Fills in the results of the members. */
void nest_batch(struct nester *nester);
/* Settles the slices that ended before `now`. */
void nest_expire(struct nester *nester, struct timeline *timeline, int64_t now);
void nest_close_all(struct nester *nester, struct timeline *timeline);

/* Ends the nester's use of a member. If it is open and has a ticket, `settle` is called later. */
static inline void
nest_hand_over(const struct member *member, uint64_t ticket)
{
	struct timeline *timeline = member->timeline;

	if (timeline && member->place < timeline->height &&
	    timeline->stack[member->place].member == member) {
		timeline->stack[member->place].member = NULL;
		timeline->stack[member->place].ticket = ticket;
	}
}

#endif
