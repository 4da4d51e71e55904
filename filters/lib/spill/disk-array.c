#include "spill/disk-array.h"

#include <unistd.h>

#include "base/huge-pages.h"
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

/* An array that has proved large takes the memory for all its other slots at once. */
static char *
new_page(struct disk_array *array, size_t size)
{
	struct buf *rest = &array->later_pages;
	size_t used = array->first_page_count * size, left = (array->mask + 1) * size - used;

	if (used < WORTH_A_HUGE_PAGE || left < HUGE_PAGE) {
		array->first_page_count++;
		return arena_alloc(&array->first_pages, size);
	}
	if (!rest->ptr)
		huge_pages_grow(rest, left);
	rest->len += size;
	return rest->ptr + rest->len - size;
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
	*page = (struct disk_page){page_number, page->items ? page->items : new_page(array, size),
	                           false};
	if (page_number < array->pages_in_file)
		scratch_read(array->fd, page->items, size, page_number * size);
	else
		memset(page->items, 0, size);
}

void
disk_array_free(struct disk_array *array)
{
	arena_free(&array->first_pages);
	buf_free(&array->later_pages);
	mem_free(array->pages);
	if (array->fd >= 0)
		close(array->fd);
}
