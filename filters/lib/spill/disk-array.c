#include "spill/disk-array.h"

#include <unistd.h>

#include "mem.h"
#include "spill/scratch.h"

#define SMALL_PAGE_SHIFT 8
#define LARGE_PAGE_SHIFT 10
/* With fewer, a page that is often looked back at would too often take the place of the newest. */
#define FEWEST_LARGE_PAGES 64

static struct disk_array
with_pages(size_t item_size, size_t memory, unsigned page_shift)
{
	size_t slots = 2;

	while ((2 * slots * item_size << page_shift) <= memory)
		slots *= 2;
	return (struct disk_array){.item_size = item_size,
	                           .mask = slots - 1,
	                           .page_shift = page_shift,
	                           .pages = mem_alloc(slots * sizeof(struct disk_page)),
	                           .fd = -1};
}

struct disk_array
disk_array_new(size_t item_size, size_t memory)
{
	return with_pages(item_size, memory, SMALL_PAGE_SHIFT);
}

struct disk_array
disk_array_in_order(size_t item_size, size_t memory)
{
	bool has_room = (FEWEST_LARGE_PAGES * item_size << LARGE_PAGE_SHIFT) <= memory;

	return with_pages(item_size, memory, has_room ? LARGE_PAGE_SHIFT : SMALL_PAGE_SHIFT);
}

void
disk_array_load(struct disk_array *array, uint64_t page_number)
{
	struct disk_page *page = &array->pages[page_number & array->mask];
	size_t size = array->item_size << array->page_shift;

	if (page->changed) {
		if (array->fd < 0)
			array->fd = scratch_open();
		scratch_write(array->fd, page->items, size, page->number * size);
		array->pages_in_file = MAX(array->pages_in_file, page->number + 1);
	}
	*page = (struct disk_page){page_number, page->items ? page->items : mem_alloc(size), false};
	if (page_number < array->pages_in_file)
		scratch_read(array->fd, page->items, size, page_number * size);
	else
		memset(page->items, 0, size);
}

void
disk_array_free(struct disk_array *array)
{
	for (size_t i = 0; i <= array->mask; i++)
		mem_free(array->pages[i].items);
	mem_free(array->pages);
	if (array->fd >= 0)
		close(array->fd);
}
