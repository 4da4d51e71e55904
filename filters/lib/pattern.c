#include "pattern.h"

#include <regex.h>
#include <stdlib.h>

#include "buf.h"
#include "mem.h"
#include "msg.h"
#include "table.h"

#define MOST_REMEMBERED ((size_t)1 << 20)
#define MAX_NESTING 100
#define OPERATOR_SIZE 32
#define MAX_SIZE ((size_t)2000 * OPERATOR_SIZE)

struct pattern {
	regex_t regex;
	struct table answers;
};

/* The last byte of the character, escape or bracket expression at `at`. */
static const char *
end_of_atom(const char *at)
{
	if (*at != '[')
		return at + (*at == '\\' && at[1]);
	const char *first = at + 1 + (at[1] == '^'), *end = *first ? strchr(first + 1, ']') : NULL;

	while (end && end[-1] == ':' && strchr(end + 1, ']'))
		end = strchr(end + 1, ']');
	return end ? end : at;
}

/* How many copies of its operand the + or {n,m} at `at` becomes. */
static size_t
copies_of(const char *at)
{
	if (*at == '+')
		return 2;
	char *end;
	size_t least = strtoul(at + 1, &end, 10),
	       most = *end == ',' ? strtoul(end + 1, NULL, 10) : 0;

	return MIN(MAX(least, most), MAX_SIZE) + 1;
}

/* regcomp recurses on groups, writes repeats out, and takes the square of the operators' number. */
static const char *
past_limit(const char *at)
{
	size_t outer[MAX_NESTING], depth = 0, size = 0, last = 0;

	for (; *at && size <= MAX_SIZE; at++) {
		if (*at == '(' && depth == MAX_NESTING)
			return "nested more than 100 deep";
		if (*at == '(') {
			outer[depth++] = size;
			last = 0;
		} else if (*at == ')' && depth) {
			size += OPERATOR_SIZE;
			last = size - outer[--depth];
		} else if (strchr("|?*+{", *at)) {
			size -= last;
			last = (last + OPERATOR_SIZE) * (strchr("+{", *at) ? copies_of(at) : 1);
			size += last;
			at += *at == '{' ? strspn(at + 1, "0123456789,}") : 0;
		} else {
			at = end_of_atom(at);
			size += last = 1;
		}
	}
	return size > MAX_SIZE ? "too large: over 2000 operators or 64000 characters, with its "
	                         "repeats written out"
	                       : NULL;
}

struct pattern *
pattern_new(struct str regex, bool ignore_case)
{
	struct pattern *pattern = mem_alloc(sizeof *pattern);
	struct buf text = {0};
	char cause[128];

	buf_add(&text, regex);
	const char *limit = past_limit(buf_cstr(&text));

	if (limit)
		msg_fail("regular expression '%.*s': %s", STR_SHOWN(regex), limit);
	int error =
		regcomp(&pattern->regex, text.ptr, REG_EXTENDED | (ignore_case ? REG_ICASE : 0));

	if (error) {
		regerror(error, &pattern->regex, cause, sizeof cause);
		msg_fail("regular expression '%.*s': %s", STR_SHOWN(regex), cause);
	}
	buf_free(&text);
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
		int missed = regexec(&pattern->regex, table_key(&pattern->answers, answer).ptr,
		                     places, found, 0);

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
	table_free(&pattern->answers);
	mem_free(pattern);
}
