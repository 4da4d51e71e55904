#include "containers/json/json-scan.h"

#include <ctype.h>

#include "mem.h"
#include "text/json.h"
#include "text/text.h"

/* A place in the input, and one in the copy. The copy always has room for the rest of the input. */
struct cursor {
	const char *from;
	char *to;
};

static const struct cursor failed;

const char *
json_fault(struct json_scan *scan, const char *at, const char *fault)
{
	scan->fault = fault;
	scan->fault_at = at;
	return NULL;
}

static bool
is_escape(struct str text)
{
	if (text.len < 2 || !text.ptr[1])
		return false;
	for (size_t i = 2; text.ptr[1] == 'u' && i < 6; i++)
		if (i >= text.len || !isxdigit((unsigned char)text.ptr[i]))
			return false;
	return strchr("\"\\/bfnrtu", text.ptr[1]);
}

struct str
json_unescape(struct json_scan *scan, struct str inside, struct buf *decoded)
{
	bool stray_backslash = false, surely_escaped = false;

	for (size_t i = 0; i < inside.len; i++) {
		if ((unsigned char)inside.ptr[i] < ' ')
			scan->repairs |= JSON_RAW_CONTROL;
		if (inside.ptr[i] != '\\')
			continue;
		struct str escape = str_after(inside, i);

		stray_backslash |= !is_escape(escape);
		surely_escaped |= str_starts(escape, "\\\\") || str_starts(escape, "\\\"") ||
		                  str_starts(escape, "\\'");
		i += is_escape(escape);
	}
	if (stray_backslash)
		scan->repairs |= JSON_BAD_ESCAPE;
	/* In a Windows path such as torch\nn\modules, the \n is no newline either. */
	return stray_backslash && !surely_escaped ? inside : text_of_json(inside, decoded);
}

const char *
json_scan_escaped(struct json_scan *scan, const char *at, struct str *text, struct buf *decoded)
{
	const char *end = at + 1;

	while (end < scan->end && *end != '"')
		end += *end == '\\' ? 2 : 1;
	if (end >= scan->end)
		return json_fault(scan, scan->end, "a string has no end");
	*text = json_unescape(scan, str_between(at + 1, end), decoded);
	return end + 1;
}

/* Writes text that may be longer than it was in the input, and makes room again. */
static struct cursor
put_string(struct json_scan *scan, const char *from, const char *to, struct str text)
{
	scan->copy->len = (size_t)(to - scan->copy->ptr);
	if (!text_put_json(scan->copy, text))
		scan->repairs |= JSON_NOT_UTF8;
	return (struct cursor){from, buf_room(scan->copy, (size_t)(scan->end - from))};
}

static struct cursor
copy_escaped(struct json_scan *scan, struct cursor at)
{
	struct str text;
	const char *after = json_scan_escaped(scan, at.from, &text, &scan->scratch);

	return after ? put_string(scan, after, at.to, text) : failed;
}

__attribute__((always_inline)) static inline struct cursor
copy_string(struct json_scan *scan, struct cursor at)
{
	size_t len = 1;
	unsigned plain;

	*at.to = '"';
	for (;; len += 16) {
		bytes16 bytes = bytes16_load(at.from + len);

		memcpy(at.to + len, &bytes, sizeof bytes);
		if ((plain = bytes16_first_special(bytes, '"')) < 16)
			break;
	}
	len += plain;
	if (at.from[len] != '"')
		return copy_escaped(scan, at);
	at.to[len] = '"';
	return (struct cursor){at.from + len + 1, at.to + len + 1};
}

static struct cursor
copy_word(struct json_scan *scan, struct cursor at)
{
	const char *end = json_skip_word(at.from);
	struct str word = str_between(at.from, end);

	if (!word.len && (*end == ',' || *end == '}')) {
		scan->repairs |= JSON_NO_VALUE;
		scan->copy->len = (size_t)(at.to - scan->copy->ptr);
		buf_add(scan->copy, STR("null"));
		return (struct cursor){end, buf_room(scan->copy, (size_t)(scan->end - end))};
	}
	if (!word.len) {
		json_fault(scan, end, "expected a value");
		return failed;
	}
	if (!json_is_number(word) && !str_is(word, "true") && !str_is(word, "false") &&
	    !str_is(word, "null")) {
		scan->repairs |= JSON_BARE_WORD;
		return put_string(scan, end, at.to, word);
	}
	memcpy(at.to, word.ptr, word.len);
	return (struct cursor){end, at.to + word.len};
}

/* Most writers put one space after a colon or comma. */
__attribute__((always_inline)) static inline const char *
after_mark(const char *mark)
{
	if (__builtin_expect(mark[1] == ' ' && mark[2] > ' ', 1))
		return mark + 2;
	return json_skip_space(mark + 1);
}

static struct cursor copy_list(struct json_scan *scan, struct cursor at, int depth);

__attribute__((always_inline)) static inline struct cursor
copy_value(struct json_scan *scan, struct cursor at, int depth)
{
	char first = *at.from;

	if (first == '"')
		return copy_string(scan, at);
	if ((first | 0x20) == '{')
		return copy_list(scan, at, depth + 1);
	bytes16 bytes = bytes16_load(at.from);
	unsigned digits = bytes16_leading(bytes16_within(bytes, '0', '9'));
	char next = at.from[digits];

	if (!digits || (first == '0' && digits > 1) ||
	    (next != ',' && next != ']' && next != '\n' && next != '}'))
		return copy_word(scan, at);
	memcpy(at.to, &bytes, sizeof bytes);
	return (struct cursor){at.from + digits, at.to + digits};
}

__attribute__((always_inline)) static inline struct cursor
copy_member(struct json_scan *scan, struct cursor at, int depth)
{
	uint32_t key = (uint32_t)(at.to + 1 - scan->copy->ptr);

	if (*at.from != '"')
		return (struct cursor){json_fault(scan, at.from, "expected a key in quotes"), NULL};
	at = copy_string(scan, at);
	if (!at.from)
		return failed;
	uint32_t key_len = (uint32_t)(at.to - 1 - scan->copy->ptr) - key;

	if (*at.from != ':' && *(at.from = json_skip_space(at.from)) != ':')
		return (struct cursor){json_fault(scan, at.from, "expected a colon"), NULL};
	*at.to++ = ':';
	at.from = after_mark(at.from);
	at = copy_value(scan, at, depth);
	if (depth == 1 && at.from) {
		MEM_ROOM(scan->members, scan->member_count, scan->member_cap);
		scan->members[scan->member_count++] =
			(struct json_member){key, key_len, (uint32_t)(at.to - scan->copy->ptr)};
	}
	return at;
}

__attribute__((always_inline)) static inline struct cursor
copy_items(struct json_scan *scan, struct cursor at, int depth, char closing)
{
	if (depth > JSON_MAX_NESTING)
		return (struct cursor){
			json_fault(scan, at.from, "JSON is nested more than 500 deep"), NULL};
	*at.to++ = *at.from;
	at.from = json_skip_space(at.from + 1);
	while (*at.from != closing) {
		at = closing == '}' ? copy_member(scan, at, depth) : copy_value(scan, at, depth);
		if (!at.from)
			return failed;
		if (*at.from != ',' && *(at.from = json_skip_space(at.from)) != ',') {
			if (*at.from == closing)
				break;
			return (struct cursor){
				json_fault(scan, at.from, "expected a comma or a closing bracket"),
				NULL};
		}
		at.from = after_mark(at.from);
		if (*at.from == closing)
			scan->repairs |= JSON_LAST_COMMA;
		else
			*at.to++ = ',';
	}
	*at.to = closing;
	return (struct cursor){at.from + 1, at.to + 1};
}

/* An object or an array. */
static struct cursor
copy_list(struct json_scan *scan, struct cursor at, int depth)
{
	return *at.from == '[' ? copy_items(scan, at, depth, ']')
	                       : copy_items(scan, at, depth, '}');
}

const char *
json_copy_value(struct json_scan *scan, const char *at, struct buf *copy)
{
	scan->copy = copy;
	scan->member_count = 0;
	struct cursor end =
		copy_value(scan, (struct cursor){at, buf_room(copy, (size_t)(scan->end - at))}, 0);

	if (end.from)
		copy->len = (size_t)(end.to - copy->ptr);
	return end.from;
}

void
json_report_repairs(struct json_scan *scan, struct sink *out)
{
	static const char *const repairs[] = {
		"a comma before a closing bracket was ignored",
		"a missing value was read as null",
		"a bare word, such as nan, was read as a string",
		"a raw control character in a string was kept",
		"a backslash that starts no escape was kept as text",
		NOT_UTF8,
		"quotes inside a name were not escaped; they were kept as text",
	};

	for (; scan->repairs; scan->repairs &= scan->repairs - 1)
		sink_repair(out, repairs[__builtin_ctz(scan->repairs)]);
}

void
json_scan_free(struct json_scan *scan)
{
	buf_free(&scan->scratch);
	mem_free(scan->members);
}
