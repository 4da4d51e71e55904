/* Counted strings, which borrow their bytes. An empty one is an absent value. */
#ifndef STR_H
#define STR_H

#include <stdbool.h>
#include <string.h>

struct str {
	const char *ptr;
	size_t len;
};

#define STR_PADDING 64
#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
/* The arguments of a "%.*s" in a message, which has no use for a whole kernel name. */
#define STR_SHOWN(s) (int)((s).len < 200 ? (s).len : 200), ((s).ptr ? (s).ptr : "")

static inline struct str
str_from(const char *text)
{
	return (struct str){text, strlen(text)};
}

static inline struct str
str_between(const char *start, const char *end)
{
	return (struct str){start, (size_t)(end - start)};
}

/* What follows the first `count` bytes, which must be there. */
static inline struct str
str_after(struct str s, size_t count)
{
	return count ? (struct str){s.ptr + count, s.len - count} : s;
}

/* Copies text that has STR_PADDING bytes after it, here and at `to`, and returns the end. */
static inline char *
str_copy_padded(char *to, struct str s)
{
	if (s.len <= STR_PADDING)
		memcpy(to, s.ptr, STR_PADDING);
	else
		memcpy(to, s.ptr, s.len);
	return to + s.len;
}

static inline bool
str_eq(struct str a, struct str b)
{
	return a.len == b.len && (b.len == 0 || memcmp(a.ptr, b.ptr, b.len) == 0);
}

static inline bool
str_is(struct str s, const char *text)
{
	return str_eq(s, str_from(text));
}

static inline bool
str_starts(struct str s, const char *prefix)
{
	return s.len >= strlen(prefix) && str_is((struct str){s.ptr, strlen(prefix)}, prefix);
}

static inline bool
str_ends(struct str s, const char *suffix)
{
	return s.len >= strlen(suffix) && str_is(str_after(s, s.len - strlen(suffix)), suffix);
}

/* Orders by bytes, as memcmp does. */
static inline int
str_cmp(struct str a, struct str b)
{
	int order = a.len && b.len ? memcmp(a.ptr, b.ptr, a.len < b.len ? a.len : b.len) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

/* Takes the next item off a list; false when none is left. A NULL `rest->ptr` is no list. */
static inline bool
str_split(struct str *rest, char separator, struct str *item)
{
	*item = STR("");
	if (!rest->ptr)
		return false;
	const char *end = memchr(rest->ptr, separator, rest->len);

	*item = end ? str_between(rest->ptr, end) : *rest;
	*rest = end ? str_after(*rest, item->len + 1) : (struct str){0};
	return true;
}

#endif
