/* Standard output, and the last lines that tell the next stage how this one ended. */
#ifndef OUT_H
#define OUT_H

#include "buf.h"

#define OUT_BLOCK (128 * 1024)

/* Append to it with the buf_ functions, then call out_line or out_spill. */
extern struct buf out_buf;

/* If set, takes this thread's markers to apply later. It does not return from a fatal one. */
extern _Thread_local void (*out_marker_holder)(struct str marker, bool fatal);

/* Called by cli_parse. */
void out_open(void);
bool out_is_terminal(void);
/* Writes what is buffered but, except on a terminal, its last newline. */
void out_flush(void);
/* As out_str and out_spill for many whole lines, which it does not copy. */
void out_lines(struct str lines);
/* Makes out_close report a failed check: that of `marker`'s tool, or with "" this one's. */
void out_check_failed(struct str marker);
/* Writes the rest and returns the exit status. */
int out_close(void);
/* Drops a half-made line, writes `marker` (with "", this tool's own) and exits 2. */
_Noreturn void out_abort(struct str marker);

static inline void
out_spill(void)
{
	if (out_buf.len >= OUT_BLOCK)
		out_flush();
}

static inline void
out_str(struct str text)
{
	buf_add(&out_buf, text);
}

/* A field that is not the first of its line. */
static inline void
out_field(struct str text)
{
	buf_add_char(&out_buf, '\t');
	buf_add(&out_buf, text);
}

static inline void
out_int_field(int64_t value)
{
	buf_add_char(&out_buf, '\t');
	buf_add_int(&out_buf, value);
}

static inline void
out_line(void)
{
	buf_add_char(&out_buf, '\n');
	out_spill();
}

#endif
