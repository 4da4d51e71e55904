/* Byte strings that are all added and then all taken, in order. They overflow to a packed file. */
#ifndef DISK_LIST_H
#define DISK_LIST_H

#include "buf.h"

struct tape *tape_new(size_t memory);
/* Adds an item of `len` bytes, for the caller to fill at once. */
char *tape_add(struct tape *tape, size_t len);
/* Adds a line and a newline, as rec_replay wants them. */
void tape_add_line(struct tape *tape, struct str line);
/* The next item, in a struct buf until the next call; false after the last. */
bool tape_next(struct tape *tape, struct str *item);
void tape_free(struct tape *tape);

#endif
