/*
 * A packed item starts with two bytes. If they are 0 the item follows, padded to whole words, and
 * is a model. Otherwise they are the place of a model, and each stretch of 32 words has a mask of
 * those that change, and then these words. The reader changes the model where it lies, so that it
 * copies nothing, and a merge of hundreds of segments stays within the cache.
 */
#include "spill/delta-internal.h"

#include "mem.h"
#include "msg.h"
#include "spill/block-file-internal.h"

#define WORD sizeof(uint64_t)
#define STRETCH (32 * WORD)
#define SIZES 1024

static inline size_t
padded(size_t size)
{
	return (size + WORD - 1) / WORD * WORD;
}

size_t
delta_bound(size_t len)
{
	return 2 * len + STRETCH;
}

static inline char *
pack_stretch(char *to, const char *item, const char *before, size_t len)
{
	char *words = to + sizeof(uint32_t);
	uint32_t mask = 0;

#pragma GCC unroll 4
	for (size_t i = padded(len) / WORD; i--;) {
		uint64_t word, old;

		memcpy(&word, item + i * WORD, WORD);
		memcpy(&old, before + i * WORD, WORD);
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
	/* For each size, the place of the last item in `items`, and of its model in `packed`. */
	struct {
		uint16_t item, model;
	} last[SIZES] = {0};
	char *to = packed;

	for (size_t at = 0, size; at < items.len; at += size) {
		const char *item = items.ptr + at;

		size = item_size(item);
		size_t slot = size % SIZES;
		const char *before = items.ptr + last[slot].item;
		uint16_t model = item_size(before) == size ? last[slot].model : 0;

		last[slot].item = (uint16_t)at;
		memcpy(to, &model, sizeof model);
		to += sizeof model;
		if (!model) {
			last[slot].model = (uint16_t)(to - packed);
			to = (char *)memcpy(to, item, padded(size)) + padded(size);
		}
		for (size_t done = 0; model && done < size; done += STRETCH)
			to = pack_stretch(to, item + done, before + done,
			                  MIN(STRETCH, size - done));
	}
	return (size_t)(to - packed);
}

static inline void
check(bool is_sound)
{
	if (!is_sound)
		msg_fail("a temporary file was damaged; check the disk of $TMPDIR");
}

const char *
delta_next(char *packed, size_t len, size_t *at)
{
	size_t from = *at + sizeof(uint16_t);
	uint16_t model;

	memcpy(&model, packed + *at, sizeof model);
	check(model < from);
	char *item = packed + (model ? model : from);
	size_t size = padded(item_size(item));

	check(model ? model + size <= *at : from + size <= len);
	from += model ? 0 : size;
	for (size_t done = 0; model && done < size; done += STRETCH) {
		uint32_t mask;

		memcpy(&mask, packed + from, sizeof mask);
		for (from += sizeof mask; mask; mask &= mask - 1, from += WORD)
			memcpy(item + done + WORD * (size_t)__builtin_ctz(mask), packed + from,
			       WORD);
		check(from <= len);
	}
	*at = from;
	return item;
}
