/* What survey.c learns from the records, and edges.c adds as it goes through the events in time. */
#ifndef GRAPH_INTERNAL_H
#define GRAPH_INTERNAL_H

#include "graph/graph.h"
#include "record/columns.h"

#define RECENT_WORK 16
#define LENGTH_BINS 64
#define NO_TIME INT64_MIN

enum call_kind {
	CALL_OTHER,
	CALL_RECORDS_EVENT,
	CALL_STREAM_WAITS,
	/* These may wait for the device. */
	CALL_DEVICE_SYNC,
	CALL_STREAM_SYNC,
	CALL_EVENT_SYNC,
	CALL_COPY,
	CALL_ASYNC_COPY,
};

enum copy_kind { COPY_NONE, COPY_PINNED, COPY_PAGEABLE };

/* vendor-names.c. A copy within a device is COPY_NONE, since no call waits for it. */
enum call_kind vendor_call_kind(struct str name);
enum copy_kind vendor_copy_kind(struct str name, struct str args);
bool vendor_is_backward(struct str operator_name);

struct stream_list {
	struct stream **list;
	size_t count, cap;
};

struct process {
	struct thread *main;
	struct stream_list streams; /* those with work that it launched */

	bool has_launched;
	int64_t pending; /* work that is launched and has not ended */
	uint32_t ended[RECENT_WORK], ended_count;
};

struct device {
	struct stream_list streams; /* those with work */
	uint32_t last_point;
};

/* The next work on a stream waits for the last that was launched on another before a time. */
struct stream_wait {
	int64_t before;
	uint32_t stream; /* 0 for each other stream of the device */
	bool inferred, is_last;
};

struct stream {
	uint32_t number;
	int64_t stated_number; /* the vendor's, or -1 */
	struct device *device;
	struct process *process;
	uint32_t last_work, last_meeting;
	uint32_t last_call; /* the next is mostly just after it */
	int64_t last_launched;

	uint32_t last_started, latest_end_point;
	int64_t latest_end;
	struct buf waits; /* of struct stream_wait, until the next launch */
};

struct open_slice {
	uint32_t event;
	int64_t start, end;
	double scale;
	int64_t pending; /* the process's, when it started */
};

struct open_slices {
	struct open_slice *list;
	size_t count, cap;
};

struct thread {
	uint32_t number;
	struct graph_source *source;
	struct process *process;
	uint32_t slice_count, step_count;
	bool runs_backward;

	struct open_slices open, frames; /* those with points, and all */
	uint32_t last_point;
	int64_t last_time;
	uint32_t waiting_call, awaited_copy;
	int64_t waiting_until;
	uint32_t last_stream;
	int64_t unstated_wait; /* when it last told some stream to wait, or NO_TIME */
};

struct call_name {
	uint32_t number;
	enum call_kind kind;
	uint64_t count, by_microseconds[LENGTH_BINS];
};

struct survey {
	struct rec *in;
	struct span_columns span;
	struct columns process_cols, thread_cols, device_cols, stream_cols;
	int source_col, device_col, track_col, class_col, name_col, link_col, args_col, launch_col;
	bool joint;
	size_t memory;
	int64_t first_time;
	/* An item's number is its place in its table, from 1. */
	struct table processes, threads, devices, streams, call_names, meetings;
	uint32_t meeting_count;
	struct buf key;
};

static inline struct event *
graph_edit(struct graph *graph, uint32_t number)
{
	return disk_array_edit(&graph->events, number);
}

static inline struct stream *
survey_stream(const struct survey *survey, uint32_t number)
{
	return survey->streams.values[number - 1];
}

/* Chooses the main threads, after the last record. */
void survey_finish(struct graph *graph);

#endif
