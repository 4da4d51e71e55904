/* The part of an external sort that is in memory; only the sorter uses it. */
#ifndef BATCH_H
#define BATCH_H

#include "buf.h"

/* Precedes an item's bytes, in memory and on disk. */
struct item_header {
	uint64_t key;
	uint32_t tie, len;
};

struct batch_entry {
	uint64_t key;
	size_t offset;
};

struct batch {
	struct buf items;
	struct batch_entry *entries, *spare;
	size_t count, cap;
	bool has_ties;
};

static inline struct item_header
item_header(const char *item)
{
	struct item_header header;

	memcpy(&header, item, sizeof header);
	return header;
}

static inline struct str
item_tie(const char *item)
{
	return (struct str){item + sizeof(struct item_header), item_header(item).tie};
}

/* Orders the entries, stably. */
void batch_sort(struct batch *batch);
void batch_free(struct batch *batch);

#endif
