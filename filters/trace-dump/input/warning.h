/* What was mended or left out: a message for people and, under --warnings, a record for scripts. */
#ifndef WARNING_H
#define WARNING_H

#include "input/input.h"

enum warning_kind {
	WARNING_REPAIRED,
	WARNING_NEGATIVE_LENGTH,
	WARNING_LEFT_OUT,
	WARNING_DOUBTFUL, /* it was read as written, but may be wrong */
	WARNING_CUT_OFF,  /* or damaged otherwise */
	WARNING_SKIPPED,
};

struct warning {
	enum warning_kind kind;
	const char *file, *place; /* `place` is NULL for the whole file */
	uint64_t line;            /* stands for `place`, unless it is 0 */
	uint64_t count;           /* 0 for what is not counted */
};

/* This thread's records so far, which go to the file of --warnings. */
extern _Thread_local struct buf warning_records;

/* The source of this thread's next warnings; with NULL, each one's file. The name must last. */
void warning_set_source(const char *name);
/* Says "file:place: warning: what (N times)", and keeps the record. */
void warning_tell(struct warning warning, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Says "file: why; skipped", and keeps the record. */
void warning_skip(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Keeps a record of the input's error, which the caller tells. */
void warning_keep_error(enum warning_kind kind, const struct input *in);

/* Empties the file, and fails if that would lose anything but earlier warnings. */
int warning_open_file(const char *path);
void warning_write_file(int fd, const char *path);

#endif
