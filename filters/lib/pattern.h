/* POSIX extended regular expressions that remember their answers, since names repeat. */
#ifndef PATTERN_H
#define PATTERN_H

#include "str.h"

/* A faulty expression is trouble. */
struct pattern *pattern_new(struct str regex, bool ignore_case);
bool pattern_matches(struct pattern *pattern, struct str text);
void pattern_free(struct pattern *pattern);

#endif
