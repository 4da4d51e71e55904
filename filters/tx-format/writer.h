/* A writer knows one output format. It reads the records itself, and writes to out_buf. */
#ifndef WRITER_H
#define WRITER_H

#include "rec.h"

#define MOST_DETAILED 32

struct moments {
	int64_t list[MOST_DETAILED];
	size_t count;
};

struct format_options {
	int64_t width;              /* -1 unless the user chose it */
	size_t memory, sort_memory; /* for a disk list, and for a sorter */
	size_t zoom_size;           /* bytes of a page's timeline for its script */
	int64_t rows;               /* -1 unless the user chose it; INT64_MAX for all */
	int64_t depth;              /* 0 unless the user chose it */
	int64_t least;              /* in millionths of the whole */
	struct moments detailed;    /* around which a page's timeline merges nothing */
	bool merge;
	const char *title, *caption, *value, *base, *bar, *part; /* or NULL */
};

struct writer {
	const char *name; /* for -t */
	/* Every column of `in` is readable. */
	void (*write)(struct rec *in, const struct format_options *options);
};

#endif
