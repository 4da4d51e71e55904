/* POSIX extended regular expressions that remember their answers, since names repeat. */
#ifndef PATTERN_H
#define PATTERN_H

#include "str.h"

/* A faulty expression is trouble. */
struct pattern *pattern_new(struct str regex, bool ignore_case);
bool pattern_matches(struct pattern *pattern, struct str text);
/* The part of `text` that the first group matches, or without one the whole match; `ptr` is NULL if
 * none. Use this or pattern_matches on a pattern, not both. */
struct str pattern_find(struct pattern *pattern, struct str text);
void pattern_free(struct pattern *pattern);

/* Why the C library must not be given this expression, or NULL. */
const char *pattern_past_limit(const char *regex);

#endif
