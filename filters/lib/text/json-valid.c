/* Checks JSON strictly, before it is passed on as JSON. Each step returns its end, or NULL. */
#include <ctype.h>

#include "base/bytes16.h"
#include "text/json.h"
#include "text/text.h"

#define MAX_NESTING 512

/* After `c` and any spaces before it. */
static inline const char *
after(const char *at, const char *end, char c)
{
	while (at < end && *at != c && *at == ' ')
		at++;
	return at < end && *at == c ? at + 1 : NULL;
}

/* The length of the escape or the character that starts `text`; 0 if a string cannot hold it. */
static size_t
special_length(struct str text)
{
	uint32_t code;

	if (text.ptr[0] != '\\') {
		size_t len = text_decode(text, &code);

		return code < 0xa0 ? 0 : len;
	}
	if (!str_starts(text, "\\u"))
		return text.len >= 2 && text.ptr[1] && strchr("\"\\/bfnrt", text.ptr[1]) ? 2 : 0;
	for (size_t i = 2; i < 6; i++)
		if (i >= text.len || !isxdigit((unsigned char)text.ptr[i]))
			return 0;
	return 6;
}

/* From after the opening quote. */
static inline const char *
after_string(const char *at, const char *end)
{
	for (;;) {
		size_t len = end - at >= 16 ? bytes16_first_special(bytes16_load(at), '"') : 16;

		at += len < 16 ? len : text_plain_prefix(str_between(at, end), '"');
		if (at < end && *at == '"')
			return at + 1;
		if (at == end || !(len = special_length(str_between(at, end))))
			return NULL;
		at += len;
	}
}

static inline const char *
after_word(const char *start, const char *end)
{
	const char *at = start, *digits_end;

	while (at < end && (unsigned)(*at - '0') < 10)
		at++;
	for (digits_end = at; at < end && *at != ',' && *at != ' ' && (*at | 0x20) != '}';)
		at++;
	struct str word = str_between(start, at);

	if (at == digits_end && word.len && *start != '0')
		return at;
	bool valid = json_is_number(word) || str_is(word, "true") || str_is(word, "false") ||
	             str_is(word, "null");

	return valid ? at : NULL;
}

static inline const char *
after_key(const char *at, const char *end)
{
	at = after(at, end, '"');
	at = at ? after_string(at, end) : NULL;
	return at ? after(at, end, ':') : NULL;
}

/* An object or an array, from its opening bracket. */
static const char *
after_list(const char *at, const char *end, int depth)
{
	char closing = *at++ == '{' ? '}' : ']';
	const char *next = after(at, end, closing);

	if (next || depth == MAX_NESTING)
		return next;
	for (;; at = next) {
		if (closing == '}' && !(at = after_key(at, end)))
			return NULL;
		while (at < end && *at == ' ')
			at++;
		if (at == end)
			return NULL;
		if (*at == '"')
			at = after_string(at + 1, end);
		else
			at = (*at | 0x20) == '{' ? after_list(at, end, depth + 1)
			                         : after_word(at, end);
		if (!at || !(next = after(at, end, ',')))
			return at ? after(at, end, closing) : NULL;
	}
}

bool
json_is_object(struct str text)
{
	return str_starts(text, "{") &&
	       after_list(text.ptr, text.ptr + text.len, 0) == text.ptr + text.len;
}
