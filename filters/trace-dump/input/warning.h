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
	WARNING_SHORT_FRAMES,
	WARNING_ALLOCATIONS,
};

struct warning {
	enum warning_kind kind;
	const char *file, *place; /* `place` is NULL for the whole file */
	uint64_t line;            /* stands for `place`, unless it is 0 */
	uint64_t count;           /* 0 for what is not counted */
};

struct warnings {
	struct buf records; /* for the file of --warnings */
	struct buf first_skipped;
	uint64_t skipped;
};

/* This thread's so far. */
extern _Thread_local struct warnings warnings_kept;

/* The source of this thread's next warnings; with NULL, each one's file. The name must last. */
void warning_set_source(const char *name);
/* Says "file:place: warning: what (N times)", and keeps the record. */
void warning_tell(struct warning warning, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Keeps a record of why a file is passed over, for warning_tell_skipped too. */
void warning_skip(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Keeps a record unless the count is 0, and says nothing, since an option asked for it. */
void warning_count(enum warning_kind kind, struct str file, uint64_t count, const char *what);
/* Keeps a record of the input's error. Unless the file is skipped, the caller tells it. */
void warning_keep_error(enum warning_kind kind, const struct input *in);

/* Adds another thread's warnings to this one's, and frees them. */
void warning_take_over(struct warnings *later);
/* Says in one line what was skipped, if anything was. */
void warning_tell_skipped(void);

/* Empties the file, and fails if that would lose anything but earlier warnings. */
int warning_open_file(const char *path);
void warning_write_file(int fd, const char *path);

#endif
