/* A priority queue that gives the least key first. A zeroed one is empty. */
#ifndef HEAP_H
#define HEAP_H

#include <stddef.h>
#include <stdint.h>

struct heap_item {
	int64_t key;
	uint64_t value;
};

struct heap {
	struct heap_item *items; /* the least is the first */
	size_t count, cap;
};

void heap_push(struct heap *heap, int64_t key, uint64_t value);
/* The heap must not be empty. */
struct heap_item heap_pop(struct heap *heap);

#endif
