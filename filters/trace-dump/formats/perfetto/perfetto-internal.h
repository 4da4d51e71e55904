/* What the parts of the Perfetto reader share. Field numbers are those of Perfetto v58. */
#ifndef PERFETTO_INTERNAL_H
#define PERFETTO_INTERNAL_H

#include <pthread.h>

#include "base/number.h"
#include "base/proto.h"
#include "sink/sink.h"

#define PACKET_TAG 0x0a
#define RECENT_NAMES 2048
#define RECENT_TEXTS (RECENT_NAMES + 512)
#define RECENT_TRACKS 64
#define MAX_ARGS ((size_t)32 << 20)
#define ARGS_TOO_LONG "an event's annotations are longer than 32 MiB"

enum { CLOCK_ID_REALTIME = 1, CLOCK_ID_MONOTONIC = 3, CLOCK_ID_BOOT = 6 };
enum interned {
	INTERNED_CATEGORY = 1,
	INTERNED_NAME = 2,
	INTERNED_ARG_NAME = 3,
	INTERNED_ARG_STRING = 29,
	INTERNED_LAUNCH_ARG_NAME = 1001,
	INTERNED_GPU_COUNTERS = 47,
	/* For these, the text is the whole message. */
	INTERNED_GPU_CONTEXT = 23,
	INTERNED_GPU_LABEL = 24, /* of a queue or a stage */
	INTERNED_KERNEL = 1000,
};

enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };

struct packet {
	uint64_t ts, clock, sequence, flags, machine;
	bool has_ts, lost;
	struct str event, interned, defaults, snapshot, descriptor, zlib, zstd;
	struct field other; /* the payload, if it is of a rarer kind */
};

struct legacy {
	char phase;
	uint64_t dur_us, id, bind_id, flow_direction, scope;
	bool local_id, binds_enclosing;
	int64_t pid, tid;
	struct str id_scope;
};

enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };

struct track_event {
	uint64_t type, uuid, time_us;
	bool has_uuid, has_time_us, has_value;
	struct number value;
	struct str name, category, legacy; /* each with a NULL `ptr` if the event has none */
	uint32_t *label_memo;
};

/* The values of a repeated number field. */
struct numbers {
	uint64_t *values;
	size_t count, cap;
};

struct interned_text {
	struct str text;
	/* As the start of a key of args, with its hash, once an annotation has used it. */
	struct str path;
	uint64_t path_hash;
	bool wanted_whole; /* as the name of an annotation */
	/* As an event's name: the category that it first came with, and the memo of the two. */
	const char *category;
	uint32_t label_memo;
};

struct recent_track {
	uint64_t uuid;
	struct track *track;
};

struct recent_text {
	uint64_t generation, kind, iid;
	struct interned_text *found;
};

/* The state of one writer. */
struct sequence {
	uint64_t id;
	bool valid;          /* nothing was lost since it was last cleared */
	uint64_t generation; /* changes when it is cleared */
	uint64_t edition;    /* changes then too, and when an interned text is replaced */
	struct table interned;
	struct arena texts;
	uint64_t default_clock, default_track;
	struct numbers default_counters[2]; /* tracks of extra integers and doubles */
	bool has_thread;
	int64_t pid, tid;
	uint64_t time_us;
};

/* The `note` of a track that events name by uuid. */
struct descriptor {
	uint64_t parent;
	uint32_t machine;
	int64_t pid, tid; /* or NO_NUMBER */
	int64_t multiplier;
	bool is_counter, incremental, named, communicates;
	struct number sum;
	uint64_t sum_generation;
	struct perfetto *perfetto;
};

struct gpu_counter {
	struct str name;
	int64_t gpu; /* or NO_NUMBER, if each sample tells */
};

/*
 * A reader, or one of its scouts, which decode events ahead of it on other threads. A scout has no
 * input or sink. It borrows interned texts, and takes whatever needs a message for corrupt.
 */
struct perfetto {
	struct perfetto *reader; /* a scout's */
	/* Held to change the sequences or what they have interned, and by scouts to borrow. */
	pthread_rwlock_t lending;
	size_t borrowed_bytes, most_args;
	struct str scouted_args; /* the event's, unless `ptr` is NULL */
	struct input *in;
	struct sink *out;
	bool corrupt;
	struct table sequences, clocks, names, left_out, gpu_labels, gpu_counters;
	uint64_t trace_clock, generations;
	/* The packet's. Each machine has its own pids, tracks, flows, sequences and clocks. */
	uint32_t machine;
	bool has_guests;
	struct sequence *sequence;
	struct recent_track recent_tracks[RECENT_TRACKS];
	struct clock *last_clock;
	struct numbers category_ids, flow_ids, last_flow_ids, counters[2], counter_values[2];
	struct str launched_stages; /* the event's GpuCorrelation */
	struct flow *flows;
	size_t flow_cap;
	struct recent_text *recent_texts;
	/* The hashes of the event's first annotation names, to see whether one repeats. */
	uint64_t name_hashes[32];
	size_t name_count;
	uint64_t name_bits; /* one for each of them, which spares most searches */
	bool names_repeat;
	struct buf wanted_whole; /* those of the event's annotations, each a struct str */
	struct buf key, text, category, args, path, link, value, json, clean_json;
};

/* perfetto.c */
void perfetto_parse_packet(struct perfetto *perfetto, struct str bytes, struct packet *packet);
/* `in` stands at the packet's tag. Returns 0 or -1. */
int perfetto_take_packet(struct perfetto *perfetto, struct input *in, struct str bytes);
/* Notes the input's error, and that the packet is corrupt. */
void perfetto_fail(struct perfetto *perfetto, const char *error);
void perfetto_repair(struct perfetto *perfetto, const char *what);
void perfetto_release(struct perfetto *perfetto);
void perfetto_add_numbers(struct perfetto *perfetto, struct numbers *numbers,
                          const struct field *field, enum wire_type type);
/* Counts something for the one warning about what was left out. */
void perfetto_leave_out(struct perfetto *perfetto, const char *what);

/* perfetto-scout.c: takes the packets that scouts have found where the input stands; 0 or -1. */
int perfetto_take_scouted(struct perfetto *perfetto);

/* perfetto-sequence.c */
void perfetto_start_sequences(struct perfetto *perfetto);
void perfetto_switch_sequence(struct perfetto *perfetto, uint64_t id);
void perfetto_enter_sequence(struct perfetto *perfetto, const struct packet *packet);
struct interned_text *perfetto_recall(struct perfetto *perfetto, struct recent_text *recent,
                                      enum interned kind, uint64_t iid);
/* Makes a scout forget the texts that its reader no longer has, or all if they are too many. */
void perfetto_forget_borrowed(struct perfetto *scout);
void perfetto_finish_sequences(struct perfetto *perfetto);

/* NULL if the sequence has no such string. */
static inline struct interned_text *
perfetto_find_interned(struct perfetto *perfetto, enum interned kind, uint64_t iid)
{
	size_t place = kind == INTERNED_NAME ? iid % RECENT_NAMES
	                                     : RECENT_NAMES + (4 * iid + kind % 29) %
	                                                              (RECENT_TEXTS - RECENT_NAMES);
	struct recent_text *recent = &perfetto->recent_texts[place];

	if (recent->generation == perfetto->sequence->generation && recent->kind == kind &&
	    recent->iid == iid)
		return recent->found;
	return perfetto_recall(perfetto, recent, kind, iid);
}

/* The same, with a NULL `ptr`. */
static inline struct str
perfetto_interned(struct perfetto *perfetto, enum interned kind, uint64_t iid)
{
	const struct interned_text *found = perfetto_find_interned(perfetto, kind, iid);

	return found ? found->text : (struct str){0};
}

/* perfetto-clock.c */
void perfetto_start_clocks(struct perfetto *perfetto);
void perfetto_take_snapshot(struct perfetto *perfetto, struct str snapshot);
/* Converts to the trace's clock, and advances an incremental one; false if no snapshot can. */
bool perfetto_convert(struct perfetto *perfetto, uint64_t clock, uint64_t *time);
void perfetto_finish_clocks(struct perfetto *perfetto);

/* perfetto-track.c */
struct track *perfetto_track(struct perfetto *perfetto, uint64_t uuid);
void perfetto_set_machine(struct perfetto *perfetto, uint32_t machine);
/* A thread's own track; with NO_NUMBER for `tid`, a process's. */
struct track *perfetto_thread_track(struct perfetto *perfetto, int64_t pid, int64_t tid);
/* A track that `key` alone tells from others. It takes the first pid and name that it is given. */
struct track *perfetto_keyed_track(struct perfetto *perfetto, struct str key, int64_t pid,
                                   int64_t tid, struct str name);
/*
 * The part of a track that ran on one device; with NO_NUMBER, the one in the track's name. A part
 * for `whole` slices, which need no end, has a stack of its own.
 */
struct track *perfetto_device_track(struct perfetto *perfetto, struct track *track, int64_t device,
                                    bool whole);
void perfetto_take_descriptor(struct perfetto *perfetto, struct str bytes);
void perfetto_take_process(struct perfetto *perfetto, struct str process,
                           struct descriptor *descriptor);
void perfetto_take_thread(struct perfetto *perfetto, struct str thread,
                          struct descriptor *descriptor);
void perfetto_take_process_tree(struct perfetto *perfetto, struct str tree);
void perfetto_finish_tracks(struct perfetto *perfetto);

/* perfetto-event.c; `packet_ts` is NULL for a packet without a usable time. */
void perfetto_take_event(struct perfetto *perfetto, struct str bytes, const uint64_t *packet_ts);
/* Also makes the event's args, and lists its flows and extra counters. */
void perfetto_parse_event(struct perfetto *perfetto, struct str bytes, struct track_event *event);
/* Gives the slice or instant that was parsed last its class, links, flows and args. */
void perfetto_describe_event(struct perfetto *perfetto, const struct legacy *legacy,
                             struct event *event, int *phase);
/* The phase is B, E, i or X. */
void perfetto_put_event(struct perfetto *perfetto, struct event *event, int phase);
/* Adds a launch link, whose id holds on the packet's machine. An id of 0 is none. */
void perfetto_link(struct perfetto *perfetto, struct event *event, uint64_t id);
/* False, with that noted, if `packet_ts` is NULL or too large. */
bool perfetto_has_time(struct perfetto *perfetto, const uint64_t *packet_ts);

/* perfetto-args.c: adds a debug annotation, flattened, to the args being built. */
void perfetto_add_annotation(struct perfetto *perfetto, struct str annotation);
/* Adds to the event's args, not flattened, the annotations that the filters look for by name. */
void perfetto_add_whole_annotations(struct perfetto *perfetto);

/* perfetto-gpu.c and perfetto-gpu-counters.c */
void perfetto_take_render_stage(struct perfetto *perfetto, struct str bytes,
                                const uint64_t *packet_ts);
void perfetto_intern_gpu_counters(struct perfetto *perfetto, struct str interned);
void perfetto_take_gpu_counters(struct perfetto *perfetto, struct str bytes,
                                const uint64_t *packet_ts);
/* perfetto-pytorch.c: sets the class and launch link of a host event. */
void perfetto_classify_pytorch(struct perfetto *perfetto, struct event *event);
bool perfetto_wants_whole(struct str annotation_name);
/*
 * perfetto-rocm.c: sets class, device and launch links; false for other producers' events. A begin
 * that states its length gets its `dur`, and the phase X.
 */
bool perfetto_classify_rocm(struct perfetto *perfetto, struct event *event, int *phase);
/* True if classifying an event of this category may move it to a device's track. */
bool perfetto_is_rocm_device(struct str category);
/* perfetto-atrace.c */
void perfetto_take_ftrace(struct perfetto *perfetto, struct str bundle);

#define WRAPPED_TIME "an event whose time is past what 64 signed bits hold was dropped"

#endif
