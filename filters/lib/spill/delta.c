/*
 * A packed item starts with the distance back to its model, in two bytes. With no model that is 0,
 * and the item follows as it is. Otherwise each stretch of 32 words has a mask of those that
 * differ, and then these words.
 */
#include "spill/delta-internal.h"

#include <stddef.h>

#include "mem.h"
#include "spill/block-file-internal.h"

#define WORD sizeof(uint64_t)
#define STRETCH (32 * WORD)
#define SIZES 1024

size_t
delta_bound(size_t len)
{
	return 2 * len + STRETCH;
}

static inline char *
pack_stretch(char *to, const char *item, const char *model, size_t len)
{
	char *words = to + sizeof(uint32_t);
	uint32_t mask = 0;

#pragma GCC unroll 4
	for (size_t i = (len + WORD - 1) / WORD; i--;) {
		uint64_t word, old;

		memcpy(&word, item + i * WORD, WORD);
		memcpy(&old, model + i * WORD, WORD);
		mask = 2 * mask + (word != old);
	}
	memcpy(to, &mask, sizeof mask);
	for (; mask; mask &= mask - 1, words += WORD)
		memcpy(words, item + WORD * (size_t)__builtin_ctz(mask), WORD);
	return words;
}

size_t
delta_pack(struct str items, char *packed)
{
	uint16_t last_of_size[SIZES] = {0};
	char *to = packed;

	for (size_t at = 0, size; at < items.len; at += size) {
		const char *item = items.ptr + at;

		size = item_size(item);
		size_t model = last_of_size[size % SIZES];
		uint16_t back = 0;

		if (item_size(items.ptr + model) == size)
			back = (uint16_t)(at - model);
		last_of_size[size % SIZES] = (uint16_t)at;
		memcpy(to, &back, sizeof back);
		to += sizeof back;
		if (!back)
			to = (char *)memcpy(to, item, size) + size;
		for (size_t done = 0; back && done < size; done += STRETCH)
			to = pack_stretch(to, item + done, item + done - back,
			                  MIN(STRETCH, size - done));
	}
	return (size_t)(to - packed);
}

static inline const char *
unpack_stretch(char *item, const char *from)
{
	uint32_t mask;

	memcpy(&mask, from, sizeof mask);
	for (from += sizeof mask; mask; mask &= mask - 1, from += WORD)
		memcpy(item + WORD * (size_t)__builtin_ctz(mask), from, WORD);
	return from;
}

bool
delta_unpack(struct str packed, char *items, size_t len)
{
	const char *from = packed.ptr, *end = from + packed.len;
	size_t at = 0;

	for (size_t size; from < end; at += size) {
		uint16_t back;

		memcpy(&back, from, sizeof back);
		from += sizeof back;
		if (back > at)
			return false;
		const char *model = back ? items + at - back : from;

		size = item_size(model);
		if (size > len - at || (ptrdiff_t)size > (back ? back : end - from))
			return false;
		memcpy(items + at, model, size);
		from += back ? 0 : size;
		for (size_t done = 0; back && done < size && from <= end; done += STRETCH)
			from = unpack_stretch(items + at + done, from);
	}
	return from == end && at == len;
}
