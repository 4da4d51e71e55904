/* A queue of byte strings that overflows from memory into a temporary file. */
#ifndef DISK_QUEUE_H
#define DISK_QUEUE_H

#include "buf.h"

struct spool *spool_new(size_t memory);
/* Adds an item of `len` bytes, for the caller to fill at once. `place` may be NULL. */
char *spool_add(struct spool *spool, size_t len, uint64_t *place);
/* Overwrites the start of the queued item at `place`. */
void spool_patch(struct spool *spool, uint64_t place, const void *bytes, size_t len);
/* The oldest item, in a struct buf until the next add or peek; false if there is none. */
bool spool_peek(struct spool *spool, struct str *item);
/* Drops the item that spool_peek gave. */
void spool_pop(struct spool *spool, struct str item);
void spool_free(struct spool *spool);

#endif
