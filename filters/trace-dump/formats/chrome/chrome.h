/* What the events of a Chrome trace mean. chrome-file.c finds them; kineto.c knows PyTorch's,
 * and ascend-json.c Ascend's. */
#ifndef CHROME_H
#define CHROME_H

#include "formats/chrome/chrome-event.h"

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
	struct ascend_json *ascend; /* once the trace looks like Ascend's */
	struct table npu_pids;      /* those that a label puts on an NPU */
	bool has_slices;
	struct buf key, text, value, link;
};

struct chrome chrome_start(struct input *in, struct sink *out);
/* Turns `event` into records, names or flows. */
void chrome_take_event(struct chrome *chrome);
/* Names the tracks, and frees the rest. */
void chrome_finish(struct chrome *chrome);

/* chrome-tracks.c: the event's pid, and a key for a table, which lasts until the next is made. */
struct str chrome_pid(const struct chrome *chrome);
struct str chrome_join(struct chrome *chrome, char tag, const struct str *parts, size_t count);
/* A track that is no thread's: global, async or a counter's. */
struct track *chrome_named_track(struct chrome *chrome, struct str key, struct str pid,
                                 struct str name);
void chrome_take_metadata(struct chrome *chrome);
void chrome_name_tracks(struct chrome *chrome);
/* The event's track in that lane. Until chrome_finish, its `pid` and `tid` are the file's. */
struct track *chrome_track(struct chrome *chrome, enum lane lane);
enum lane chrome_lane(const struct chrome *chrome, const struct track *track);
/* The name that metadata gave a process (`tid.ptr` is NULL) or a thread; empty if none has. */
struct str chrome_stated_name(struct chrome *chrome, struct str pid, struct str tid);
/* Puts a counter's value in chrome->value; false if it is no number. */
bool chrome_counter_value(struct chrome *chrome, struct str json);

/* Sets the class, track, link and extra args of an event in one of PyTorch's categories. */
void kineto_classify(struct chrome *chrome, struct event *event);
/* False for a flow that only repeats `correlation`. */
bool kineto_flow_type(struct str category, struct str name, enum link_type *type);
/* Makes a track in one of the stream lanes a device's. */
void kineto_finish_stream(struct chrome *chrome, struct track *track);

/* Looks at metadata, or at the first slice, and sets chrome->ascend if the trace is Ascend's. */
void ascend_json_notice(struct chrome *chrome);
/* As kineto_classify. */
void ascend_json_classify(struct chrome *chrome, struct event *event);
/* False for a flow that only repeats `connection_id`. May change the lane in which it ends. */
bool ascend_json_flow(struct chrome *chrome, enum link_type *type, enum lane *lane, struct str *id);
/* False for a counter that has several values. */
bool ascend_json_counter(struct chrome *chrome, struct event *event);
/* Frees chrome->ascend. Names the tracks, or returns false if the trace was not Ascend's. */
bool ascend_json_finish(struct chrome *chrome);

#endif
