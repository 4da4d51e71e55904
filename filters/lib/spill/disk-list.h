/* Byte strings that are all added and then all taken, in order. They overflow to a packed file. */
#ifndef DISK_LIST_H
#define DISK_LIST_H

#include "buf.h"

struct disk_list *disk_list_new(size_t memory);
/* Adds an item of `len` bytes, for the caller to fill at once. */
char *disk_list_add(struct disk_list *list, size_t len);
/* Adds a line and a newline, as rec_replay wants them. */
void disk_list_add_line(struct disk_list *list, struct str line);
/* The next item, in a struct buf until the next call; false after the last. */
bool disk_list_next(struct disk_list *list, struct str *item);
void disk_list_free(struct disk_list *list);

#endif
