/* For the owner of a sink: making it, starting and ending its sources, and writing its records. */
#ifndef SINK_OWNER_H
#define SINK_OWNER_H

#include "sink/sink.h"

struct sink_options {
	size_t memory;
	bool no_args, epoch, model;
	const char *comm, *arg_keys;
};

struct sink *sink_new(const struct sink_options *options);
void sink_start_source(struct sink *out, const char *name);
void sink_finish_source(struct sink *out);
/* As if the sources of `later` had been read into `out`, as far as their header goes. */
void sink_match_header(struct sink *out, const struct sink *later);
/* Writes the header and every record, merged with those of `later` unless that is NULL. */
void sink_emit(struct sink *out, struct sink *later);

#endif
