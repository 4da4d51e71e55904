/* Nsight Systems' SQLite export: nsight.c has the tracks, and nsight-events.c the rows. */
#ifndef NSIGHT_H
#define NSIGHT_H

#include "database.h"

enum nsight_lane {
	NSIGHT_THREAD,
	NSIGHT_LOOSE_RANGES, /* start/end ranges, which need not nest */
	NSIGHT_STREAM,
	NSIGHT_SYNC,
	NSIGHT_MIGRATIONS,
};

/* A track's key. `id` is a globalTid, or on a device a globalPid. */
struct nsight_place {
	int64_t lane, id, device, stream;
};

struct nsight {
	struct database *db;
	struct sink *out;
	struct strings *strings;
	struct table devices; /* int64_t, by globalPid and context */
	struct table domains; /* struct str, by process and domain */
	struct table threads; /* struct str, by globalTid: names that NVTX gives */
	struct nsight_place last_place;
	struct track *last_track;
	bool has_kernels;
	struct buf args, link, name;
};

/* A globalTid is a machine's number, then 24 bits of pid and 24 of tid. */
static inline int64_t
nsight_process(int64_t id)
{
	return (int64_t)((uint64_t)id >> 24);
}

struct track *nsight_track(struct nsight *file, struct nsight_place place);
void nsight_read_events(struct nsight *file);
/* Makes an operator of a range that PyTorch's emit_nvtx wrote, and a step of ProfilerStep#N. */
void nsight_classify_range(struct event *event, struct buf *args);

#endif
