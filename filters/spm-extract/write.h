/* The layout of a sample, and the three forms in which it is written. */
#ifndef WRITE_H
#define WRITE_H

#include "dump.h"

#define LINE_WORDS 16
#define PAIR_WORDS 32
#define TICK_WORDS 4
#define GLOBAL (-1) /* as an engine's number */
#define NOT_GIVEN INT64_MIN

struct job {
	int64_t global_lines, se_lines, engines, counters, wide, se, hz, device;
	bool with_global, as_long, as_words;
	bool default_counters;
	struct buf source;
};

struct sample {
	const struct dump *dump;
	int64_t number;
	uint64_t tick;
	struct buf delta, ts; /* as fields */
};

/* The first word of an engine's lines, or with `engines` the length of a sample. */
static inline size_t
segment_start(const struct job *job, int64_t se)
{
	return se == GLOBAL ? 0 : (size_t)(job->global_lines + se * job->se_lines) * LINE_WORDS;
}

void write_header(const struct job *job);
void write_sample(const struct job *job, const struct sample *sample);

#endif
