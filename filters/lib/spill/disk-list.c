#include "spill/disk-list.h"

#include "mem.h"
#include "spill/block-file.h"

/* Large, since the first item of each size in a block is not packed. */
#define BLOCK ((size_t)256 * 1024)

/* The first items stay in memory, as if they were the block of `run` that was read last. */
struct tape {
	size_t memory;
	struct run_file file;
	struct run_reader run;
	bool overflowed, taking;
};

struct tape *
tape_new(size_t memory)
{
	struct tape *tape = mem_alloc(sizeof *tape);

	tape->memory = memory;
	tape->file.block = BLOCK;
	return tape;
}

char *
tape_add(struct tape *tape, size_t len)
{
	struct item_header header = {.len = (uint32_t)len};
	struct buf *held = &tape->run.items;
	size_t size = sizeof header + len;

	tape->overflowed |= held->len && held->len + size > tape->memory;
	struct buf *to = tape->overflowed ? run_block_for(&tape->file, size) : held;
	char *at = memcpy(buf_room(to, size), &header, sizeof header);

	to->len += size;
	return at + sizeof header;
}

void
tape_add_line(struct tape *tape, struct str line)
{
	char *at = tape_add(tape, line.len + 1);

	memcpy(at, line.ptr, line.len);
	at[line.len] = '\n';
}

bool
tape_next(struct tape *tape, struct str *item)
{
	if (!tape->taking)
		tape->run.end = run_end(&tape->file, 0).end;
	tape->taking = true;
	const char *next = run_next(&tape->file, &tape->run);

	if (next)
		*item = (struct str){next + sizeof(struct item_header), item_header(next).len};
	return next;
}

void
tape_free(struct tape *tape)
{
	run_file_close(&tape->file);
	buf_free(&tape->run.items);
	mem_free(tape);
}
