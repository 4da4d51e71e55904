/* The bytes of a trace, decompressed, through a window that readers look into. */
#ifndef INPUT_H
#define INPUT_H

#include <stdatomic.h>

#include "buf.h"

#define INPUT_MESSAGE 1024

struct input {
	const char *name;
	/* The unread part of the window. A NUL and BUF_SLACK readable bytes follow `end`. */
	const char *pos, *end;
	bool ended; /* nothing will follow `end` */
	/* For places that are not bytes: "" and a line, or "TASK row " and 7. */
	const char *unit;
	uint64_t place;

	char error[INPUT_MESSAGE]; /* the first one, with its place */
	bool in_folder;            /* it was found there, not named */
	bool foreign;              /* the error is that this is no trace */
	int fd;                    /* -1 for a layer that decodes `below` */
	bool regular;              /* the bottom layer is a regular file */

	/* A layer fills `to` and returns how much it gave; 0 at the end, or on an error. */
	size_t (*pull)(struct input *in, char *to, size_t len);
	void (*release)(struct input *in);
	void *state;
	struct input *below;
	/* What a probe opened on the input and its reader needs again, such as a database. */
	void *opened;
	void (*close_opened)(void *opened);
	struct pieces *pieces;
	struct buf window;
	uint64_t window_offset, size;
	_Atomic uint64_t bytes_read;
	bool by_lines;
	char held[INPUT_MESSAGE]; /* the error that follows the lines still unread */
};

/* Opens a file, or "-", through any compression or UTF-16. Failing to is fatal. */
struct input *input_open(const char *path);
/* An input of bytes that outlive it, as they are. */
struct input *input_of_bytes(const char *name, struct str bytes);
/* For decode.c: a layer over `below`, with zeroed state. Closing it closes `below`. */
struct input *input_layer(struct input *below, size_t state_size);
void input_close(struct input *in);
/* Shows how much of each input was read, if standard error is a terminal. */
void input_enable_progress(void);
void input_show_progress(const struct input *in);

/*
 * For a reader of lines, which stops at the first error. If the bytes end in one, as compressed
 * data that is cut off does, it gets the whole lines before that, and only then the error.
 */
void input_by_lines(struct input *in);
/*
 * After such a reader. Damaged data may unpack to false lines, so damage soon after a reader's
 * fault is told in its place. This looks a fixed way ahead, however far the threads have read.
 */
void input_end_lines(struct input *in);

size_t input_refill(struct input *in, size_t want);
/* Copies up to `len` bytes out; 0 at the end. */
size_t input_read(struct input *in, char *to, size_t len);
/* Writes "file:place" for the current place. */
void input_where(const struct input *in, char *to, size_t size);
/* Notes an error at the current place, unless there is one already, and returns -1. */
int input_fail(struct input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same for a file that is sound but no trace: in a folder it is skipped. */
int input_refuse(struct input *in, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Makes `want` bytes available unless the input ends first, and returns how many are. */
static inline size_t
input_fill(struct input *in, size_t want)
{
	size_t left = (size_t)(in->end - in->pos);

	return left >= want ? left : input_refill(in, want);
}

/* As input_fill, but gives the bytes. */
static inline struct str
input_peek(struct input *in, size_t want)
{
	size_t len = input_fill(in, want);

	return (struct str){in->pos, len};
}

/* The next `len` bytes, valid until the next call; NULL if there are fewer. */
static inline const char *
input_take(struct input *in, size_t len)
{
	if (input_fill(in, len) < len)
		return NULL;
	in->pos += len;
	return in->pos - len;
}

static inline bool
input_at_end(struct input *in)
{
	return input_fill(in, 1) == 0;
}

static inline uint64_t
input_offset(const struct input *in)
{
	return in->window_offset + (uint64_t)(in->pos - in->window.ptr);
}

#endif
