/*
 * PyTorch writes what an event is before when it was, so the text up to `"ts":` comes again and
 * again. Such a head is parsed once, and all threads share it.
 */
#ifndef CHROME_HEADS_H
#define CHROME_HEADS_H

#include "formats/chrome/chrome.h"

/* The keys before KEY_TS can be in a head. */
#define HEAD_KEYS KEY_TS
#define HEAD_HISTORIES 8192

struct chrome_head {
	struct chrome_verdict verdict; /* the reader's own */
	struct str text, fields[HEAD_KEYS];
};

/* A program repeats its calls, so the last few heads often tell the next. Zeroed, it is ready. */
struct head_guesses {
	size_t history;
	struct chrome_head *likely; /* or NULL */
	uint16_t followers[HEAD_HISTORIES];
};

/* What may be a head. Finding it takes three calls, so that other work can fill the waits. */
struct head_search {
	struct str text; /* empty if nothing may be */
	uint64_t hash;
};

/* For mem_free. */
struct chrome_heads *chrome_heads_new(void);
/* Leaves `search` as it is if nothing may be a head. */
void chrome_heads_search(const struct chrome_heads *heads, const char *start, const char *end,
                         struct head_search *search);
void chrome_heads_fetch(const struct chrome_heads *heads, const struct head_search *search);
/* NULL if the head is not known. */
struct chrome_head *chrome_heads_find(struct chrome_heads *heads, const struct head_search *search);
/* Learns it, if it is one, from an event that was parsed there with no repair. */
void chrome_heads_learn(struct chrome_heads *heads, const struct head_search *search,
                        const struct chrome_event *event);
/* Notes the head that came, and guesses the next. */
void chrome_heads_follow(struct chrome_heads *heads, struct head_guesses *guesses,
                         const struct chrome_head *head);

/* The likely head if it stands at `at`, or else NULL. */
static inline struct chrome_head *
chrome_heads_guess(const struct head_guesses *guesses, const char *at, const char *end)
{
	struct chrome_head *head = guesses->likely;

	if (!head || head->text.len > (size_t)(end - at))
		return NULL;
	return memcmp(at, head->text.ptr, head->text.len) == 0 ? head : NULL;
}

#endif
