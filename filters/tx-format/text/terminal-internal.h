/* What text for a terminal needs: its width, bars, and colour where that is wanted. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include "writer.h"

/* In columns: a bar beside a percentage, and one that the user asked for. */
#define SMALL_BAR 8
#define LARGE_BAR 40

/* 0 if there is no limit to meet. */
size_t terminal_width(const struct format_options *options);
void terminal_put_spaces(size_t count);
/* Writes a bar that fills `share` of `width` columns, and returns how many it took. */
size_t terminal_put_bar(double share, size_t width);

#endif
