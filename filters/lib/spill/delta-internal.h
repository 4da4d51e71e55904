/*
 * Packs a block of items by keeping only the words in which each differs from an earlier item of
 * the same size. Records of one size mostly have one name, and so their fields in the same places.
 * On records this is over three times as fast as LZ4, and leaves 30 to 60% where LZ4 leaves 20%.
 */
#ifndef DELTA_INTERNAL_H
#define DELTA_INTERNAL_H

#include "str.h"

/* How far past the end of its input and of its output the unpacking of a damaged block may go. */
#define DELTA_OVERRUN 272

/* The room that packing `len` bytes needs. */
size_t delta_bound(size_t len);
/* The items lie in a struct buf, and start within MOST_BLOCK. Returns the packed length. */
size_t delta_pack(struct str items, char *packed);
/* False unless `packed` gives exactly `len` bytes. */
bool delta_unpack(struct str packed, char *items, size_t len);

#endif
