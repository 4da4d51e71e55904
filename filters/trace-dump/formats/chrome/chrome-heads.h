/*
 * PyTorch writes what an event is before when it was, so the text up to `"ts":` comes again and
 * again. Such a head is parsed once, and all threads share it.
 */
#ifndef CHROME_HEADS_H
#define CHROME_HEADS_H

#include "formats/chrome/chrome-event.h"

/* The keys before KEY_TS can be in a head. */
#define HEAD_KEYS KEY_TS

struct chrome_head {
	uint32_t label_memo; /* the reader's own */
	uint32_t hash;
	unsigned keys; /* a bit for each that it has */
	struct str text, fields[HEAD_KEYS];
};

struct chrome_heads *chrome_heads_new(void);
/* The known head at `at`, or NULL. */
struct chrome_head *chrome_head_at(struct chrome_heads *heads, const char *at, const char *end);
/* Learns the head of an event that was parsed from `text` with no repair, if it has one. */
void chrome_heads_learn(struct chrome_heads *heads, const struct chrome_event *event,
                        struct str text);
void chrome_heads_free(struct chrome_heads *heads);

#endif
