/* The samples of an SPM dump, text or binary. Bad input ends the tool. */
#ifndef DUMP_H
#define DUMP_H

#include "buf.h"

#define WORD_TEXT 8 /* room for a word as written, with its NUL */

struct dump_options {
	bool binary;
	int64_t skip; /* bytes before the first sample */
	int64_t size; /* bytes of samples to read; -1 for all */
	size_t sample_words;
};

struct dump {
	const char *name;
	uint16_t *words;          /* of the current sample */
	char (*texts)[WORD_TEXT]; /* the same as written; NULL for binary */

	const struct dump_options *options;
	int fd;
	struct buf block;
	size_t at;
	bool ended, padded;
	uint64_t line, bytes_read, limit, promised;
};

/* "-" is standard input. */
void dump_open(struct dump *dump, const char *path, const struct dump_options *options);
/* False after the last sample. A partial sample is fatal, and so is a dump without any. */
bool dump_next(struct dump *dump);
void dump_close(struct dump *dump);

#endif
