/* For the formats that take any character, but nothing that is not UTF-8. */
#ifndef UTF8_H
#define UTF8_H

#include "text/text.h"

/* `text`, or a copy with U+FFFD for each stray byte in one of the buffers. It may lie in `plain`.
 */
static inline struct str
utf8_valid(struct str text, struct buf *escaped, struct buf *plain)
{
	escaped->len = 0;
	return text_put_field(escaped, text) ? text : text_of_field(buf_str(escaped), plain);
}

#endif
