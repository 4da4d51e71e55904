/* A run is a row of packed blocks, each after its length. */
#include "spill/block-file.h"

#include <unistd.h>

#include "spill/pack.h"
#include "spill/scratch.h"

#define WRITE_BLOCK ((size_t)256 * 1024)

static void
write_pending(struct run_file *file, size_t len)
{
	if (!file->fd)
		file->fd = scratch_open();
	scratch_write(file->fd, file->pending.ptr, len, file->size);
	file->size += len;
	file->pending.len -= len;
	memmove(file->pending.ptr, file->pending.ptr + len, file->pending.len);
}

void
run_pack(struct run_file *file)
{
	size_t start = file->pending.len;
	uint32_t len = 0;

	if (!file->plain.len)
		return;
	buf_add_bytes(&file->pending, &len, sizeof len);
	pack_items(&file->pending, buf_str(&file->plain));
	len = (uint32_t)(file->pending.len - start - sizeof len);
	memcpy(file->pending.ptr + start, &len, sizeof len);
	file->plain.len = 0;
	/* Whole, aligned blocks spare the kernel from clearing pages that it then fills. */
	if (file->pending.len >= WRITE_BLOCK)
		write_pending(file,
		              file->pending.len - (file->size + file->pending.len) % WRITE_BLOCK);
}

struct run_reader
run_end(struct run_file *file, uint64_t start)
{
	run_pack(file);
	if (file->pending.len)
		write_pending(file, file->pending.len);
	return (struct run_reader){.offset = start, .end = file->size};
}

bool
run_refill(struct run_file *file, struct run_reader *run)
{
	const size_t header = sizeof run->next_len;

	run->at = run->items.len = 0;
	if (run->offset == run->end) {
		buf_free(&run->items);
		return false;
	}
	if (!run->next_len)
		scratch_read(file->fd, &run->next_len, header, run->offset);
	size_t len = run->next_len;
	/* The next block's length comes with this one. */
	size_t more = run->offset + header + len < run->end ? header : 0;
	char *packed = buf_room(&file->packed, len + more);

	scratch_read(file->fd, packed, len + more, run->offset + header);
	memcpy(&run->next_len, packed + len, more);
	run->offset += header + len;
	buf_room(&run->items, file->block);
	unpack_items(&run->items, (struct str){packed, len});
	return true;
}

void
run_file_close(struct run_file *file)
{
	if (file->fd)
		close(file->fd);
	buf_free(&file->plain);
	buf_free(&file->pending);
	buf_free(&file->packed);
}
