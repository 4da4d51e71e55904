#include "text/utf16.h"

#include <unistr.h>

#include "mem.h"
#include "text/text.h"

size_t
utf16_decode(struct buf *to, struct str bytes, enum utf16_order order)
{
	const uint8_t *start = (const uint8_t *)bytes.ptr;
	size_t high = order == UTF16_LITTLE, taken = 0;

	while (bytes.len - taken >= 2) {
		size_t count = MIN((bytes.len - taken) / 2, 2);
		uint16_t units[2];
		ucs4_t code;

		for (size_t i = 0; i < count; i++) {
			const uint8_t *unit = start + taken + 2 * i;

			units[i] = (uint16_t)(unit[high] << 8 | unit[!high]);
		}
		int used = u16_mbtoucr(&code, units, count);

		if (used < 0)
			break;
		text_put_utf8(to, code);
		taken += 2 * (size_t)used;
	}
	return taken;
}
