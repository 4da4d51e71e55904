#include "blocks.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

#include "mem.h"
#include "msg.h"

/* A link precedes each block. It is poisoned, so that a read before the block is still caught. */
struct link {
	struct link *previous, *next;
};

#define READS_LINKS __attribute__((no_sanitize("address", "coverage")))

static struct link ring = {&ring, &ring};

READS_LINKS static void *
enlist(struct link *link)
{
	if (!link)
		msg_fail("out of memory");
	link->previous = &ring;
	link->next = ring.next;
	ring.next = link->next->previous = link;
	__asan_poison_memory_region(link, sizeof *link);
	return link + 1;
}

READS_LINKS static struct link *
delist(void *block)
{
	if (!block)
		return NULL;
	struct link *link = (struct link *)block - 1;

	link->previous->next = link->next;
	link->next->previous = link->previous;
	__asan_unpoison_memory_region(link, sizeof *link);
	return link;
}

/* A size that overflows is a finding, where the real mem.c would report it as trouble. */
static size_t
with_link(size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) ||
	    __builtin_add_overflow(bytes, sizeof ring, &bytes))
		abort();
	return bytes;
}

void *
mem_alloc(size_t size)
{
	return enlist(calloc(1, with_link(1, size)));
}

void *
mem_resize(void *old, size_t count, size_t size)
{
	return enlist(realloc(delist(old), with_link(count, size)));
}

void
mem_free(void *block)
{
	free(delist(block));
}

READS_LINKS void
blocks_free_all(void)
{
	for (struct link *link = ring.next, *next; link != &ring; link = next) {
		next = link->next;
		free(link);
	}
	ring = (struct link){&ring, &ring};
}
