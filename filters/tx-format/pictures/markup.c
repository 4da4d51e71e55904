#include "pictures/markup.h"

#include "mem.h"
#include "text/cell.h"

/* A width alone does not bound a text, since entities are long and combining marks take none. */
#define BYTES_A_CHARACTER 4

struct escapes {
	const char *special, *forms[5];
};

static const struct escapes entities = {"<>&\"'", {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"}};
static const struct escapes json = {"<>&\"\\", {"&lt;", "&gt;", "&amp;", "\\\"", "\\\\"}};

static void
put_escaped(struct buf *to, struct str text, const struct escapes *escapes, size_t most_bytes)
{
	struct buf safe = {0};
	size_t start = to->len;

	display_put_safe(&safe, text);
	for (const char *at = buf_cstr(&safe); *at; at++) {
		const char *special = strchr(escapes->special, *at);

		if (to->len - start >= most_bytes && (*at & 0xc0) != 0x80) {
			buf_add(to, STR("\u2026"));
			break;
		}
		if (special)
			buf_add(to, str_from(escapes->forms[special - escapes->special]));
		else
			buf_add_char(to, *at);
	}
	buf_free(&safe);
}

static void
put_fitted(struct buf *to, struct str field, const struct escapes *escapes, size_t width)
{
	struct buf text = {0}, fitted = {0};

	cell_put_text(&text, field);
	cell_put_fitted(&fitted, buf_str(&text), width);
	put_escaped(to, buf_str(&fitted), escapes,
	            MIN(width, SIZE_MAX / BYTES_A_CHARACTER) * BYTES_A_CHARACTER);
	buf_free(&text);
	buf_free(&fitted);
}

void
markup_text(struct str text)
{
	put_escaped(&out_buf, text, &entities, SIZE_MAX);
}

void
markup_text_within(struct str text, size_t most_bytes)
{
	put_escaped(&out_buf, text, &entities, most_bytes);
}

void
markup_field(struct str field, size_t width)
{
	put_fitted(&out_buf, field, &entities, width);
}

void
markup_between(const char *opening, const char *text, const char *closing)
{
	out_str(str_from(opening));
	markup_text(str_from(text));
	out_str(str_from(closing));
}

void
markup_put_json(struct buf *to, struct str field, size_t width)
{
	buf_add_char(to, '"');
	put_fitted(to, field, &json, width);
	buf_add_char(to, '"');
}
