#include "formats/chrome/chrome-templates.h"

#include <limits.h>

#include "mem.h"

#define NUMBER_KEYS (1U << KEY_PID | 1U << KEY_TID | 1U << KEY_TS | 1U << KEY_ID)

/* The NUL that ends the input matches nothing, so this reads no further than its slack. */
static inline bool
matches(const struct chrome_template *form, const char *text)
{
	for (size_t at = 0; at < form->len; at += sizeof(bytes16)) {
		bytes16 bytes = bytes16_load(text + at);

		if (bytes16_any((bytes16)((bytes < bytes16_load(form->least + at)) |
		                          (bytes > bytes16_load(form->most + at)))))
			return false;
	}
	return true;
}

void
chrome_template_fill(const struct chrome_template *form, struct chrome_event *event,
                     const char *text)
{
	chrome_event_clear(event);
	event->seen_keys = form->seen_keys;
	for (unsigned keys = form->seen_keys & ((1U << KEY_COUNT) - 1); keys; keys &= keys - 1) {
		int key = __builtin_ctz(keys);

		event->fields[key] =
			(struct str){text + form->fields[key].at, form->fields[key].len};
	}
}

const struct chrome_template *
chrome_templates_match(struct chrome_templates *templates, const char *text)
{
	uint8_t *follower = &templates->followers[templates->last];
	size_t count = MIN(templates->learnt, TEMPLATES);

	for (size_t tried = 0, place = *follower; tried < count; tried++, place++) {
		place = place < count ? place : 0;
		if (matches(&templates->all[place], text)) {
			templates->last = *follower = (uint8_t)place;
			return &templates->all[place];
		}
	}
	return NULL;
}

/* The parser takes ".0" off a number, so a single decimal must stay as it is. */
static void
free_digits(struct chrome_template *form, struct str text, size_t start, size_t len)
{
	for (size_t at = start; at < start + len; at++) {
		if (text.ptr[at] < '0' || text.ptr[at] > '9' ||
		    (at == start + len - 1 && text.ptr[at - 1] == '.'))
			continue;
		form->least[at] = '0';
		form->most[at] = '9';
	}
}

/* No field is null or has escapes, and there is nothing but fields. */
static bool
lies_in_fields(const struct chrome_event *event, struct str text)
{
	for (size_t key = 0; key < KEY_COUNT; key++)
		if (event->seen_keys >> key & 1 &&
		    (uintptr_t)event->fields[key].ptr - (uintptr_t)text.ptr >= text.len)
			return false;
	return event->seen_keys < 1U << KEY_COUNT;
}

void
chrome_templates_learn(struct chrome_templates *templates, const struct chrome_event *event,
                       struct str text, bool is_ignored)
{
	struct str phase = event->fields[KEY_PH];

	if ((!str_is(phase, "s") && !str_is(phase, "f")) || text.len > LONGEST_TEMPLATE ||
	    event->scan.repairs || !event->fields[KEY_TS].ptr || !lies_in_fields(event, text))
		return;
	struct chrome_template *form = &templates->all[templates->learnt++ % TEMPLATES];

	form->len = text.len;
	form->is_ignored = is_ignored;
	form->seen_keys = event->seen_keys;
	memcpy(memset(form->least, SCHAR_MIN, LONGEST_TEMPLATE), text.ptr, text.len);
	memcpy(memset(form->most, SCHAR_MAX, LONGEST_TEMPLATE), text.ptr, text.len);
	for (size_t key = 0; key < KEY_COUNT; key++) {
		struct str field = event->fields[key];

		if (!field.ptr)
			continue;
		form->fields[key].at = (uint8_t)(field.ptr - text.ptr);
		form->fields[key].len = (uint8_t)field.len;
		if (NUMBER_KEYS >> key & 1)
			free_digits(form, text, form->fields[key].at, field.len);
	}
}
