#include "spill/disk-list.h"

#include "mem.h"
#include "spill/block-file-internal.h"

/* The first items stay in memory, as if they were the block of `segment` that was read last. */
struct disk_list {
	size_t memory;
	struct block_file file;
	struct segment segment;
	bool overflowed, taking;
};

struct disk_list *
disk_list_new(size_t memory)
{
	struct disk_list *list = mem_alloc(sizeof *list);

	list->memory = memory;
	list->file.block = MOST_BLOCK;
	return list;
}

char *
disk_list_add(struct disk_list *list, size_t len)
{
	struct item_header header = {.len = (uint32_t)len};
	struct buf *held = &list->segment.items;
	size_t size = sizeof header + len;

	list->overflowed |= held->len && held->len + size > list->memory;
	struct buf *to = list->overflowed ? block_file_room(&list->file, size) : held;
	char *at = memcpy(buf_room(to, size), &header, sizeof header);

	to->len += size;
	return at + sizeof header;
}

void
disk_list_add_line(struct disk_list *list, struct str line)
{
	char *at = disk_list_add(list, line.len + 1);

	memcpy(at, line.ptr, line.len);
	at[line.len] = '\n';
}

bool
disk_list_next(struct disk_list *list, struct str *item)
{
	if (!list->taking)
		list->segment.end = block_file_end_segment(&list->file, 0).end;
	list->taking = true;
	const char *next = block_file_next(&list->file, &list->segment);

	if (next)
		*item = (struct str){next + sizeof(struct item_header), item_header(next).len};
	return next;
}

void
disk_list_free(struct disk_list *list)
{
	block_file_close(&list->file);
	buf_free(&list->segment.items);
	mem_free(list);
}
