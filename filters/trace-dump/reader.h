/* A reader knows one format. Decompressing, sorting and escaping are done for it. */
#ifndef READER_H
#define READER_H

#include "sink.h"

struct plan;

struct reader {
	const char *name; /* for --from */
	/* Looks at the start of the input with input_peek, and takes nothing. NULL for folders
	 * only. */
	bool (*probe)(struct input *in);
	/* Returns 0, or what input_fail or input_refuse returned. Events put before that are kept.
	 */
	int (*read)(struct input *in, struct sink *out);
	/*
	 * Optional, for a format whose folders have a layout. If `path` is such a folder, adds what
	 * to read of it with plan_add, and returns true.
	 */
	bool (*claim_folder)(const char *path, struct plan *plan);
};

/* In the order in which they are tried; NULL ends it. */
extern const struct reader *readers[];

/* An unknown name is trouble. */
const struct reader *reader_named(const char *name);
/* NULL, with the cause in the input's error, if no reader knows it. */
const struct reader *reader_for(struct input *in);

#endif
