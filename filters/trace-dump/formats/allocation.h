/* The member `allocation` of args: device memory taken or given back, alike for every vendor. */
#ifndef ALLOCATION_H
#define ALLOCATION_H

#include "sink/sink.h"

/* What the file does not say is NO_NUMBER, or empty. */
struct allocation {
	int64_t bytes;  /* negative for a free, and 0 for a free of unknown size */
	int64_t block;  /* an address or other id, which a free shares with its allocation */
	int64_t device; /* only a free may lack it */
	int64_t in_use, reserved; /* the pool's totals after this event */
	struct str pool;          /* the allocator, where a process has several on one device */
	struct str owner;         /* the operator, where the file names it */
};

/* An allocation of which nothing is known yet but its bytes. */
struct allocation allocation_of(int64_t bytes);
/* Adds the member to args that are being built. */
void allocation_add(struct sink *out, struct buf *args, const struct allocation *allocation);

#endif
