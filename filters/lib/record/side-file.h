/* A file of records that a filter writes beside its standard output. A failure ends the tool. */
#ifndef SIDE_FILE_H
#define SIDE_FILE_H

#include <stdio.h>

#include "out.h"

struct side_file {
	const char *path;
	FILE *file;
	struct buf text; /* append a line's fields here, then call side_file_line */
};

struct side_file side_file_open(const char *path);
void side_file_flush(struct side_file *side);
/* Does nothing to one that is zeroed, or closed already. */
void side_file_close(struct side_file *side);

static inline void
side_file_line(struct side_file *side)
{
	buf_add_char(&side->text, '\n');
	if (side->text.len >= OUT_BLOCK)
		side_file_flush(side);
}

#endif
