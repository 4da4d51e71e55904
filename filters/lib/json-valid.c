/* Checks JSON strictly, before it is passed on as JSON. */
#include <ctype.h>

#include "json.h"
#include "text.h"

#define MAX_NESTING 512

static bool
take(struct str *text, char c)
{
	while (text->len && text->ptr[0] == ' ')
		*text = str_after(*text, 1);
	bool found = text->len && text->ptr[0] == c;

	*text = str_after(*text, found);
	return found;
}

/* The length of the escape that starts `text`; 0 if it is none. */
static size_t
escape_length(struct str text)
{
	if (!str_starts(text, "\\u"))
		return text.len >= 2 && text.ptr[1] && strchr("\"\\/bfnrt", text.ptr[1]) ? 2 : 0;
	for (size_t i = 2; i < 6; i++)
		if (i >= text.len || !isxdigit((unsigned char)text.ptr[i]))
			return 0;
	return 6;
}

/* After the opening quote. */
static bool
take_string(struct str *text)
{
	for (;;) {
		uint32_t code = 0;

		*text = str_after(*text, text_plain_prefix(*text, '"'));
		if (!text->len || text->ptr[0] == '"')
			return take(text, '"');
		size_t len =
			text->ptr[0] == '\\' ? escape_length(*text) : text_decode(*text, &code);

		if (!len || (text->ptr[0] != '\\' && code < 0xa0))
			return false;
		*text = str_after(*text, len);
	}
}

static bool
take_word(struct str *text)
{
	struct str word = {text->ptr, 0};

	while (word.len < text->len && word.ptr[word.len] != ',' && word.ptr[word.len] != ' ' &&
	       (word.ptr[word.len] | 0x20) != '}')
		word.len++;
	*text = str_after(*text, word.len);
	return json_is_number(word) || str_is(word, "true") || str_is(word, "false") ||
	       str_is(word, "null");
}

static bool
take_value(struct str *text, int depth)
{
	if (take(text, '"'))
		return take_string(text);
	char closing = take(text, '{') ? '}' : take(text, '[') ? ']' : '\0';

	if (!closing)
		return take_word(text);
	if (take(text, closing))
		return true;
	do {
		if (closing == '}' && !(take(text, '"') && take_string(text) && take(text, ':')))
			return false;
		if (depth == MAX_NESTING || !take_value(text, depth + 1))
			return false;
	} while (take(text, ','));
	return take(text, closing);
}

bool
json_is_object(struct str text)
{
	return str_starts(text, "{") && take_value(&text, 0) && !text.len;
}
