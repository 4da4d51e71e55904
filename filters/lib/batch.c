#include "batch.h"

#include "mem.h"

#define DIGIT_BITS 11
#define BUCKETS (1 << DIGIT_BITS)
#define FEW 12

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
radix_pass(struct batch *batch, int shift)
{
	struct batch_entry *from = batch->entries, *to = batch->spare;
	size_t starts[BUCKETS] = {0}, total = 0, count = batch->count;

	for (size_t i = 0; i < count; i++)
		starts[from[i].key >> shift & (BUCKETS - 1)]++;
	for (size_t i = 0; i < BUCKETS; i++) {
		total += starts[i];
		starts[i] = total - starts[i];
	}
	for (size_t i = 0; i < count; i++)
		to[starts[from[i].key >> shift & (BUCKETS - 1)]++] = from[i];
	batch->entries = to;
	batch->spare = from;
}

static void
sort_keys(struct batch *batch)
{
	uint64_t varying = 0;
	bool ordered = true;

	for (size_t i = 1; i < batch->count; i++) {
		varying |= batch->entries[i].key ^ batch->entries[0].key;
		ordered &= batch->entries[i].key >= batch->entries[i - 1].key;
	}
	while (varying && !ordered) {
		int shift = __builtin_ctzll(varying);

		radix_pass(batch, shift);
		varying &= ~((uint64_t)(BUCKETS - 1) << shift);
	}
}

void
batch_sort(struct batch *batch)
{
	batch->spare = mem_resize(batch->spare, batch->cap, sizeof *batch->spare);
	sort_keys(batch);
	for (size_t first = 0, end; batch->has_ties && first < batch->count; first = end) {
		for (end = first + 1; end < batch->count; end++)
			if (batch->entries[end].key != batch->entries[first].key)
				break;
		if (end + FEW < batch->count)
			__builtin_prefetch(batch->items.ptr + batch->entries[end + FEW].offset);
		if (end - first > 1)
			merge_sort(batch->items.ptr, batch->entries + first, batch->spare,
			           end - first);
	}
}

void
batch_free(struct batch *batch)
{
	buf_free(&batch->items);
	mem_free(batch->entries);
	mem_free(batch->spare);
	*batch = (struct batch){0};
}
