#include "pattern.h"

#include <regex.h>

#include "buf.h"
#include "mem.h"
#include "msg.h"
#include "table.h"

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
	int error = regcomp(&pattern->regex, buf_cstr(&text),
	                    REG_EXTENDED | REG_NOSUB | (ignore_case ? REG_ICASE : 0));

	if (error) {
		regerror(error, &pattern->regex, cause, sizeof cause);
		msg_fail("regular expression '%.*s': %s", STR_SHOWN(regex), cause);
	}
	buf_free(&text);
	pattern->answers = TABLE_OF(bool);
	return pattern;
}

bool
pattern_matches(struct pattern *pattern, struct str text)
{
	bool fresh;

	if (pattern->answers.arena.total > MOST_REMEMBERED)
		table_free(&pattern->answers);
	bool *answer = table_get(&pattern->answers, text, &fresh);

	if (fresh)
		*answer = regexec(&pattern->regex, table_key(&pattern->answers, answer).ptr, 0,
		                  NULL, 0) == 0;
	return *answer;
}

void
pattern_free(struct pattern *pattern)
{
	regfree(&pattern->regex);
	table_free(&pattern->answers);
	mem_free(pattern);
}
