/* POSIX extended regular expressions that remember their answers, since names repeat. */
#ifndef PATTERN_H
#define PATTERN_H

#include "str.h"

/* It may have the escapes that trace-where(1) lists. A faulty expression ends the tool. */
struct pattern *pattern_new(struct str regex, bool ignore_case);
bool pattern_matches(struct pattern *pattern, struct str text);
/* The part of `text` that the first group matches, or without one the whole match; `ptr` is NULL if
 * none. Use this or pattern_matches on a pattern, not both. */
struct str pattern_find(struct pattern *pattern, struct str text);
void pattern_free(struct pattern *pattern);

#endif
