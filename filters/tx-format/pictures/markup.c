#include "pictures/markup-internal.h"

#include "text/cell.h"

void
markup_text(struct str text)
{
	static const char special[] = "<>&\"'";
	static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
	struct buf safe = {0};

	display_put_safe(&safe, text);
	for (const char *at = buf_cstr(&safe); *at;) {
		size_t plain = strcspn(at, special);

		buf_add_bytes(&out_buf, at, plain);
		at += plain;
		if (*at)
			out_str(str_from(entities[strchr(special, *at++) - special]));
	}
	buf_free(&safe);
}

void
markup_field(struct str field, size_t width)
{
	struct buf text = {0}, fitted = {0};

	cell_put_text(&text, field);
	cell_put_fitted(&fitted, buf_str(&text), width);
	markup_text(buf_str(&fitted));
	buf_free(&text);
	buf_free(&fitted);
}

void
markup_between(const char *opening, const char *text, const char *closing)
{
	out_str(str_from(opening));
	markup_text(str_from(text));
	out_str(str_from(closing));
}
