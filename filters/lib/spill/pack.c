/*
 * Items of one size mostly share their text. So each is written as its distance to such an earlier
 * one, a bit for each four bytes that tells whether they differ, and those that do. After the
 * distance 0, an item stands whole. With AVX2 this costs less than the kernel would spend on the
 * bytes that it saves; without, blocks stay as they are.
 */
#include "spill/pack.h"

#include "spill/keyed-item.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,popcnt")))
#define MODELS 1024
#define GROUP 32

/* For each set of a group's words: where they are, and where each goes without the rest. */
static uint8_t places[256][8], ranks[256][8];

__attribute__((constructor)) static void
make_shuffles(void)
{
	for (unsigned set = 0; set < 256; set++) {
		for (uint8_t word = 0, rank = 0; word < 8; word++) {
			if (!(set >> word & 1))
				continue;
			places[set][rank] = word;
			ranks[set][word] = 0x80 | rank++;
		}
	}
}

WITH_AVX2 static inline __m256i
load_group(const char *from)
{
	return _mm256_loadu_si256((const void *)from);
}

WITH_AVX2 static inline __m256i
load_shuffle(const uint8_t *from)
{
	return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from));
}

WITH_AVX2 static inline char *
put_differences(char *sets, const char *item, const char *model, size_t size)
{
	size_t groups = (size + GROUP - 1) / GROUP;
	char *to = sets + groups;
	unsigned set = 0;

	for (size_t i = 0; i < groups; i++) {
		__m256i words = load_group(item + GROUP * i);
		__m256i same = _mm256_cmpeq_epi32(words, load_group(model + GROUP * i));

		set = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(same)) ^ 0xff;
		_mm256_storeu_si256((void *)to,
		                    _mm256_permutevar8x32_epi32(words, load_shuffle(places[set])));
		to += 4 * (size_t)__builtin_popcount(set);
		sets[i] = (char)set;
	}
	unsigned past_end = set & 0xfeU << (size - 1) % GROUP / 4;

	sets[groups - 1] = (char)(set ^ past_end);
	return to - 4 * (size_t)__builtin_popcount(past_end);
}

WITH_AVX2 static inline const char *
take_differences(const char *sets, char *item, const char *model, size_t size)
{
	size_t groups = (size + GROUP - 1) / GROUP;
	const char *from = sets + groups;

	for (size_t i = 0; i < groups; i++) {
		unsigned set = (uint8_t)sets[i];
		__m256i shuffle = load_shuffle(ranks[set]);
		__m256i words = _mm256_permutevar8x32_epi32(load_group(from), shuffle);
		__m256 whole =
			_mm256_blendv_ps(_mm256_castsi256_ps(load_group(model + GROUP * i)),
		                         _mm256_castsi256_ps(words), _mm256_castsi256_ps(shuffle));

		_mm256_storeu_si256((void *)(item + GROUP * i), _mm256_castps_si256(whole));
		from += 4 * (size_t)__builtin_popcount(set);
	}
	return from;
}

/* The offsets of the latest items with each size, and with each size and middle word. */
struct models {
	uint32_t by_size[MODELS], by_middle[MODELS];
};

static inline uint16_t
distance_to(const char *items, size_t model, size_t at, size_t size)
{
	return at - model <= UINT16_MAX && item_size(items + model) == size ? (uint16_t)(at - model)
	                                                                    : 0;
}

/* Notes the item at `at`, and returns the distance to its best model, or 0. */
static inline uint16_t
find_model(struct models *models, const char *items, size_t at, size_t size)
{
	uint32_t middle;

	memcpy(&middle, items + at + size / 2, sizeof middle);
	uint32_t *alike = &models->by_middle[((middle + size) * 0x9e3779b97f4a7c15 >> 32) % MODELS];
	uint32_t *as_long = &models->by_size[size % MODELS];
	uint16_t best = distance_to(items, *alike, at, size);
	uint16_t other = distance_to(items, *as_long, at, size);

	best = *alike && best ? best : other;
	*alike = *as_long = (uint32_t)at;
	return best;
}

WITH_AVX2 static void
pack_avx2(struct buf *packed, struct str items)
{
	struct models models = {0};
	/* At worst, an item of 17 bytes takes 23. */
	char *to = buf_room(packed, items.len + items.len / 2 + GROUP);

	for (size_t at = 0, size; at < items.len; at += size) {
		const char *item = items.ptr + at;

		size = item_size(item);
		uint16_t distance = find_model(&models, items.ptr, at, size);

		memcpy(to, &distance, sizeof distance);
		to += sizeof distance;
		to = distance ? put_differences(to, item, item - distance, size)
		              : (char *)memcpy(to, item, size) + size;
	}
	packed->len = (size_t)(to - packed->ptr);
}

WITH_AVX2 static void
unpack_avx2(struct buf *items, struct str packed)
{
	for (const char *from = packed.ptr; from < packed.ptr + packed.len;) {
		uint16_t distance;

		memcpy(&distance, from, sizeof distance);
		from += sizeof distance;
		if (!distance) {
			buf_add_bytes(items, from, item_size(from));
			from += item_size(from);
			continue;
		}
		char *item = items->ptr + items->len;
		size_t size = item_size(item - distance);

		from = take_differences(from, item, item - distance, size);
		items->len += size;
	}
}

#define BY_PROCESSOR(avx2) (__builtin_cpu_supports("avx2") ? (avx2) : buf_add)
#else
#define BY_PROCESSOR(avx2) buf_add
#endif

void
pack_items(struct buf *to, struct str items)
{
	BY_PROCESSOR(pack_avx2)(to, items);
}

void
unpack_items(struct buf *to, struct str packed)
{
	BY_PROCESSOR(unpack_avx2)(to, packed);
}
