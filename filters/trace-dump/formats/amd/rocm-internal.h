/* What the readers of AMD's databases and CSVs share, so that one run reads alike in each. */
#ifndef ROCM_INTERNAL_H
#define ROCM_INTERNAL_H

#include "base/number.h"
#include "formats/reader.h"

extern const struct reader rocpd_reader, rpd_reader, rocprof_db_reader, rocprof_csv_reader;

bool rocm_in_run(const char *path, struct run_member *member);
/* The folders that `rocpd package` and rocprofiler-compute make. */
bool rocm_claim_package(const char *path, struct claim *claim);
bool rocm_claim_workload(const char *path, struct claim *claim);

/* Records that would count device time twice lie beside a stream's work, not among it. */
enum lane { LANE_HOST, LANE_WORK, LANE_GRAPHS, LANE_EVENTS };

/* A timeline by its numbers, each of which may be NO_NUMBER. */
struct rocm_place {
	int64_t lane;
	int64_t scope; /* which of a file's recordings, from 1; 0 if it has but one */
	int64_t pid, tid, device, stream, queue;
};

static inline struct rocm_place
rocm_thread(int64_t scope, int64_t pid, int64_t tid)
{
	return (struct rocm_place){LANE_HOST, scope, pid, tid, NO_NUMBER, NO_NUMBER, NO_NUMBER};
}

static inline struct rocm_place
rocm_stream(int64_t scope, int64_t pid, int64_t device, int64_t stream, int64_t queue)
{
	return (struct rocm_place){LANE_WORK, scope, pid, NO_NUMBER, device, stream, queue};
}

/* Makes events for the sink. The event under way has its link and args here. */
struct rocm {
	struct sink *out;
	bool wants_args;
	int64_t rank; /* of the tracks made from now on, or NO_NUMBER */
	struct buf link, args;
	struct table kernels; /* struct rocm_kernel, by name */
	struct rocm_recent {
		struct rocm_place place;
		struct track *track;
	} recent[2]; /* on the host and on a device */
};

struct rocm rocm_make(struct sink *out);
/* Gives ranks to the processes of a job that states none, and frees the rest. */
void rocm_finish(struct rocm *rocm, const struct input *in);

/* A new track is named after its stream's and queue's numbers. `fresh` may be NULL. */
struct track *rocm_track(struct rocm *rocm, const struct rocm_place *place, bool *fresh);
/* The place that a track was made for. */
struct rocm_place rocm_place_of(const struct sink *out, const struct track *track);
/* For formats that name their streams and queues; either may be empty. */
void rocm_name_track(struct rocm *rocm, struct track *track, enum lane lane, struct str stream,
                     struct str queue);
/* A track for the counter of this name, whose `instance` may be empty. */
struct track *rocm_counter_track(struct rocm *rocm, const struct rocm_place *place, struct str name,
                                 struct str instance);

/* CLASS_API, CLASS_RANGE or CLASS_NONE. */
enum event_class rocm_host_class(struct str category);
/* True for the type of an operation that copies or fills memory. */
bool rocm_is_copy(struct str operation);
/* The class of a range or mark with this text. */
enum event_class rocm_marker_class(struct str text);

/* What a kernel's name tells. Zeroed, it is yet to be found out. */
struct rocm_kernel {
	enum event_class class;
	uint32_t label_memo; /* for a reader that gives all kernels one category */
	const char *collective;
};

/* It lasts until the next call. */
struct rocm_kernel *rocm_kernel(struct rocm *rocm, struct str name);
/* As rocm_classify_kernel, where `known` is kept for this name alone. */
void rocm_classify_known(struct rocm *rocm, struct event *event, struct rocm_kernel *known);
/* Sets the class of the kernel that `event` names, and adds its collective to the args. */
void rocm_classify_kernel(struct rocm *rocm, struct event *event);
/* Links a call to its work. Ids below 1 are none. */
void rocm_link(struct rocm *rocm, bool is_call, int64_t scope, int64_t id);

/* How a kernel was launched. Sizes are in work-items. */
enum launch {
	LAUNCH_DISPATCH,
	LAUNCH_THREAD,
	LAUNCH_KERNEL,
	LAUNCH_GRID_X,
	LAUNCH_GRID_Y,
	LAUNCH_GRID_Z,
	LAUNCH_WORKGROUP_X,
	LAUNCH_WORKGROUP_Y,
	LAUNCH_WORKGROUP_Z,
	LAUNCH_GRID_SIZE,
	LAUNCH_WORKGROUP_SIZE,
	LAUNCH_LDS,
	LAUNCH_SCRATCH,
	LAUNCH_VGPR,
	LAUNCH_ACCUM_VGPR,
	LAUNCH_SGPR,
	LAUNCH_COUNT
};

/* Starts args. Any thread may call it. */
void rocm_write_launch(struct buf *args, const int64_t *launch);
/* These add to the args, unless the value is NO_NUMBER or empty, or args are not wanted. */
void rocm_add_launch(struct rocm *rocm, const int64_t launch[LAUNCH_COUNT]);
void rocm_add_int(struct rocm *rocm, const char *key, int64_t value);
void rocm_add_address(struct rocm *rocm, const char *key, int64_t address);
void rocm_add_text(struct rocm *rocm, const char *key, struct str text);
/* The neutral form of an allocation or free, where `operation` is one on a device's own memory. */
void rocm_add_allocation(struct rocm *rocm, struct str operation, int64_t bytes, int64_t address,
                         int64_t device);
/* An address in hexadecimal; NO_NUMBER for other text. */
int64_t rocm_address(struct str text);
/* As a number if it is written like one. */
void rocm_add_value(struct rocm *rocm, struct str key, struct str text);
/* True for the C type of a call's argument that is never printed. */
bool rocm_is_private(struct str type);
/* A call's arguments, as "KEY=VALUE | ..." or any other text. Those with paths are left out. */
void rocm_add_arguments(struct rocm *rocm, struct str text);
/* Call it after adding keys that a file chose. */
void rocm_drop_repeats(struct rocm *rocm);

/* A counter's readings over the instances of the hardware, summed for one dispatch. */
struct rocm_sum {
	int64_t counter; /* the reader's id for it */
	double value;
};

/* Adds to the sum of that counter in `sums`, which is an array of struct rocm_sum. */
void rocm_sum_add(struct buf *sums, struct rocm_sum reading);
void rocm_add_sum(struct rocm *rocm, struct str name, double value);

/*
 * Puts a slice, with the link and args so far. Without length it is an instant, unless it is work;
 * with an `end` of NO_NUMBER it is unended.
 */
void rocm_put(struct rocm *rocm, struct event *event, int64_t end);
/* Forgets the link and args of an event that is not put. */
static inline void
rocm_discard(struct rocm *rocm)
{
	rocm->link.len = rocm->args.len = 0;
}

void rocm_put_counter(struct rocm *rocm, struct event *event, double value);

#endif
