/*
 * The profiler of JAX, TensorFlow and PyTorch/XLA. A plane is a device or the host, a line is a
 * stream or thread, and an event has stats. XPlane files and their trace JSON say the same things.
 */
#ifndef XLA_INTERNAL_H
#define XLA_INTERNAL_H

#include "sink/sink.h"

/* The stats that say what an event is. */
enum xla_stat {
	STAT_CORRELATION_ID,
	STAT_KERNEL_DETAILS,
	STAT_MEMCPY_DETAILS,
	STAT_MEMSET_DETAILS,
	STAT_HLO_CATEGORY,
	STAT_HLO_OP,
	STAT_LONG_NAME,
	STAT_STEP_NUM,
	STAT_RUN_ID,
	STAT_DEVICE_ORDINAL,
	STAT_ORIGIN_TYPE,
	STAT_ORIGIN,
	STAT_TARGET_TYPE,
	STAT_TARGET,
	STAT_OTHER,
};

struct xla_stats {
	unsigned present; /* a bit for each */
	struct xla_value {
		struct str text;
		uint64_t number;
	} values[STAT_OTHER];
};

struct xla_event {
	int64_t base_ns, offset_ps, duration_ps;
	struct str name;
	struct xla_stats stats;
	struct buf *args; /* an object that json_close has not ended */
};

struct xla {
	struct input *in;
	struct sink *out;
	struct table runs; /* for each TPU, a pointer to what it runs as the records are written */
	struct buf name, link, text;
};

struct xla_line;

struct xla xla_start(struct input *in, struct sink *out);
void xla_finish(struct xla *xla);
/* True for the planes whose lines have a meaning: the host's threads, a GPU or a TPU. */
bool xla_knows_plane(struct str name);
enum xla_stat xla_stat_named(struct str name);
/* Sets a stat from text, which may hold a number. */
void xla_set_text(struct xla_stats *stats, enum xla_stat stat, struct str text);
/* Adds a line, which lasts as the sink does. `key` is its track's, and `name` may be empty. */
struct xla_line *xla_add_line(struct xla *xla, struct str key, struct str plane, int64_t id,
                              struct str name);
/* Notes the input's error if the event's times do not fit. */
void xla_put(struct xla *xla, const struct xla_line *line, const struct xla_event *source);

#endif
