#include "text/pattern.h"

#include <ctype.h>
#include <errno.h>
#include <regex.h>

#include "base/table.h"
#include "buf.h"
#include "mem.h"
#include "msg.h"
#include "text/pattern-internal.h"

#define MOST_REMEMBERED ((size_t)1 << 20)

struct pattern {
	regex_t regex;
	struct buf source; /* as the user wrote it */
	struct table answers;
};

/* What an escaped letter becomes, outside brackets and inside them. The locale is always C. */
static const struct escape {
	char letter;
	const char *outside, *inside;
} escapes[] = {
	{'d', "[0-9]", "0-9"},      {'D', "[^0-9]", "\x01-/:-\xff"},
	{'w', "\\w", "_[:alnum:]"}, {'W', "\\W", "\x01-/:-@[-^`{-\xff"},
	{'s', "\\s", "[:space:]"},  {'S', "\\S", "\x01-\x08\x0e-\x1f!-\xff"},
	{'b', "\\b", "\b"},         {'B', "\\B", NULL},
	{'t', "\t", "\t"},          {'n', "\n", "\n"},
	{'r', "\r", "\r"},          {'f', "\f", "\f"},
};

static _Noreturn void
fail(const struct pattern *pattern, const char *cause)
{
	msg_fail("regular expression '%.*s': %s", STR_SHOWN(buf_str(&pattern->source)), cause);
}

/* Past a member of a bracket expression: [:name:], [.c.], [=c=] or a byte. */
static const char *
member_end(const char *at)
{
	bool named = at[0] == '[' && at[1] && strchr(":.=", at[1]);
	const char *close = named ? strstr(at + 2, (const char[]){at[1], ']', '\0'}) : NULL;

	return close ? close + 2 : at + 1;
}

const char *
pattern_atom_end(const char *at)
{
	if (*at != '[')
		return at + 1 + (*at == '\\' && at[1]);
	const char *first = at + 1 + (at[1] == '^'), *end = first;

	while (*end && (*end != ']' || end == first))
		end = member_end(end);
	return *end ? end + 1 : at + 1;
}

static struct str
meaning_of(const struct pattern *pattern, char letter, bool in_brackets)
{
	struct buf cause = {0};

	for (const struct escape *escape = escapes; escape < escapes + LENGTH(escapes); escape++)
		if (escape->letter == letter && (!in_brackets || escape->inside))
			return str_from(in_brackets ? escape->inside : escape->outside);
	buf_printf(&cause, "\\%c has no meaning%s; trace-where(1) lists the escapes", letter,
	           in_brackets ? " in brackets" : "");
	fail(pattern, buf_cstr(&cause));
}

static bool
is_class(const char *at)
{
	return at[0] == '\\' && at[1] && strchr("dDwWsS", at[1]);
}

/* Before anything but a letter or a digit, a backslash stands for itself here, as POSIX has it. */
static void
put_brackets(const struct pattern *pattern, struct buf *to, const char *at, const char *end)
{
	bool after_class = false;

	buf_add_char(to, *at++);
	for (const char *next; at < end; at = next) {
		bool is_escape = at[0] == '\\' && isalnum((unsigned char)at[1]);

		next = is_escape || (at[0] == '\\' && at[1] == '\\') ? at + 2 : member_end(at);
		if (is_escape)
			buf_add(to, meaning_of(pattern, at[1], true));
		else if (*at == '-' && (after_class || is_class(next)))
			buf_add(to, STR("[.-.]")); /* a class is no end of a range */
		else
			buf_add(to, str_between(at, next));
		after_class = is_class(at);
	}
}

/* Appends the expression as regcomp needs it, which would take \d for the letter d. */
static void
put_posix(const struct pattern *pattern, struct buf *to)
{
	for (const char *at = pattern->source.ptr, *end; *at; at = end) {
		end = pattern_atom_end(at);
		if (*at == '[')
			put_brackets(pattern, to, at, end);
		else if (*at == '\\' && (isalpha((unsigned char)at[1]) || at[1] == '0'))
			buf_add(to, meaning_of(pattern, at[1], false));
		else
			buf_add(to, str_between(at, end));
	}
}

struct pattern *
pattern_new(struct str regex, bool ignore_case)
{
	struct pattern *pattern = mem_alloc(sizeof *pattern);
	struct buf posix = {0};
	char cause[128];

	buf_add(&pattern->source, regex);
	const char *limit = pattern_past_limit(buf_cstr(&pattern->source));

	if (strlen(pattern->source.ptr) < regex.len)
		fail(pattern, "it cannot hold a NUL character");
	if (limit)
		fail(pattern, limit);
	put_posix(pattern, &posix);
	int error = regcomp(&pattern->regex, buf_cstr(&posix),
	                    REG_EXTENDED | (ignore_case ? REG_ICASE : 0));

	if (error) {
		regerror(error, &pattern->regex, cause, sizeof cause);
		fail(pattern, cause);
	}
	buf_free(&posix);
	pattern->answers = TABLE_OF(regmatch_t);
	return pattern;
}

/* Where the match lies, or with no `places` only whether there is one: rm_so is -1 if not. */
static const regmatch_t *
look_up(struct pattern *pattern, struct str text, size_t places)
{
	bool fresh;

	if (pattern->answers.arena.total > MOST_REMEMBERED)
		table_free(&pattern->answers);
	regmatch_t *answer = table_get(&pattern->answers, text, &fresh);

	if (fresh) {
		regmatch_t found[2] = {0};

		errno = 0;
		int missed = regexec(&pattern->regex, table_key(&pattern->answers, answer).ptr,
		                     places, found, 0);

		/* glibc says REG_NOMATCH when it runs out of memory too. */
		if (missed && (missed != REG_NOMATCH || errno == ENOMEM))
			fail(pattern, "out of memory while matching");
		*answer = missed ? (regmatch_t){-1, -1} : found[places == 2];
	}
	return answer;
}

bool
pattern_matches(struct pattern *pattern, struct str text)
{
	return look_up(pattern, text, 0)->rm_so >= 0;
}

struct str
pattern_find(struct pattern *pattern, struct str text)
{
	const regmatch_t *answer = look_up(pattern, text, pattern->regex.re_nsub ? 2 : 1);

	return answer->rm_so < 0 ? (struct str){0}
	                         : str_between(text.ptr + answer->rm_so, text.ptr + answer->rm_eo);
}

void
pattern_free(struct pattern *pattern)
{
	regfree(&pattern->regex);
	buf_free(&pattern->source);
	table_free(&pattern->answers);
	mem_free(pattern);
}
