/* The part of an external sort that is in memory; only the sorter uses it. */
#ifndef BATCH_H
#define BATCH_H

#include "spill/keyed-item.h"
#include "spill/sorter.h"

struct batch_entry {
	uint64_t key;
	size_t offset;
};

struct batch {
	struct buf items;
	struct batch_entry *entries, *spare;
	size_t count, cap;
};

static inline struct str
item_tie(const char *item)
{
	return (struct str){item + sizeof(struct item_header), item_header(item).tie};
}

/* As str_cmp, but without a call for the whole words that most ties are. */
static inline int
item_compare_ties(const char *left, const char *right)
{
	struct str a = item_tie(left), b = item_tie(right);

	for (size_t words = 0; words < 3 && a.len >= 8 && b.len >= 8; words++) {
		uint64_t x = sorter_get_tie(a.ptr), y = sorter_get_tie(b.ptr);

		if (x != y)
			return x < y ? -1 : 1;
		a = str_after(a, 8);
		b = str_after(b, 8);
	}
	return str_cmp(a, b);
}

/* Orders the entries, stably. */
void batch_sort(struct batch *batch, bool has_ties);
void batch_free(struct batch *batch);

#endif
