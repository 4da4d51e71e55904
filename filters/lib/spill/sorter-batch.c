/* Sorts the items that are in memory: by the digits of their keys, and then by merging. */
#include "mem.h"
#include "spill/sorter-internal.h"

#define DIGIT_BITS 11
#define BUCKETS (1 << DIGIT_BITS)
#define MOST_PASSES 4
#define FEW 12
#define WORTH_PASSES 200

static inline bool
precedes(const char *items, struct batch_entry a, struct batch_entry b)
{
	if (a.key != b.key)
		return a.key < b.key;
	return item_compare_ties(items + a.offset, items + b.offset) < 0;
}

static void
insertion_sort(const char *items, struct batch_entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct batch_entry entry = entries[i];
		size_t j = i;

		for (; j && precedes(items, entry, entries[j - 1]); j--)
			entries[j] = entries[j - 1];
		entries[j] = entry;
	}
}

static void
merge_sort(const char *items, struct batch_entry *entries, struct batch_entry *spare, size_t count)
{
	size_t half = count / 2, left = 0, right = half;

	if (count <= FEW) {
		insertion_sort(items, entries, count);
		return;
	}
	merge_sort(items, entries, spare, half);
	merge_sort(items, entries + half, spare, count - half);
	if (!precedes(items, entries[half], entries[half - 1]))
		return;
	memcpy(spare, entries, half * sizeof *entries);
	for (size_t i = 0; left < half; i++) {
		if (right < count && precedes(items, entries[right], spare[left]))
			entries[i] = entries[right++];
		else
			entries[i] = spare[left++];
	}
}

static void
radix_pass(const struct batch_entry *from, struct batch_entry *to, size_t count, int shift)
{
	size_t starts[BUCKETS] = {0}, total = 0;

	for (size_t i = 0; i < count; i++)
		starts[from[i].key >> shift & (BUCKETS - 1)]++;
	for (size_t i = 0; i < BUCKETS; i++) {
		total += starts[i];
		starts[i] = total - starts[i];
	}
	for (size_t i = 0; i < count; i++)
		to[starts[from[i].key >> shift & (BUCKETS - 1)]++] = from[i];
}

/* The bits in which the keys differ; 0 too if they are in order. */
static uint64_t
bits_to_sort(const struct batch_entry *entries, size_t count)
{
	uint64_t varying = 0;
	bool ordered = true;

	for (size_t i = 1; i < count; i++) {
		varying |= entries[i].key ^ entries[0].key;
		ordered &= entries[i].key >= entries[i - 1].key;
	}
	return ordered ? 0 : varying;
}

/*
 * Sorts by whole keys, or if that takes many passes by their two highest digits, which leave few
 * entries alike. Returns the number of low bits that it left out.
 */
static int
sort_by_digits(struct batch_entry *entries, struct batch_entry *spare, size_t count)
{
	struct batch_entry *sides[] = {entries, spare};
	int shifts[64 / DIGIT_BITS + 1], digits = 0;

	for (uint64_t left = bits_to_sort(entries, count); left; digits++) {
		shifts[digits] = MAX(0, 64 - __builtin_clzll(left) - DIGIT_BITS);
		left &= ((uint64_t)1 << shifts[digits]) - 1;
	}
	int passes = digits > MOST_PASSES ? 2 : digits;

	for (int pass = 0; pass < passes; pass++)
		radix_pass(sides[pass % 2], sides[1 - pass % 2], count, shifts[passes - 1 - pass]);
	if (passes % 2)
		memcpy(entries, spare, count * sizeof *entries);
	return passes < digits ? shifts[passes - 1] : 0;
}

static void
sort_range(const struct batch *batch, struct batch_entry *entries, struct batch_entry *spare,
           size_t count)
{
	int shift = sort_by_digits(entries, spare, count);

	for (size_t first = 0, end; (shift || batch->has_ties) && first < count; first = end) {
		for (end = first + 1; end < count; end++)
			if ((entries[end].key ^ entries[first].key) >> shift)
				break;
		if (end + FEW < count && batch->has_ties)
			__builtin_prefetch(batch->items.ptr + entries[end + FEW].offset);
		if (shift && end - first > WORTH_PASSES)
			sort_range(batch, entries + first, spare, end - first);
		else if (end - first > 1)
			merge_sort(batch->items.ptr, entries + first, spare, end - first);
	}
}

void
batch_sort(struct batch *batch)
{
	const size_t size = sizeof *batch->entries;

	/* The room behind the items mostly lies in pages that are in use already. */
	char *spare = buf_room(&batch->items, (batch->count + 1) * size);

	sort_range(batch, batch->entries, (struct batch_entry *)(spare + -(uintptr_t)spare % size),
	           batch->count);
}

void
batch_free(struct batch *batch)
{
	buf_free(&batch->items);
	mem_free(batch->entries);
	*batch = (struct batch){0};
}
