#include "record/vector-scan-internal.h"

#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
#include <immintrin.h>
#define SCAN_X86
#elif defined(__aarch64__) && !defined(SCAN_PORTABLE)
#include <arm_neon.h>
#define SCAN_NEON
#endif

#if defined(SCAN_X86) || defined(SCAN_NEON)
/* Each finder sets bit i where byte i of 64 is `c`. */
typedef uint64_t finder(const char *bytes, char c);
/* The place of the lowest bit; anything if there is none. */
typedef uint32_t placer(uint64_t bits);

static inline uint32_t
place_plain(uint64_t bits)
{
	return (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
}

static inline uint64_t
find_plain(const char *bytes, char c)
{
	uint64_t found = 0;

#if defined(SCAN_X86)
	for (int i = 0; i < 64; i += 16) {
		__m128i hits = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(bytes + i)),
		                              _mm_set1_epi8(c));

		found |= (uint64_t)_mm_movemask_epi8(hits) << i;
	}
#else
	const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
	uint8x16_t hits[4];

	for (size_t i = 0; i < 4; i++)
		hits[i] = vceqq_u8(vld1q_u8((const uint8_t *)bytes + 16 * i),
		                   vdupq_n_u8((uint8_t)c)) &
		          bits;
	hits[0] = vpaddq_u8(vpaddq_u8(hits[0], hits[1]), vpaddq_u8(hits[2], hits[3]));
	found = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(hits[0], hits[0])), 0);
#endif
	return found;
}

__attribute__((always_inline)) static inline size_t
scan_with(finder *find, placer *place, const char *line, uint32_t *starts, size_t wanted,
          size_t *tabs)
{
	size_t count = 0, at = 0;
	uint64_t newlines;

	for (;; at += 64) {
		newlines = find(line + at, '\n');
		uint64_t found = find(line + at, '\t') & (newlines ^ (newlines - 1));
		/* Else gcc packs each four into a vector, which costs more than their stores. */
		volatile uint32_t *start = starts + count + 1;

		/* Four at a time, needed or not, costs less than a mispredicted branch. */
		for (count += (size_t)__builtin_popcountll(found);
		     start <= starts + wanted && found; start += 4)
#pragma GCC unroll 4
			for (size_t i = 0; i < 4; i++, found &= found - 1)
				start[i] = (uint32_t)at + 1 + place(found);
		if (newlines || count >= wanted)
			break;
	}
	while (!newlines) {
		at += 64;
		newlines = find(line + at, '\n');
		count += (size_t)__builtin_popcountll(find(line + at, '\t') &
		                                      (newlines ^ (newlines - 1)));
	}
	*tabs = count;
	return at + (size_t)__builtin_ctzll(newlines);
}

static size_t
scan_plain(const char *line, uint32_t *starts, size_t wanted, size_t *tabs)
{
	return scan_with(find_plain, place_plain, line, starts, wanted, tabs);
}
#endif

#ifdef SCAN_X86
__attribute__((target("avx2"))) static inline uint64_t
find_avx2(const char *bytes, char c)
{
	__m256i low =
		_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)bytes), _mm256_set1_epi8(c));
	__m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(bytes + 32)),
	                                 _mm256_set1_epi8(c));

	return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

__attribute__((target("bmi"))) static inline uint32_t
place_bmi(uint64_t bits)
{
	return (uint32_t)_tzcnt_u64(bits);
}

__attribute__((target("avx2,bmi,popcnt"))) static size_t
scan_avx2(const char *line, uint32_t *starts, size_t wanted, size_t *tabs)
{
	return scan_with(find_avx2, place_bmi, line, starts, wanted, tabs);
}

/* One instruction gathers the places of all tabs in 64 bytes. */
__attribute__((target("avx512bw,avx512vbmi2,bmi,popcnt"))) static size_t
scan_avx512(const char *line, uint32_t *starts, size_t wanted, size_t *tabs)
{
	const __m512i places = _mm512_set_epi64(
		0x403f3e3d3c3b3a39, 0x3837363534333231, 0x302f2e2d2c2b2a29, 0x2827262524232221,
		0x201f1e1d1c1b1a19, 0x1817161514131211, 0x100f0e0d0c0b0a09, 0x0807060504030201);

	for (size_t count = 0, at = 0;; at += 64) {
		__m512i bytes = _mm512_loadu_si512(line + at);
		uint64_t newlines = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n'));
		uint64_t found = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\t')) &
		                 (newlines ^ (newlines - 1));
		size_t next = count;

		count += (size_t)__builtin_popcountll(found);
		if (next < wanted) {
			__m512i gathered = _mm512_maskz_compress_epi8(found, places);

			do {
				_mm512_storeu_si512(
					starts + next + 1,
					_mm512_add_epi32(_mm512_cvtepu8_epi32(
								 _mm512_castsi512_si128(gathered)),
				                         _mm512_set1_epi32((int)at)));
				gathered = _mm512_alignr_epi32(gathered, gathered, 4);
			} while ((next += 16) < count && next < wanted);
		}
		if (newlines) {
			*tabs = count;
			return at + (size_t)__builtin_ctzll(newlines);
		}
	}
}
#endif

scanner *
vector_scan_choose(void)
{
#ifdef SCAN_X86
	if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bw"))
		return scan_avx512;
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
		return scan_avx2;
#endif
#if defined(SCAN_X86) || defined(SCAN_NEON)
	return scan_plain;
#else
	return scan_choose();
#endif
}
