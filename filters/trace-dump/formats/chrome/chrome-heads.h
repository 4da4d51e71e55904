/*
 * PyTorch writes what an event is before when it was, so the text up to `"ts":` comes again and
 * again. Such a head is parsed once, and all threads share it.
 */
#ifndef CHROME_HEADS_H
#define CHROME_HEADS_H

#include "formats/chrome/chrome.h"

/* The keys before KEY_TS can be in a head. */
#define HEAD_KEYS KEY_TS

struct chrome_head {
	struct chrome_verdict verdict; /* the reader's own */
	struct str text, fields[HEAD_KEYS];
};

/* What may be a head. Finding it takes two calls, so that the wait for memory can be put to use. */
struct head_search {
	struct str text; /* empty if nothing may be */
	uint64_t hash;
};

/* For mem_free. */
struct chrome_heads *chrome_heads_new(void);
struct head_search chrome_heads_search(const struct chrome_heads *heads, const char *at,
                                       const char *end);
/* NULL if the head is not known. */
struct chrome_head *chrome_heads_find(struct chrome_heads *heads, struct head_search search);
/* Learns it, if it is one, from an event that was parsed there with no repair. */
void chrome_heads_learn(struct chrome_heads *heads, struct head_search search,
                        const struct chrome_event *event);

#endif
