/* What the events of a Chrome trace mean. chrome-file.c finds them; kineto.c knows PyTorch's. */
#ifndef CHROME_H
#define CHROME_H

#include "chrome-event.h"

/* One pid and tid can make several tracks. */
enum lane {
	LANE_THREAD,
	LANE_PROCESS,
	LANE_STREAM,
	LANE_STREAM_RANGES,
	LANE_STREAM_SYNC,
	LANE_NAMED
};

struct chrome {
	struct input *in;
	struct sink *out;
	struct chrome_event event;
	struct table names; /* from metadata: of processes by "pid", and of threads by "pid\0tid" */
	struct str host_pid; /* that of the first operator or runtime call */
	struct track *last_track;
	struct buf key, text, value, link;
};

struct chrome chrome_start(struct input *in, struct sink *out);
/* Turns `event` into records, names or flows. */
void chrome_take_event(struct chrome *chrome);
/* Names the tracks, and frees the rest. */
void chrome_finish(struct chrome *chrome);

/* The event's track in that lane. Until chrome_finish, its `pid` and `tid` are the file's. */
struct track *chrome_track(struct chrome *chrome, enum lane lane);
enum lane chrome_lane(const struct chrome *chrome, const struct track *track);

/* Sets the class, track, link and extra args of an event in one of PyTorch's categories. */
void kineto_classify(struct chrome *chrome, struct event *event);
/* False for a flow that only repeats `correlation`. */
bool kineto_flow_type(struct str category, struct str name, enum link_type *type);
/* Makes a track in one of the stream lanes a device's. */
void kineto_finish_stream(struct chrome *chrome, struct track *track);

#endif
