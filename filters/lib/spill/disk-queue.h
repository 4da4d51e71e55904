/* A queue of byte strings that overflows from memory into a temporary file. */
#ifndef DISK_QUEUE_H
#define DISK_QUEUE_H

#include "buf.h"

struct disk_queue *disk_queue_new(size_t memory);
/* Adds an item of `len` bytes, for the caller to fill at once. `place` may be NULL. */
char *disk_queue_add(struct disk_queue *queue, size_t len, uint64_t *place);
/* Overwrites the start of the queued item at `place`. */
void disk_queue_patch(struct disk_queue *queue, uint64_t place, const void *bytes, size_t len);
/* The oldest item, in a struct buf until the next add or peek; false if there is none. */
bool disk_queue_peek(struct disk_queue *queue, struct str *item);
/* Drops the item that disk_queue_peek gave. */
void disk_queue_pop(struct disk_queue *queue, struct str item);
void disk_queue_free(struct disk_queue *queue);

#endif
