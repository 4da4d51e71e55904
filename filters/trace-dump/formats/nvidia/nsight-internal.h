/* Nsight Systems' SQLite export: nsight.c has the tracks, and nsight-events.c the rows. */
#ifndef NSIGHT_INTERNAL_H
#define NSIGHT_INTERNAL_H

#include "containers/sqlite/database.h"

/* Each table is read with the first columns of one of these lists, and then with its own. */
enum { START, END, OWNER, CORRELATION, DEVICE, CONTEXT, STREAM, DEVICE_OWN };
enum { NAME = CORRELATION + 1, HOST_OWN };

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
/* Puts the event on its row's thread. Always true. */
bool nsight_on_host(struct nsight *file, struct rows *rows, struct event *event,
                    enum nsight_lane lane);
/* Fills in the event; false if the row gives no record. */
bool nsight_describe_nvtx(struct nsight *file, struct rows *rows, struct event *event);

#endif
