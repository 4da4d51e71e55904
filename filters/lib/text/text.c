#include "text/text.h"

#include "base/bytes16.h"

#define REPLACEMENT 0xfffd

size_t
text_decode(struct str text, uint32_t *code)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *)text.ptr;
	size_t len = bytes[0] < 0xc0 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;

	*code = len == 1 ? bytes[0] : bytes[0] & 0xffU >> (len + 1);
	if (len > text.len || (len == 1 && bytes[0] >= 0x80) || bytes[0] > 0xf4)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	return *code < least[len] || *code > 0x10ffff || *code >> 11 == 0xd800 >> 11 ? 0 : len;
}

void
text_put_utf8(struct buf *to, uint32_t code)
{
	unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

	buf_add_char(to, (char)(more ? 0xff80U >> more | code >> 6 * more : code));
	while (more--)
		buf_add_char(to, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

size_t
text_plain_prefix(struct str text, char quote)
{
	size_t len = 0;

	for (unsigned plain = 16; len + 16 <= text.len; len += plain) {
		plain = bytes16_first_special(bytes16_load(text.ptr + len), (signed char)quote);
		if (plain < 16)
			return len + plain;
	}
	for (; len < text.len; len++) {
		char c = text.ptr[len];

		if ((signed char)c < ' ' || c == quote || c == '\\' || c == 0x7f)
			break;
	}
	return len;
}

static void
put_special(struct buf *to, uint32_t code, bool json)
{
	static const char named[] = "\t\n\r\\", hex[] = "0123456789abcdef";
	const char *name = json || !code || code > '\\' ? NULL : strchr(named, (int)code);

	if (code >= 0xa0)
		text_put_utf8(to, code);
	else if (name)
		buf_add_bytes(to, (char[]){'\\', "tnr\\"[name - named]}, 2);
	else
		buf_add_bytes(to, (char[]){'\\', 'u', '0', '0', hex[code >> 4], hex[code & 15]}, 6);
}

static bool
put_escaped(struct buf *to, struct str text, bool json)
{
	bool valid = true;

	for (;;) {
		size_t plain = text_plain_prefix(text, json ? '"' : '\\');
		uint32_t code;

		buf_add_bytes(to, text.ptr, plain);
		if (plain == text.len)
			return valid;
		size_t len = text_decode(str_after(text, plain), &code);

		valid &= len > 0;
		put_special(to, len ? code : REPLACEMENT, json);
		text = str_after(text, plain + (len ? len : 1));
	}
}

bool
text_put_field(struct buf *to, struct str text)
{
	return put_escaped(to, text, false);
}

bool
text_put_json(struct buf *to, struct str text)
{
	buf_add_char(to, '"');
	bool valid = put_escaped(to, text, true);

	buf_add_char(to, '"');
	return valid;
}

/* Takes one \uXXXX off the start of `text`. */
static bool
take_unit(struct str *text, uint32_t *unit)
{
	if (text->len < 6 || !str_starts(*text, "\\u"))
		return false;
	*unit = 0;
	for (size_t i = 2; i < 6; i++) {
		unsigned digit = (unsigned)(text->ptr[i] - '0'),
			 letter = (unsigned)((text->ptr[i] | 0x20) - 'a');

		if (digit > 9 && letter > 5)
			return false;
		*unit = *unit << 4 | (digit > 9 ? 10 + letter : digit);
	}
	*text = str_after(*text, 6);
	return true;
}

static bool
take_code(struct str *text, uint32_t *code)
{
	uint32_t low;

	if (!take_unit(text, code))
		return false;
	struct str rest = *text;

	if (*code >> 10 == 0xd800 >> 10 && take_unit(&rest, &low) && low >> 10 == 0xdc00 >> 10) {
		*code = 0x10000 + ((*code & 0x3ff) << 10 | (low & 0x3ff));
		*text = rest;
	} else if (*code >> 11 == 0xd800 >> 11) {
		*code = REPLACEMENT;
	}
	return true;
}

/* `names` are the letters that may follow a backslash, and `meanings` what they stand for. */
static struct str
unescape(struct str text, struct buf *scratch, const char *names, const char *meanings)
{
	const char *slash = text.len ? memchr(text.ptr, '\\', text.len) : NULL;

	if (!slash)
		return text;
	for (scratch->len = 0; slash; slash = memchr(text.ptr, '\\', text.len)) {
		uint32_t code;

		buf_add(scratch, str_between(text.ptr, slash));
		text = str_between(slash, text.ptr + text.len);
		const char *name = text.len > 1 && slash[1] ? strchr(names, slash[1]) : NULL;

		if (take_code(&text, &code)) {
			text_put_utf8(scratch, code);
		} else {
			buf_add_char(scratch, *(name ? &meanings[name - names] : slash));
			text = str_after(text, name ? 2 : 1);
		}
	}
	buf_add(scratch, text);
	return buf_str(scratch);
}

struct str
text_of_field(struct str field, struct buf *scratch)
{
	return unescape(field, scratch, "tnr\\", "\t\n\r\\");
}

struct str
text_of_json(struct str inside, struct buf *scratch)
{
	return unescape(inside, scratch, "tnr\\\"/bf", "\t\n\r\\\"/\b\f");
}

struct str
text_of_regex(struct str inside, struct buf *scratch)
{
	return unescape(inside, scratch, "tnr\\\"/f", "\t\n\r\\\"/\f");
}

void
text_put_lower(struct buf *to, struct str text)
{
	char *at = buf_room(to, text.len);

	for (size_t i = 0; i < text.len; i++)
		at[i] = (char)(text.ptr[i] | ((unsigned)(text.ptr[i] - 'A') < 26 ? 0x20 : 0));
	to->len += text.len;
}

const char *
text_find(struct str text, struct str part)
{
	while (part.len && text.len >= part.len) {
		const char *at = memchr(text.ptr, part.ptr[0], text.len - part.len + 1);

		if (!at || memcmp(at, part.ptr, part.len) == 0)
			return at;
		text = str_between(at + 1, text.ptr + text.len);
	}
	return part.len ? NULL : text.ptr ? text.ptr : "";
}

struct str
text_take_last(struct str *text, char separator)
{
	size_t start = text->len;

	while (start && text->ptr[start - 1] != separator)
		start--;
	struct str last = str_after(*text, start);

	text->len = start ? start - 1 : 0;
	return last;
}

static bool
is_space(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

struct str
text_trim(struct str text)
{
	while (text.len && is_space(text.ptr[0]))
		text = str_after(text, 1);
	while (text.len && is_space(text.ptr[text.len - 1]))
		text.len--;
	return text;
}
