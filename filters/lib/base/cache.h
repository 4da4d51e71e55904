/* What a job wrote lies in another processor's cache, and is slow to read unless asked for. */
#ifndef CACHE_H
#define CACHE_H

#include <stddef.h>

#define CACHE_LINE ((size_t)64)

/* Starts to bring these bytes near. The last few come with those that follow them. */
__attribute__((always_inline)) static inline void
cache_fetch(const void *bytes, size_t len)
{
	for (size_t at = 0; at < len; at += CACHE_LINE)
		__builtin_prefetch((const char *)bytes + at);
}

#endif
