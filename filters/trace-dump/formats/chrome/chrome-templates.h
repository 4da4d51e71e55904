/*
 * Flows are a third of the events of many traces, and most differ from an earlier one only in the
 * digits of their numbers. Such a flow has its fields in the same places, and need not be parsed.
 */
#ifndef CHROME_TEMPLATES_H
#define CHROME_TEMPLATES_H

#include "formats/chrome/chrome-event.h"

#define TEMPLATES 8
#define LONGEST_TEMPLATE 192

struct chrome_template {
	size_t len;
	bool is_ignored;
	unsigned seen_keys;
	struct {
		uint8_t at, len;
	} fields[KEY_COUNT];
	/* Each byte of a matching text lies between these two. */
	char least[LONGEST_TEMPLATE], most[LONGEST_TEMPLATE];
};

/* Zeroed, it is ready. */
struct chrome_templates {
	size_t learnt;
	uint8_t last, followers[TEMPLATES]; /* what matched last, and after each the time before */
	struct chrome_template all[TEMPLATES];
};

/* The template of the event that starts at `text`, or NULL. */
const struct chrome_template *chrome_templates_match(struct chrome_templates *templates,
                                                     const char *text);
/* Makes `event` what chrome_event_parse would make of a text that matches. */
void chrome_template_fill(const struct chrome_template *form, struct chrome_event *event,
                          const char *text);
/* Replaces the oldest template, if the event that was parsed from `text` is a plain flow. */
void chrome_templates_learn(struct chrome_templates *templates, const struct chrome_event *event,
                            struct str text, bool is_ignored);

#endif
