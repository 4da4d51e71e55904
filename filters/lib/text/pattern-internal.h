/* What pattern.c and pattern-limits.c share. */
#ifndef PATTERN_INTERNAL_H
#define PATTERN_INTERNAL_H

/* Where the character, escape or bracket expression at `at` ends. An unclosed [ is a character. */
const char *pattern_atom_end(const char *at);
/* Why the C library must not be given this expression, or NULL. */
const char *pattern_past_limit(const char *regex);

#endif
