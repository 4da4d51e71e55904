/*
 * How the rows of an Nsight Systems capture become records, whether they come from the report
 * (nsys-rep*.c) or from its SQLite export (nsight.c, nsight-export-*.c). Times are nanoseconds
 * since the capture began.
 *
 * A reader calls nsight_start_row, fills in the row's numbers, calls the function for its kind,
 * adds args of its own, and calls nsight_put. What a row lacks is NO_NUMBER.
 */
#ifndef NSIGHT_INTERNAL_H
#define NSIGHT_INTERNAL_H

#include "sink/words.h"

/* A globalTid is a machine's number, then 24 bits of pid and 24 of tid. */
#define NSIGHT_ID_BITS 0xffffff
/* Stands for no stream, and for no CUDA event. */
#define NSIGHT_NONE 4294967295

enum nsight_lane {
	NSIGHT_THREAD,
	NSIGHT_LOOSE_RANGES, /* start/end ranges, which need not nest */
	NSIGHT_STREAM,
	NSIGHT_SYNC,
	NSIGHT_MIGRATIONS,
	NSIGHT_MEMORY, /* `stream` is the kind of memory */
	NSIGHT_METRIC, /* `id` is the source, `stream` the metric, and `device` a GPU's own number
	                */
};

/* A track's key. `id` is a globalTid, or on a device a globalPid. */
struct nsight_place {
	int64_t lane, id, device, stream;
};

struct nsight_process {
	int64_t key; /* as nsight_process_key gives it */
	struct str name, main_thread;
	int64_t rank;
	bool has_events, has_work;
	bool communicates; /* it runs comm kernels, or has NCCL's threads or ranges */
	/* Of the largest NCCL communicator that it was seen to join. */
	int64_t communicator, communicator_size, communicator_rank;
};

struct nsight {
	struct input *in;
	struct sink *out;
	struct table processes; /* struct nsight_process, by its key */
	struct table threads;   /* struct str, by globalTid */
	struct table domains;   /* struct str, by process and domain */
	struct table contexts;  /* int64_t devices, by globalPid and context */
	struct table gpus;      /* int64_t, a GPU's own number, by pid and CUDA's number */
	struct table models;    /* struct str, by a GPU's own number */
	struct sorter *syncs;
	struct nsight_place last_place;
	struct track *last_track;
	int64_t earliest;
	bool has_kernels, has_nccl_ranges;
	struct buf args, link, name;
};

struct nsight_row {
	struct event event;
	int64_t owner; /* a globalTid, or on a device a globalPid */
	int64_t correlation, device, context, stream;
	/* The CUDA event that is recorded or waited for, and which of its recordings. */
	int64_t cuda_event, recording;
};

struct nsight_nvtx {
	int64_t type, domain;
	struct str text, json; /* `json.ptr` is NULL if there is none */
};

static inline int64_t
nsight_process_key(int64_t id)
{
	return (int64_t)((uint64_t)id >> 24);
}

static inline void
nsight_start_row(struct nsight *file, struct nsight_row *row, struct str category)
{
	row->event = (struct event){.kind = KIND_SLICE, .category = category};
	row->owner = row->correlation = row->device = row->context = row->stream = NO_NUMBER;
	row->cuda_event = row->recording = NO_NUMBER;
	file->args.len = file->link.len = 0;
}

/* nsight-rows.c */
struct nsight nsight_open(struct input *in, struct sink *out);
/* Puts what was held, completes the tracks, and frees the rest. */
void nsight_close(struct nsight *file);
/* `class` remembers the verdict on this name, and is 0 at first. `sizes` are grid and block. */
void nsight_kernel(struct nsight *file, struct nsight_row *row, struct str name, int *class,
                   const int64_t sizes[6]);
void nsight_copy(struct nsight *file, struct nsight_row *row, int64_t kind);
void nsight_memset(struct nsight *file, struct nsight_row *row);
void nsight_graph(struct nsight *file, struct nsight_row *row, struct str id);
void nsight_call(struct nsight *file, struct nsight_row *row, struct str name, int64_t class);
/* Any other slice of a thread. */
void nsight_on_host(struct nsight *file, struct nsight_row *row, struct str name,
                    enum nsight_lane lane);
/* Adds the row's end of a launch link. It needs the row's track. */
void nsight_link(struct nsight *file, const struct nsight_row *row, bool origin);
void nsight_put(struct nsight *file, struct nsight_row *row);

/* nsight-syncs.c. In place of nsight_put: a sync is held until its device and event are known. */
void nsight_hold_sync(struct nsight *file, const struct nsight_row *row);
void nsight_hold_recording(struct nsight *file, const struct nsight_row *row);
void nsight_put_syncs(struct nsight *file);

/* nsight-nvtx.c. False if the row gives no record. */
bool nsight_nvtx(struct nsight *file, struct nsight_row *row, const struct nsight_nvtx *nvtx);
/* True if this range or mark is of a domain that has no name yet. */
bool nsight_nvtx_lacks_domain(const struct nsight *file, int64_t thread,
                              const struct nsight_nvtx *nvtx);

/* nsight-tracks.c. An `id` is a globalTid or a globalPid. */
struct track *nsight_track(struct nsight *file, struct nsight_place place);
struct nsight_place nsight_place_of(const struct nsight *file, const struct track *track);
struct nsight_process *nsight_process(struct nsight *file, int64_t id);
/* Captures list the whole machine, and the names of other processes' threads must stay out. */
bool nsight_has_events(const struct nsight *file, int64_t id);
/* The system's name for a thread. One that NVTX gave goes before it. */
void nsight_name_thread(struct nsight *file, int64_t id, struct str name);
void nsight_name_tracks(struct nsight *file);

/* nsight-job.c: what tells the processes of one capture apart. */
void nsight_note_gpu(struct nsight *file, int64_t pid, int64_t cuda_number, int64_t gpu);
void nsight_give_ranks(struct nsight *file);
void nsight_give_devices(struct nsight *file);

/* nsight-collectives.c. It takes over the tracks' notes, so it comes last. */
void nsight_pass_groups_to_kernels(struct nsight *file);

#endif
