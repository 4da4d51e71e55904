#include "text/display.h"

#include <math.h>

#include "mem.h"
#include "text/text.h"

static const char *const units[] = {"ns", "us", "ms", "s"};

void
display_put_length(struct buf *to, double ns)
{
	size_t unit = 0;

	for (; unit + 1 < LENGTH(units) && fabs(ns) >= (unit ? 999.995 : 999.5); unit++)
		ns /= 1000;
	buf_printf(to, "%.*f %s", unit ? 2 : 0, ns, units[unit]);
}

void
display_put_moment(struct buf *to, int128 ns)
{
	size_t unit = 0;

	for (int128 size = ns < 0 ? -ns : ns; unit + 1 < LENGTH(units) && size >= 1000;
	     size /= 1000)
		unit++;
	number_put_fixed(to, ns, 3 * (int)unit);
	buf_printf(to, " %s", units[unit]);
}

/* Marks that reorder text could make a name read as another, and XML has no U+FFFE. */
static bool
is_unsafe(uint32_t code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

void
display_put_safe(struct buf *to, struct str text)
{
	while (text.len) {
		uint32_t code = 0;
		size_t plain = text_plain_prefix(text, '\\'),
		       len = plain ? plain : text_decode(text, &code);

		if (plain || (len && !is_unsafe(code)))
			buf_add_bytes(to, text.ptr, len);
		else if (len)
			buf_printf(to, "\\u%04x", code);
		else
			text_put_utf8(to, 0xfffd);
		text = str_after(text, MAX(len, 1));
	}
}
