/* Allocation that cannot fail: running out of memory ends the tool with a message. */
#ifndef MEM_H
#define MEM_H

#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Zeroed memory. */
void *mem_alloc(size_t size) __attribute__((returns_nonnull));
/* As realloc, for `count` items; new bytes are not cleared. */
void *mem_resize(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void mem_free(void *block);

/* Makes `array[count]` exist, doubling `cap` as needed. */
#define MEM_ROOM(array, count, cap)                                                                \
	((count) < (cap) ? (void)0                                                                 \
	                 : (void)((cap) = 2 * (count) + 4,                                         \
	                          (array) = mem_resize(array, cap, sizeof *(array))))

#endif
