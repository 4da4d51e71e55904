#include "base/arena.h"

#include "mem.h"

#define ALIGNMENT 16
#define LARGEST_BLOCK ((size_t)1 << 20)

struct arena_block {
	struct arena_block *previous;
	_Alignas(ALIGNMENT) char bytes[];
};

void *
arena_alloc(struct arena *arena, size_t size)
{
	size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if (!arena->last || size > arena->room - arena->used) {
		arena->room = MAX(size, MIN(arena->total + 512, LARGEST_BLOCK));
		struct arena_block *block = mem_alloc(sizeof *block + arena->room);

		block->previous = arena->last;
		arena->last = block;
		arena->total += arena->room;
		arena->used = 0;
	}
	arena->used += size;
	return arena->last->bytes + arena->used - size;
}

struct str
arena_keep(struct arena *arena, struct str text)
{
	char *copy = arena_alloc(arena, text.len + 1);

	if (text.len)
		memcpy(copy, text.ptr, text.len);
	return (struct str){copy, text.len};
}

void
arena_free(struct arena *arena)
{
	while (arena->last) {
		struct arena_block *block = arena->last;

		arena->last = block->previous;
		mem_free(block);
	}
	*arena = (struct arena){0};
}
