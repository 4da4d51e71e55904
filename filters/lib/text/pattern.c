#include "text/pattern.h"

#include <regex.h>

#include "base/table.h"
#include "buf.h"
#include "mem.h"
#include "msg.h"

#define MOST_REMEMBERED ((size_t)1 << 20)

struct pattern {
	regex_t regex;
	struct table answers;
};

struct pattern *
pattern_new(struct str regex, bool ignore_case)
{
	struct pattern *pattern = mem_alloc(sizeof *pattern);
	struct buf text = {0};
	char cause[128];

	buf_add(&text, regex);
	const char *limit = pattern_past_limit(buf_cstr(&text));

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
