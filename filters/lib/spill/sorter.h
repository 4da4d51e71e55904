/*
 * Stable external sort. Items are ordered by a 64-bit key, then by their first `tie` bytes as
 * memcmp orders them, then by arrival. Add them all, then take them all. Where a program has
 * several threads, jobs sort and write while items are added.
 */
#ifndef SORTER_H
#define SORTER_H

#include <stdint.h>

#include "str.h"

struct sorted {
	uint64_t key;
	struct str tie, data; /* adjacent, in a struct buf, until the next item is taken */
};

struct sorter *sorter_new(size_t memory);
/* Only the first `count` items will be taken, so the rest need not be kept. */
void sorter_limit(struct sorter *sorter, uint64_t count);
/* Before the first item: they will outgrow the memory, so jobs may make it ready. */
void sorter_expect_many(struct sorter *sorter);
/* False if an item with this key cannot be within the limit. */
bool sorter_wants(const struct sorter *sorter, uint64_t key);
/* Room for `tie` + `data` bytes, unaligned, for the caller to fill at once. */
char *sorter_add(struct sorter *sorter, uint64_t key, size_t tie, size_t data);
bool sorter_next(struct sorter *sorter, struct sorted *item);
void sorter_free(struct sorter *sorter);

/* Does now the work that taking the first item would. */
void sorter_end_adding(struct sorter *sorter);
/* Takes over a sorter of the same memory, whose items count as added later. Ends adding to both. */
void sorter_absorb(struct sorter *sorter, struct sorter *later);
/*
 * In place of taking from the whole: the number of parts, or 0 if there is nothing to gain. A part
 * has all the items of a range of keys, about half a megabyte unless many keys are equal.
 */
size_t sorter_divide(struct sorter *sorter);
/* To be taken from and freed, on any thread. */
struct sorter *sorter_part(const struct sorter *whole, size_t number);

/* Keys that order signed numbers. */
static inline uint64_t
sorter_key(int64_t value)
{
	return (uint64_t)value ^ 1ULL << 63;
}

static inline int64_t
sorter_value(uint64_t key)
{
	return (int64_t)(key ^ 1ULL << 63);
}

/* The same for reals. Both zeros get one key. */
static inline uint64_t
sorter_real_key(double real)
{
	uint64_t bits;

	memcpy(&bits, &real, sizeof bits);
	return real < 0 ? ~bits : bits | 1ULL << 63;
}

/* Writes a number as eight tie bytes, and returns their end. */
static inline char *
sorter_put_tie(char *at, uint64_t value)
{
	value = __builtin_bswap64(value);
	memcpy(at, &value, sizeof value);
	return at + sizeof value;
}

static inline uint64_t
sorter_get_tie(const char *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof value);
	return __builtin_bswap64(value);
}

#endif
