#include "base/heap.h"

#include "mem.h"

void
heap_push(struct heap *heap, int64_t key, uint64_t value)
{
	size_t at = heap->count;

	MEM_ROOM(heap->items, heap->count, heap->cap);
	for (heap->count++; at && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = (struct heap_item){key, value};
}

struct heap_item
heap_pop(struct heap *heap)
{
	struct heap_item *items = heap->items, least = items[0], last = items[--heap->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && items[child + 1].key < items[child].key;
		if (items[child].key >= last.key)
			break;
		items[at] = items[child];
	}
	items[at] = last;
	return least;
}
