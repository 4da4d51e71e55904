/*
 * Records in, records out: see tracepipe(5). A filter names its columns, then loops. Bad input is
 * reported here, with its file and line, and ends the tool, so that filters have no error paths.
 * Fields are given and taken as they are written, that is, escaped.
 */
#ifndef REC_H
#define REC_H

#include <sys/types.h>

#include "out.h"
#include "scan.h"

#define REC_MAX_LINE (64 << 20)
#define REC_MAX_COLUMNS 4096
#define REC_UNENDED "last line is not ended: the stage before this one was cut off"
#define REC_SHORTENED "the file got shorter while it was read"

struct rec_column {
	struct str name;
	struct buf value; /* replaces the field, while `set` */
	bool set;
};

/* Filters may read the first group of members; the rest is private. */
struct rec {
	struct rec_column *columns; /* the input's `width`, then those added */
	int width, added;
	struct str line; /* the current record, without its newline */
	struct buf header;
	const char *name;
	uint64_t line_number;

	char **operands;
	ssize_t (*read)(void *from, char *bytes, size_t len);
	void *from;
	int fd, args_col, first_edited;
	off_t size; /* of the file, when it was opened */
	bool piped, at_end;
	struct buf block;
	size_t next, whole; /* in `block`: the next line, and the end of the last whole one */
	scanner *scan;
	uint32_t *starts;
	size_t wanted;
};

/* Where a program may refuse input with a better message. Those that are NULL are left out. */
extern _Thread_local struct rec_checks {
	void (*start)(const struct rec *in, struct str bytes);   /* a file's first bytes */
	void (*missing)(const struct rec *in, const char *name); /* a column that rec_need lacks */
	void (*line)(const struct rec *in); /* at least each line that starts with `line_start` */
	char line_start;
} rec_checks;

/* Opens the files, or standard input if there are none, and reads the header. */
struct rec *rec_open(char **operands);
/* The same for bytes from elsewhere. `piped` makes an unended last line an error. */
struct rec *rec_open_reader(const char *name, bool piped, ssize_t (*read)(void *, char *, size_t),
                            void *from);
/* A column's number, or -1. Only columns that were asked for can be read. */
int rec_find(struct rec *in, const char *name);
/* The same, but a missing column is fatal. */
int rec_need(struct rec *in, const char *name);
/* A column to set: the one of that name, or a new one before `args`. */
int rec_add(struct rec *in, const char *name);
bool rec_next(struct rec *in);
/* Makes an earlier record current again. It lies in a struct buf, with its newline after it. */
void rec_replay(struct rec *in, const char *line);
/* Empties a field of the current record, for the caller to fill. */
struct buf *rec_edit(struct rec *in, int col);
/* Appends the current record, as edited and without a newline; returns where `col` starts. */
size_t rec_format(struct rec *in, struct buf *to, int col);
void rec_pass_header(struct rec *in);
_Noreturn void rec_fail(const struct rec *in, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
_Noreturn void rec_fail_int(const struct rec *in, int col);
/* Closes an input that is not the filter's main one. */
void rec_free(struct rec *in);
/* Ends the output too, and returns the exit status. */
int rec_close(struct rec *in);

/* A field as it was read; absent for column -1. */
static inline struct str
rec_get(const struct rec *in, int col)
{
	if ((unsigned)col >= (unsigned)in->width)
		return STR("");
	return (struct str){in->line.ptr + in->starts[col],
	                    in->starts[col + 1] - in->starts[col] - 1};
}

/* False if the field is absent; fatal if it is not a whole number. */
__attribute__((always_inline)) static inline bool
rec_int(const struct rec *in, int col, int64_t *value)
{
	struct str text = rec_get(in, col);

	if (text.len && !num_int_padded(text, value))
		rec_fail_int(in, col);
	return text.len > 0;
}

static inline void
rec_set(struct rec *in, int col, struct str value)
{
	buf_add(rec_edit(in, col), value);
}

static inline void
rec_set_int(struct rec *in, int col, int64_t value)
{
	buf_add_int(rec_edit(in, col), value);
}

static inline void
rec_pass(struct rec *in)
{
	if (in->first_edited < in->width || in->added)
		rec_format(in, &out_buf, -1);
	else
		out_str(in->line);
	out_line();
}

#endif
