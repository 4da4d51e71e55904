/* An array of any length, of which only the pages in recent use are in memory. */
#ifndef DISK_ARRAY_H
#define DISK_ARRAY_H

#include "base/arena.h"
#include "buf.h"

struct disk_page {
	uint64_t number;
	char *items; /* NULL until the slot is first used */
	bool changed;
};

struct disk_array {
	size_t item_size, mask;
	unsigned page_shift; /* a page has 2 to this power of items */
	struct disk_page *pages;
	struct arena first_pages;
	size_t first_page_count;
	struct buf later_pages;
	uint64_t pages_in_file;
	int fd;
};

/* Every item starts as zeroes. */
struct disk_array disk_array_new(size_t item_size, size_t memory);
/* For one that is mostly gone through in order. Its pages are larger, which spares system calls. */
struct disk_array disk_array_in_order(size_t item_size, size_t memory);
void disk_array_load(struct disk_array *array, uint64_t page_number);
void disk_array_free(struct disk_array *array);

static inline struct disk_page *
disk_array_page(struct disk_array *array, uint64_t index)
{
	uint64_t number = index >> array->page_shift;
	struct disk_page *page = &array->pages[number & array->mask];

	if (page->number != number || !page->items)
		disk_array_load(array, number);
	return page;
}

/* An item to read. It lasts until the next call on this array. */
static inline const void *
disk_array_get(struct disk_array *array, uint64_t index)
{
	return disk_array_page(array, index)->items +
	       (index & ((1U << array->page_shift) - 1)) * array->item_size;
}

/* The same, to change. */
static inline void *
disk_array_edit(struct disk_array *array, uint64_t index)
{
	disk_array_page(array, index)->changed = true;
	return (void *)disk_array_get(array, index);
}

#endif
