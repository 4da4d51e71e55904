/*
 * An input in pieces, which jobs read and digest ahead of its reader. A piece starts at any byte,
 * so a digest is a guess: the reader takes from it what starts exactly where the reader stands, and
 * reads the rest from the input as ever. Its results are then those of one thread.
 */
#ifndef PIECES_H
#define PIECES_H

#include "input/input.h"

/* No less than any reader looks ahead, so that looking does not leave a piece. */
#define PIECE_TAIL ((size_t)12 * 1024)

struct piece {
	uint64_t offset; /* in the input */
	size_t len;
	/* Those bytes, PIECE_TAIL of what follows them, a NUL and BUF_SLACK readable bytes. */
	struct str text;
	void *digest; /* zeroed at first, and used again for later pieces */
};

struct piece_reader {
	size_t digest_size;
	/* Runs on any thread. The last piece, which lacks a whole tail, is not digested. */
	void (*digest)(const struct piece *piece, const void *settings);
	void (*free_digest)(void *digest);
	void (*free_settings)(const void *settings); /* may be NULL */
};

/* How long a piece is, and how many of them an input has at a time. With none, none is started. */
void pieces_configure(size_t len, size_t count);
/* The same two, for a file that is no stream, whose reader makes its own pieces. */
size_t pieces_len(void);
size_t pieces_count(void);
/* True if in->pieces is NULL, and the input has proved long enough to start them. */
bool pieces_pay(const struct input *in);
/* Sets in->pieces, until the input is closed. The settings are copied. */
void pieces_start(struct input *in, const struct piece_reader *reader, struct str settings);
/* The digested piece where the input stands, or NULL. It lasts until the input leaves its text. */
const struct piece *pieces_here(struct input *in);
/* For input_close. */
void pieces_free(struct pieces *pieces);

/* Passes over bytes, up to an offset in the text of the piece that pieces_here gave. */
static inline void
pieces_skip_to(struct input *in, uint64_t offset)
{
	if (offset > in->window_offset + in->window.len) {
		in->window_offset = offset;
		in->window.len = 0;
		in->window.ptr[0] = '\0';
		in->end = in->window.ptr;
	}
	in->pos = in->window.ptr + (offset - in->window_offset);
}

#endif
