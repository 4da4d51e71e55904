/* What the parts of trace-steps share. */
#ifndef STEPS_H
#define STEPS_H

#include "base/table.h"
#include "record/columns.h"
#include "record/span.h"
#include "server.h"
#include "spill/disk-list.h"
#include "spill/sorter.h"

struct source {
	bool has_steps, has_server_ranges, has_work;
	bool has_launches; /* some of its work has a call */
	bool was_told;     /* it has had its one message */
};

/* A host process or one of its devices: what a series of steps belongs to. */
struct owner {
	struct source *source;
	struct str source_name, rank, pid, process, device;
	int64_t step_count;
	int64_t range_end;     /* of the latest server's range */
	int64_t last_call_end; /* of the calls that launched work */
	struct stream *busiest;
};

struct stream {
	uint64_t number;
	struct owner *device, *launcher; /* the second is NULL if no work has a call */
	uint64_t kernels, launched;      /* the second counts those with a call */
};

struct kernel {
	struct stream *stream;
	uint64_t line; /* its place in the input */
	int64_t start, end;
	int64_t launch; /* NO_LAUNCH if its call was not recorded */
	uint64_t name;
};

#define NO_LAUNCH INT64_MAX

struct kernel_name {
	uint32_t number;
	struct kernel_sign sign;
};

enum basis { BASIS_RANGE, BASIS_KERNELS, BASIS_REPEATS };

struct step {
	struct owner *owner;
	enum basis basis;
	struct span span;
	struct batch batch;
	int64_t kernels, period; /* or UNCOUNTED */
};

struct finder {
	struct rec *in;
	size_t memory;
	bool quiet, takes_repeats;
	int source_col, rank_col, pid_col, process_col, device_col, class_col, name_col, link_col;
	struct columns owner_cols, stream_cols;
	struct table sources, owners, streams, names;
	struct arena texts;
	struct buf scratch;
	struct sorter *link_ends, *kernels, *steps;
};

/* True while nothing better than its kernels tells a source's steps. */
static inline bool
source_needs_guess(const struct source *source)
{
	return !source->has_steps && !source->has_server_ranges;
}

/* The owner of the current record. */
struct owner *finder_owner(struct finder *finder, struct source *source);

/* launches.c: take the current record. */
void launches_add_call(struct finder *finder, struct source *source, struct span span);
void launches_add_kernel(struct finder *finder, struct source *source, struct span span,
                         uint64_t line);
/* Fills `kernels`, by stream and then in the input's order, and picks each owner's busiest. */
void launches_resolve(struct finder *finder);

/* guess.c: adds the steps that `kernels` show, or says why there are none. */
void guess_steps(struct finder *finder);

/* output.c */
void output_add_step(struct finder *finder, const struct step *step);
/* Writes the steps among the records, which `held` has each after its time. */
void output_merge(struct finder *finder, struct disk_list *held);

#endif
