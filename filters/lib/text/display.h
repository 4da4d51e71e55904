/* Times and text as they are shown to people. */
#ifndef DISPLAY_H
#define DISPLAY_H

#include "base/number.h"

/* A length of time, to four figures or so. */
void display_put_length(struct buf *to, double ns);
/* Appends any bytes, with those that a terminal or a parser could act on shown as \uXXXX. */
void display_put_safe(struct buf *to, struct str text);
/* A moment keeps every digit, since only the last ones differ. */
void display_put_moment(struct buf *to, int128 ns);

#endif
