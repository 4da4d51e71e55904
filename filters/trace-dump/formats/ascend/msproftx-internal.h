/* msprof's PROF_* folders: marks on the host and on devices, timed in ticks. */
#ifndef MSPROFTX_INTERNAL_H
#define MSPROFTX_INTERNAL_H

#include "formats/ascend/ascend-internal.h"
#include "spill/sorter.h"

#define MSPROFTX_HOST (-1)

/* time = base + (ticks - zero) / hz */
struct tick_clock {
	int64_t base, zero, hz;
};

/* host/ or a device_N/. */
struct part {
	const char *path;
	int64_t device; /* or MSPROFTX_HOST */
	bool described, usable;
	struct tick_clock clock;
	struct str pid, process;
	bool pairs_by_tag; /* from CANN 9.1 on */
};

/* A host row, or one segment of its message. */
struct host_mark {
	bool is_mstx;
	int64_t row, pid, tid, segment;
	int64_t start, end;                                    /* NO_NUMBER if it never ended */
	int64_t category, payload_type, payload, message_type; /* of the old calls */
	uint64_t id;
	struct str type, domain, message;
};

enum { TAG_MARKER = 11, TAG_RANGE };

static inline bool
msproftx_is_mark(int64_t tag)
{
	return tag == TAG_MARKER || tag == TAG_RANGE;
}

/* One moment on a device. */
struct device_mark {
	uint64_t id;
	int64_t row, time, stream, task, tag;
};

struct msproftx {
	struct input *in;
	struct sink *out;
	struct sorter *by_id;
	uint64_t marks;
	struct arena arena;
	struct buf args, link, text;
};

/* Turns ticks into Unix time, reading the settings first. False, with an error, if it cannot. */
bool msproftx_time(struct msproftx *file, struct part *part, int64_t *ticks);

/* Each reads a part's marks into the two functions below. */
void msproftx_read_database(struct msproftx *file, struct part *part, const char *path);
void msproftx_read_raw(struct msproftx *file, struct part *part, const char *folder);
/* These take times in ticks. */
void msproftx_take_host(struct msproftx *file, struct part *part, struct host_mark mark);
void msproftx_take_device(struct msproftx *file, struct part *part, struct device_mark mark);
/* Joins segments, pairs the device's marks, and names them after the host's. */
void msproftx_put_marks(struct msproftx *file);

/* Notes an error about a file of the folder, unless there is one already. Returns false. */
bool msproftx_fail(struct msproftx *file, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
