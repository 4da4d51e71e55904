/*
 * What the events of a Chrome trace mean. The format says where and when an event happened. What
 * it was is a convention of the producer, and a dialect knows one producer's conventions.
 */
#ifndef CHROME_H
#define CHROME_H

#include "formats/chrome/chrome-event.h"

#define MOST_DIALECTS 16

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
	void *states[MOST_DIALECTS]; /* in the order of chrome_dialects */
	bool has_slices;
	struct buf key, text, value, link;
};

/* The end of a flow, as far as a dialect may change it. */
struct chrome_flow {
	enum link_type type;
	enum lane lane;
	struct str id;
};

/*
 * Dialects are asked in the order of their table, about `chrome->event`. Each function may be NULL.
 * `state` starts as `state_size` zeroed bytes, and lasts until the records are written.
 */
struct chrome_dialect {
	size_t state_size;
	/* Sees all metadata and the first slice, to learn whether the trace is its producer's. */
	void (*notice)(struct chrome *chrome, void *state);
	/* Sets the track, class and link of a slice or instant; false leaves it to the next. */
	bool (*classify)(struct chrome *chrome, void *state, struct event *event);
	/* False drops a flow that only repeats a link. */
	bool (*keeps_flow)(struct chrome *chrome, void *state, struct chrome_flow *flow);
	/* Puts a counter; false leaves it to the next. */
	bool (*put_counter)(struct chrome *chrome, void *state, struct event *event);
	/* Frees what `state` holds. True if it has named all the tracks. */
	bool (*finish)(struct chrome *chrome, void *state);
};

/* In readers.c; NULL ends it. */
extern const struct chrome_dialect *const chrome_dialects[MOST_DIALECTS];

struct chrome chrome_start(struct input *in, struct sink *out);
/* Turns `event` into records, names or flows. */
void chrome_take_event(struct chrome *chrome);
/* Names the tracks, and frees the rest. */
void chrome_finish(struct chrome *chrome);

/* The event's track in that lane. Until chrome_finish, its `pid` and `tid` are the file's. */
struct track *chrome_track(struct chrome *chrome, enum lane lane);
enum lane chrome_lane(const struct chrome *chrome, const struct track *track);
/* The name that metadata gave a process (`tid.ptr` is NULL) or a thread; empty if none has. */
struct str chrome_stated_name(struct chrome *chrome, struct str pid, struct str tid);
/* Puts a counter's value in chrome->value; false if it is no number. */
bool chrome_counter_value(struct chrome *chrome, struct str json);

#endif
