/* One event of a Chrome trace, as its JSON states it. */
#ifndef CHROME_EVENT_H
#define CHROME_EVENT_H

#include "base/number.h"
#include "base/units.h"
#include "containers/json/json-scan.h"
#include "text/text.h"

#define LEADS_A_KEY 4

enum chrome_key {
	KEY_PH,
	KEY_CAT,
	KEY_NAME,
	KEY_PID,
	KEY_TID,
	KEY_S,
	KEY_TS,
	KEY_DUR,
	KEY_ID,
	KEY_BP,
	KEY_SCOPE,
	KEY_BIND_ID,
	KEY_FLOW_IN,
	KEY_FLOW_OUT,
	KEY_COUNT,
	KEY_ARGS,
	KEY_ID2,
	KEY_OTHER,
	KEY_BRACE, /* the event's opening or closing one */
};

/* The bytes from the end of one value to the start of the next, as they last came. */
struct chrome_lead {
	bytes16 bytes;
	unsigned len;
	enum chrome_key key;
};

struct chrome_event {
	/* Without quotes or escapes, so "7" is 7. `ptr` is NULL for a missing or null key. */
	struct str fields[KEY_COUNT];
	bool local_id;
	unsigned seen_keys; /* a bit for each */
	/* A whole object, or empty. Use chrome_args or chrome_edit_args. */
	struct buf args, lent_args;
	const struct json_member *members;
	size_t arg_count;
	/* What a job that parsed the event has found out too. */
	bool is_timed;
	int64_t ts, dur;

	struct json_scan scan;
	/* Writers print from templates, so the key before mostly tells what comes next. */
	struct chrome_lead leads[KEY_BRACE + 1][LEADS_A_KEY];
	struct buf decoded[KEY_COUNT], other;
};

/* A json_parser of the object at `at`, into a struct chrome_event. */
const char *chrome_event_parse(void *state, const char *at);
/* The rest of an object from after `"ts":`, with no mending of names. */
const char *chrome_event_parse_from_ts(struct chrome_event *event, const char *at);
/*
 * The same in two quicker steps, for a rest that has just `ts`, `dur` and `args`, laid out as it
 * has been before; else NULL. The first sets the times and their fields, and leaves the other
 * fields as they are. The second appends to `args`, where the members then lie.
 */
const char *chrome_event_parse_usual_times(struct chrome_event *event, const char *at);
const char *chrome_event_parse_usual_args(struct chrome_event *event, const char *at,
                                          struct buf *args);
/* For a reader that has the fields from elsewhere: takes `args` from JSON in a struct buf. */
bool chrome_event_set_args(struct chrome_event *event, struct buf *json);
void chrome_event_free(struct chrome_event *event);

static inline void
chrome_event_clear(struct chrome_event *event)
{
#pragma GCC unroll 16
	for (size_t i = 0; i < KEY_COUNT; i++)
		event->fields[i] = (struct str){0};
	event->args.len = event->arg_count = event->scan.repairs = 0;
	event->local_id = false;
}

static inline const struct buf *
chrome_args(const struct chrome_event *event)
{
	return event->lent_args.ptr ? &event->lent_args : &event->args;
}

/* For adding members. */
static inline struct buf *
chrome_edit_args(struct chrome_event *event)
{
	if (event->lent_args.ptr) {
		event->args.len = 0;
		buf_add(&event->args, buf_str(&event->lent_args));
		event->lent_args.ptr = NULL;
	}
	return &event->args;
}

/* A time in nanoseconds, with a short way for the usual three decimals. */
__attribute__((always_inline)) static inline bool
chrome_microseconds(struct str text, int64_t *ns)
{
	struct str whole = {text.ptr, text.len - 4};
	uint64_t fraction;

	if (whole.len - 1 >= 15 || text.ptr[whole.len] != '.' || text.ptr[0] == '-' ||
	    !num_int_padded(whole, ns) || !num_digits(text.ptr + whole.len + 1, 3, &fraction))
		return units_decimal(text_trim(text), 3, ns);
	*ns = *ns * 1000 + (int64_t)fraction;
	return true;
}

/* The JSON of a member of `args`; empty if there is none. */
__attribute__((always_inline)) static inline struct str
chrome_arg(const struct chrome_event *event, const char *key)
{
	const struct buf *args = chrome_args(event);

	for (size_t i = 0; i < event->arg_count; i++)
		if (str_is(json_member_key(args, &event->members[i]), key))
			return json_member_value(args, &event->members[i]);
	return STR("");
}

/* A trace that went through another program may have 5.0 or "5" for 5. */
static inline bool
chrome_whole(struct str json, int64_t *value)
{
	if (!json.len || num_int_padded(json, value))
		return json.len > 0;
	if (str_starts(json, "\""))
		json = (struct str){json.ptr + 1, json.len - 2};
	return num_int(number_without_point(json), value);
}

/* Inlined, so that the key is compared as a constant. */
__attribute__((always_inline)) static inline bool
chrome_whole_arg(const struct chrome_event *event, const char *key, int64_t *value)
{
	return chrome_whole(chrome_arg(event, key), value);
}

#endif
