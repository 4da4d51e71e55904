/*
 * What waited for what, from the records of trace-link; trace-path(1) lists the edges. Each record
 * is an event. The start and the end of work, and of a host slice with a class, are points. Both
 * are numbered from 1, and every edge comes from a lower number, so no input can make a cycle.
 */
#ifndef GRAPH_H
#define GRAPH_H

#include "base/table.h"
#include "record/span.h"
#include "spill/disk-array.h"

/* Of a trace or a slice, so that sums of a few lengths fit 64 bits: 73 years. */
#define GRAPH_LONGEST (INT64_MAX / 4)
/* Of events. Each makes at most three points, whose numbers fit 32 bits. */
#define GRAPH_MOST 1000000000

enum edge_kind {
	EDGE_NONE,
	EDGE_THREAD,
	EDGE_IDLE_THREAD, /* to the start of a helper thread's next job */
	EDGE_HANDOFF,     /* to that job, from the main thread */
	EDGE_OWN_START,   /* to the end of a call that waits */
	EDGE_WORK,
	EDGE_MEETING, /* from each rank's start of a collective */
	EDGE_STREAM,
	EDGE_STREAM_WAIT,
	EDGE_LAUNCH,
	EDGE_QUEUE,
	EDGE_FULL_QUEUE,
	EDGE_SYNC,
	EDGE_KINDS
};

enum event_role {
	ROLE_MARK,  /* it has no points, and moves with those around it */
	ROLE_FRAME, /* the same, for a host slice that can name a stretch of its thread */
	ROLE_HOST,
	ROLE_WORK,
};

struct event {
	int64_t start, end;
	int64_t length;   /* as the replay wants it */
	int64_t launched; /* for work, its call's start; for a wait on an event, its recording */
	/* Its own points; or, if it has none, the last ones before it on its thread or device. */
	uint32_t start_point, end_point;
	uint32_t origin;   /* the call of work, or the enqueue of a dequeue */
	uint32_t previous; /* the work before it on its stream, or the host slice around it */
	uint32_t fellow;   /* the same collective on another rank; or a call's first stream wait */
	uint32_t note;     /* the caller's own */
	uint32_t source, place; /* `place` is a thread or, `on_device`, a stream */
	uint32_t link_hash, call_name;
	uint32_t work_count, stream, awaited_stream; /* of a call */
	uint8_t role, call;
	uint8_t work;                      /* for a call, that of the first work that it launches */
	bool is_copy : 1, is_pageable : 1; /* work that a call may wait for */
	bool on_device : 1, is_busy : 1;   /* it is an operator or a call, not just a range */
	bool is_step : 1, no_wait : 1, is_stated : 1, awaits_fellow : 1;
};

struct point {
	int64_t time;
	uint32_t cause; /* the point that it waited for last, whose edge binds */
	uint32_t next;  /* in time, on its thread or device */
	uint32_t event;
	/* On a thread, the innermost slices around the stretch before it: with points, and any. */
	uint32_t owner, namer;
	uint8_t edge;
	bool inferred;
};

struct edge {
	int64_t recorded;
	int64_t length; /* as scaled for the replay */
	int64_t usual;  /* its length if it does not bind; -1 for what its kind's is */
	uint32_t from;
	uint8_t kind;
	bool binds, inferred, dropped;
};

struct graph_source {
	int64_t first_time, last_time;
	uint32_t last_point; /* 0 if it has no points */
	uint32_t work_count, launched_count;

	uint32_t number;
	struct thread *busiest;
	struct origin *origins;
	bool has_queue;
};

struct graph {
	struct disk_array events, points;
	uint32_t event_count, point_count;
	struct table sources; /* of graph_source, by name */
	double scale_between; /* of a main thread's time outside any slice; the replay may set it */
	struct survey *survey;
};

/* What the replay changes about the current record. */
struct graph_change {
	bool has_length, no_wait;
	int64_t length;
};

/* Gets the edges of each point, in the order of the points. */
typedef void graph_listener(void *state, uint32_t source, const struct edge *edges, size_t count);

/* With `joint`, collectives that overlap in time tie their ranks together. */
struct graph graph_start(struct rec *in, size_t memory, bool joint);
/* Adds the current record. The event lasts until the next call on the graph. */
struct event *graph_add(struct graph *graph, struct graph_change change);
/* Makes the points, once all records are added. `listen` may be NULL. */
void graph_connect(struct graph *graph, graph_listener *listen, void *state);
/* Warns if a source has no work or no launches, and says what to record. */
void graph_warn_of_gaps(const struct graph *graph, const struct graph_source *source);

static inline const struct event *
graph_event(struct graph *graph, uint32_t number)
{
	return disk_array_get(&graph->events, number);
}

static inline const struct point *
graph_point(struct graph *graph, uint32_t number)
{
	return disk_array_get(&graph->points, number);
}

#endif
