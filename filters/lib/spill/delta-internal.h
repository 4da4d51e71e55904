/*
 * Packs a block of items by keeping only the words in which each differs from an earlier item of
 * the same size. Records of one size mostly have one name, and so their fields in the same places.
 * On records this is over three times as fast as LZ4, and leaves 30 to 60% where LZ4 leaves 20%.
 */
#ifndef DELTA_INTERNAL_H
#define DELTA_INTERNAL_H

#include "str.h"

/* How far past the end of a damaged block its reader may go. */
#define DELTA_OVERRUN 272

/* The room that packing `len` bytes needs. */
size_t delta_bound(size_t len);
/*
 * The items lie in a struct buf, and are one item or at most MOST_BLOCK bytes. Returns the packed
 * length; the result is of use only if that is less than theirs.
 */
size_t delta_pack(struct str items, char *packed);
/* The item at `*at`, which it advances. The item lasts until the next call. */
const char *delta_next(char *packed, size_t len, size_t *at);

#endif
