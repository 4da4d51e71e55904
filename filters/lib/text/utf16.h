/* UTF-16 text, which starts with a byte-order mark. */
#ifndef UTF16_H
#define UTF16_H

#include "buf.h"

#define UTF16_MARK_BYTES 2
#define UTF16_LONGEST_CHARACTER 4
#define UTF16_FAULT "the UTF-16 text is corrupt or cut off"

enum utf16_order { UTF16_NONE, UTF16_LITTLE, UTF16_BIG };

/* What the first bytes of a file say. */
static inline enum utf16_order
utf16_order(struct str start)
{
	if (str_starts(start, "\xff\xfe"))
		return UTF16_LITTLE;
	return str_starts(start, "\xfe\xff") ? UTF16_BIG : UTF16_NONE;
}

/*
 * Appends `bytes` as UTF-8, up to the first character that is corrupt or not whole, and returns how
 * many it took. It appends at most three bytes for every two.
 */
size_t utf16_decode(struct buf *to, struct str bytes, enum utf16_order order);

#endif
