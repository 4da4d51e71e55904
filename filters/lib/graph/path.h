/* The critical path through a graph, as slices that say what each moment was waiting for. */
#ifndef GRAPH_PATH_H
#define GRAPH_PATH_H

#include "graph/graph.h"

enum bound {
	BOUND_COMPUTE = WORK_COMPUTE,
	BOUND_COMM = WORK_COMM,
	BOUND_MEMORY = WORK_MEMORY,
	BOUND_HOST,
	BOUND_UNTRACED,
	BOUND_LAUNCH,
	BOUND_GAP,
	BOUND_SYNC,
	BOUND_UNKNOWN
};

struct path_slice {
	int64_t start, end;
	uint32_t subject; /* the event that gives its fields */
	uint32_t namer;   /* the one that gives its name and stack; 0 for none */
	uint32_t source;
	uint8_t bound;
	bool inferred, unexplained;
	bool outside; /* the subject only follows it */
};

/* Goes back from a source's last point. The cursor never moves forward. */
struct path_walk {
	struct graph *graph;
	const struct graph_source *source;
	uint32_t point;
	int64_t cursor;
};

struct path_walk path_walk(struct graph *graph, const struct graph_source *source);
/* Gives the slice before the last one given; false at the source's start. */
bool path_step_back(struct path_walk *walk, struct path_slice *slice);
struct str path_bound_name(enum bound bound);

/* The host slices around a namer or, for work, around its call, outermost first. */
struct path_stack {
	struct path_frame {
		uint32_t event;
		size_t value; /* the caller's own, which stays while the frame does */
	} * frames;
	size_t count, cap;
	struct buf chain;
};

/* Makes it that of another namer, or of none for 0. Returns how many frames have stayed. */
size_t path_stack_move(struct path_stack *stack, struct graph *graph, uint32_t namer);

#endif
