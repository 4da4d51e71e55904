/* Sixteen bytes at a time, for scanners of text: SSE2, NEON or the compiler's own vectors. */
#ifndef BYTES16_H
#define BYTES16_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Signed, so that `< ' '` finds control characters and non-ASCII bytes together. */
typedef signed char bytes16 __attribute__((vector_size(16)));

static inline bytes16
bytes16_load(const char *from)
{
	bytes16 bytes;

	memcpy(&bytes, from, sizeof bytes);
	return bytes;
}

#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(SCAN_PORTABLE)
#include <arm_neon.h>
#endif

/* The place of the first byte where a comparison held, or 16. */
static inline unsigned
bytes16_first(bytes16 hits)
{
#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
	return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)hits) | 1U << 16);
#elif defined(__aarch64__) && !defined(SCAN_PORTABLE)
	uint64_t nibbles = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)hits, 4)), 0);

	return nibbles ? (unsigned)__builtin_ctzll(nibbles) / 4 : 16;
#else
	uint64_t halves[2];

	memcpy(halves, &hits, sizeof halves);
	if (halves[0])
		return (unsigned)__builtin_ctzll(halves[0]) / 8;
	return halves[1] ? 8 + (unsigned)__builtin_ctzll(halves[1]) / 8 : 16;
#endif
}

/* How many bytes from the first on a comparison held for. */
static inline unsigned
bytes16_leading(bytes16 hits)
{
#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
	return (unsigned)__builtin_ctz(~(unsigned)_mm_movemask_epi8((__m128i)hits));
#else
	return bytes16_first(~hits);
#endif
}

/* With `most` moved to the top of the signed range, one comparison does for two. */
static inline bytes16
bytes16_within(bytes16 bytes, signed char least, signed char most)
{
	typedef unsigned char wrapping __attribute__((vector_size(16)));
	bytes16 moved = (bytes16)((wrapping)bytes + (unsigned char)(INT8_MAX - most));

	return (bytes16)(moved > (signed char)(INT8_MAX - (most - least) - 1));
}

static inline bool
bytes16_any(bytes16 hits)
{
#if defined(__x86_64__) && !defined(SCAN_PORTABLE)
	return _mm_movemask_epi8((__m128i)hits) != 0;
#else
	return bytes16_first(hits) < 16;
#endif
}

/* For texts in a struct buf, which mostly differ or end within sixteen bytes. */
static inline bool
bytes16_equal(const char *a, const char *b, size_t len)
{
	unsigned alike = bytes16_first((bytes16)(bytes16_load(a) != bytes16_load(b)));

	return alike >= len || (alike == 16 && memcmp(a, b, len) == 0);
}

/* The first byte that is `quote`, a backslash, a control character or not ASCII; or 16. */
static inline unsigned
bytes16_first_special(bytes16 bytes, signed char quote)
{
	return bytes16_leading(bytes16_within(bytes, ' ', '~') &
	                       ~(bytes16)((bytes == quote) | (bytes == '\\')));
}

#endif
