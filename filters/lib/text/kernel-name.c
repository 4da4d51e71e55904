#include "text/kernel-name.h"

#include <ctype.h>

#define ANONYMOUS "(anonymous namespace)::"
/* Nsight tells the lambdas of one function apart by this alone. */
#define NTH_LAMBDA "(instance "
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

static struct str
without_loader_suffix(struct str name)
{
	name.len -= str_ends(name, " [clone .kd]") ? strlen(" [clone .kd]") : 0;
	name.len -= str_ends(name, ".kd") ? strlen(".kd") : 0;
	return name;
}

/* The length of the bracketed part that starts `text`: all of it, if a profiler cut it short. */
static size_t
bracketed(struct str text)
{
	size_t angles = 0, others = 0;

	for (size_t i = 0; i < text.len; i++) {
		char c = text.ptr[i];

		/* Inside parentheses, < and > may be operators. */
		if (c == '(' || c == '{' || c == '[')
			others++;
		else if (c == ')' || c == '}' || c == ']')
			others -= others > 0;
		else if (c == '<' && !others)
			angles++;
		else if (c == '>' && !others)
			angles -= angles > 0;
		if (!angles && !others)
			return i + 1;
	}
	return text.len;
}

static bool
is_name_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == ':' || c == '$' || c == '~';
}

/* Appends the function's name to `to`; false if `rest` does not read as a C++ signature. */
static bool
put_function(struct buf *to, struct str rest)
{
	size_t start = to->len;
	bool signature = false;

	while (rest.len) {
		size_t len = 1;
		char c = rest.ptr[0];

		if (str_starts(rest, ANONYMOUS)) {
			len = strlen(ANONYMOUS);
		} else if ((c == '<' || c == '(') && to->len > start) {
			len = bracketed(rest);
			signature = true;
			if (c == '(' && !str_starts(str_after(rest, len), "::"))
				return len == rest.len || str_is(str_after(rest, len), " const");
		} else if (c == '{' && signature) {
			len = bracketed(rest);
			buf_add_bytes(to, rest.ptr, len);
		} else if (c == ' ' || c == '*' || c == '&') {
			to->len = start;
			signature = false;
		} else if (is_name_byte(c)) {
			buf_add_char(to, c);
		} else {
			return false;
		}
		rest = str_after(rest, len);
	}
	return signature;
}

void
kernel_name_put_short(struct buf *to, struct str name)
{
	size_t start = to->len;

	name = without_loader_suffix(name);
	if (put_function(to, name))
		return;
	to->len = start;
	buf_add(to, name);
}

void
kernel_name_put_brief(struct buf *to, struct str name)
{
	size_t start = to->len, word = start;

	name = without_loader_suffix(name);
	bool is_signature = put_function(to, name);

	to->len = start;
	if (!is_signature) {
		buf_add(to, name);
		return;
	}
	name = str_after(name, str_starts(name, "void ") ? strlen("void ") : 0);
	for (size_t len; name.len; name = str_after(name, len)) {
		len = name.ptr[0] == '(' ? bracketed(name) : str_starts(name, "::") ? 2 : 1;
		if (str_starts(name, "::"))
			to->len = word;
		else if (name.ptr[0] != '(' || str_starts(name, NTH_LAMBDA))
			buf_add_bytes(to, name.ptr, len);
		if (!is_name_byte(name.ptr[0]))
			word = to->len;
	}
}

static struct str
without_trailing(struct str name, const char *bytes)
{
	while (name.len && name.ptr[name.len - 1] && strchr(bytes, name.ptr[name.len - 1]))
		name.len--;
	return name;
}

/* Python names a method with its object, as in "<built-in method mm of type object at 0x7f3a>". */
static bool
put_without_address(struct buf *to, struct str name)
{
	if (!str_ends(name, ">"))
		return false;
	struct str rest = without_trailing((struct str){name.ptr, name.len - 1}, HEX_DIGITS);

	if (!str_ends(rest, " at 0x"))
		return false;
	buf_add_bytes(to, rest.ptr, rest.len - strlen(" at 0x"));
	buf_add_char(to, '>');
	return true;
}

void
kernel_name_put_stable(struct buf *to, struct str name)
{
	/* HCCL adds a number for the group, which is new in each run, and counts the calls. */
	if (str_starts(name, "hcom_"))
		buf_add(to, without_trailing(name, "_" DIGITS));
	else if (str_starts(name, "ProfilerStep#"))
		buf_add(to, without_trailing(name, "#" DIGITS));
	else if (!put_without_address(to, name))
		buf_add(to, without_loader_suffix(name));
}
