/* Lists of words, and the words that mean the same in every vendor's files. */
#ifndef WORDS_H
#define WORDS_H

#include "sink/sink.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
/* PyTorch's name for a step, less its number. */
#define STEP_PREFIX "ProfilerStep#"

/* `matches` is str_is, str_starts or str_ends, and NULL ends `words`. */
static inline bool
words_any(struct str text, bool (*matches)(struct str, const char *), const char *const *words)
{
	while (*words && !matches(text, *words))
		words++;
	return *words;
}

/* The class of an operator or a range with this name: CLASS_STEP, or else `usual`. */
static inline enum event_class
words_step_or(struct str name, enum event_class usual)
{
	return str_starts(name, STEP_PREFIX) ? CLASS_STEP : usual;
}

/* As C, Python and JavaScript print such a number. */
static inline bool
words_not_finite(struct str text)
{
	return words_any(str_after(text, str_starts(text, "-") || str_starts(text, "+")), str_is,
	                 LIST("nan", "NaN", "inf", "Infinity"));
}

#endif
