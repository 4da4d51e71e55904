/* What the sorter and the disk list hold, in memory and on disk: a header, and then `len` bytes. */
#ifndef KEYED_ITEM_H
#define KEYED_ITEM_H

#include "buf.h"

struct item_header {
	uint64_t key;
	uint32_t tie, len;
};

static inline struct item_header
item_header(const char *item)
{
	struct item_header header;

	memcpy(&header, item, sizeof header);
	return header;
}

static inline size_t
item_size(const char *item)
{
	return sizeof(struct item_header) + item_header(item).len;
}

#endif
