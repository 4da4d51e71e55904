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

/* A process on a host. A file that was merged has several. */
struct chrome_process {
	struct str pid; /* `ptr` is NULL until it is known */
	int64_t rank;   /* or NO_NUMBER, for the source's */
	uint32_t number;
	void *note; /* the dialect's own */
};

struct chrome_dialect;

struct chrome_speaker {
	const struct chrome_dialect *dialect;
	void *state;
};

/* The latest track in a lane. Calls and their kernels alternate in a file. */
struct chrome_recent {
	struct track *track;
	const struct chrome_process *owner;
};

/* What a slice turned out to be, for later ones with the same head. Zeroed, it says nothing. */
struct chrome_verdict {
	struct track *track; /* NULL unless it can hold again */
	uint32_t label_memo;
	uint8_t class;
	uint8_t kernel_class; /* of its name, for a dialect to remember */
	bool is_frame;
};

struct chrome {
	struct input *in;
	struct sink *out;
	struct chrome_event event;
	struct table names; /* from metadata: of processes by "pid", and of threads by "pid\0tid" */
	struct chrome_process *process; /* the event's, and the owner of its stream; never NULL */
	struct table processes, processes_by_pid, owners; /* of pointers to processes */
	struct chrome_recent recent[LANE_NAMED];
	void *states[MOST_DIALECTS]; /* in the order of chrome_dialects; NULL until recognised */
	struct chrome_speaker speakers[MOST_DIALECTS]; /* those that have a state, and then zeros */
	struct chrome_speaker putter;   /* the last to be recognised that has `put_slice` */
	struct chrome_verdict *verdict; /* of the event's head, or NULL */
	struct event repeat;            /* clearing a new one each time would cost much */
	bool has_slices, chooses_args, may_repeat;
	bool is_frame, is_allocation; /* a dialect sets these, for what options may leave out */
	struct buf key, text, value, link, chosen_args;
};

/* The end of a flow, as far as a dialect may change it. */
struct chrome_flow {
	enum link_type type;
	enum lane lane;
	struct str id;
	uint32_t scope; /* flows of other scopes are other flows */
};

/*
 * Dialects are asked in the order of their table, about `chrome->event`. Each function may be NULL.
 * `state` starts as `state_size` zeroed bytes, and lasts until the records are written.
 */
struct chrome_dialect {
	size_t state_size;
	/* Sees all metadata and the first slice. Until it says yes, the dialect is not asked. */
	bool (*recognises)(struct chrome *chrome);
	/* Sees the same from then on. */
	void (*notice)(struct chrome *chrome, void *state);
	/* Puts the records of an X event itself; false leaves it to `classify`. */
	bool (*put_slice)(struct chrome *chrome, void *state);
	/* Sets the track, class and link of a slice or instant; false leaves it to the next. */
	bool (*classify)(struct chrome *chrome, void *state, struct event *event);
	/*
	 * In place of `classify`, for a slice with the category, name and thread of one for which a
	 * dialect set `may_repeat`. True if it would do as it did then, whatever the args are.
	 */
	bool (*repeats)(struct chrome *chrome, void *state, const struct event *event);
	/* False drops a flow that only repeats a link. */
	bool (*keeps_flow)(struct chrome *chrome, void *state, struct chrome_flow *flow);
	/* For jobs, on any thread: true for a flow that is always dropped, whatever its numbers,
	 * and that no dialect notes. */
	bool (*ignores_flow)(const struct chrome_event *flow);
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
/* The same by `verdict`, from the times and args of `event` alone; false if that cannot be done. */
bool chrome_take_repeat(struct chrome *chrome);
/* Names the tracks, and frees the rest. */
void chrome_finish(struct chrome *chrome);

/* The event's track in that lane. Until chrome_finish, its `pid` and `tid` are the file's. */
struct track *chrome_track(struct chrome *chrome, enum lane lane);
/* The same for a lane of a stream, which is on `device`. */
struct track *chrome_device_track(struct chrome *chrome, enum lane lane, int64_t device);
enum lane chrome_lane(const struct chrome *chrome, const struct track *track);
/* The name that metadata gave a process (`tid.ptr` is NULL) or a thread; empty if none has. */
struct str chrome_stated_name(struct chrome *chrome, struct str pid, struct str tid);
/* The event's process's name, in the same way. */
struct str chrome_process_name(struct chrome *chrome);
/* Reads `ts` or `dur` in nanoseconds; false, with the input's error noted, if it is no time. */
bool chrome_time(struct chrome *chrome, enum chrome_key key, int64_t *ns);
/* Puts a counter for each member of args. `device` may be NO_NUMBER. */
void chrome_put_counters(struct chrome *chrome, struct event *event, int64_t device);
/* Puts a counter's value in chrome->value; false if it is no number. */
bool chrome_counter_value(struct chrome *chrome, struct str json);

/* chrome-process.c. To enter a process makes it chrome->process, and adds it if it is new. */
void chrome_start_processes(struct chrome *chrome);
struct chrome_process *chrome_enter_process(struct chrome *chrome, struct str key);
/* Enters the process that has this pid for its key. */
void chrome_enter_host(struct chrome *chrome, struct str pid);
/* Gives the threads and counters of a pid to chrome->process, whose rank they will have. */
void chrome_claim_pid(struct chrome *chrome, struct str pid);
/* The process that last claimed the pid, or NULL. */
struct chrome_process *chrome_process_of_pid(const struct chrome *chrome, struct str pid);
/* Makes a process the owner of a stream's track, in place of the one that it was made under. */
void chrome_give_track(struct chrome *chrome, const struct track *track,
                       struct chrome_process *owner);
/* NULL for a track that is no stream's. */
const struct chrome_process *chrome_owner(const struct chrome *chrome, const struct track *track);
void chrome_free_processes(struct chrome *chrome);

static inline struct str
chrome_pid(const struct chrome *chrome)
{
	return chrome->event.fields[KEY_PID].ptr ? chrome->event.fields[KEY_PID] : STR("0");
}

static inline struct str
chrome_tid(const struct chrome *chrome)
{
	return chrome->event.fields[KEY_TID].ptr ? chrome->event.fields[KEY_TID]
	                                         : chrome_pid(chrome);
}

#endif
