/* For the owner of a sink: making it, starting and ending its sources, and writing its records. */
#ifndef SINK_OWNER_H
#define SINK_OWNER_H

#include "sink/sink.h"

struct sink_options {
	size_t memory;
	int64_t min_frame;
	bool no_args, no_fwdbwd, no_allocations, epoch, model;
	const char *comm, *arg_keys;
};

/* Sinks that will be written together are numbered from 0, in the order of their sources. */
struct sink *sink_new(const struct sink_options *options, uint8_t number);
/* Before the first source: the records will likely outgrow the memory. */
void sink_expect_many(struct sink *out);
void sink_start_source(struct sink *out, const char *name);
void sink_finish_source(struct sink *out);
/* As if the sources of `later` had been read into `out`, as far as their header goes. */
void sink_match_header(struct sink *out, const struct sink *later);
/* After the last source: sorts what is left to sort. */
void sink_end_sources(struct sink *out);
/* Writes the header and every record of the sinks, merged. */
void sink_emit(struct sink *const *sinks, size_t count);

#endif
