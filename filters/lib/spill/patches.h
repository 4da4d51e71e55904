/* Small overwrites of a temporary file, gathered so that neighbours share one write. */
#ifndef PATCHES_H
#define PATCHES_H

#include "buf.h"

/* A zeroed one is empty. */
struct patches {
	struct patch *list;
	size_t count, cap;
	struct buf bytes, block;
};

/* The file must already reach past the patch. Of two at one offset the later wins. */
void patches_add(struct patches *patches, int fd, uint64_t offset, struct str bytes);
/* Brings the file up to date. */
void patches_write(struct patches *patches, int fd);
void patches_free(struct patches *patches);

#endif
