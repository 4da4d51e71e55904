/* Many small allocations that stay in place and are freed together. A zeroed arena is empty. */
#ifndef ARENA_H
#define ARENA_H

#include "str.h"

struct arena {
	struct arena_block *last;
	size_t used, room, total;
};

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size);
/* A copy of `text` with a NUL after it. */
struct str arena_keep(struct arena *arena, struct str text);
void arena_free(struct arena *arena);

#endif
