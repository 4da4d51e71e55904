#include "formats/chrome/chrome-event.h"

#include "mem.h"
#include "text/json.h"

#define LETTERS(a, b, c, d)                                                                        \
	((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

static inline enum chrome_key
key_named(struct str name)
{
	uint32_t letters;

	if (name.len - 1 < 4) {
		memcpy(&letters, name.ptr, sizeof letters);
		switch (letters & UINT32_MAX >> (32 - 8 * name.len)) {
		case LETTERS('p', 'h', 0, 0):
			return KEY_PH;
		case LETTERS('c', 'a', 't', 0):
			return KEY_CAT;
		case LETTERS('n', 'a', 'm', 'e'):
			return KEY_NAME;
		case LETTERS('p', 'i', 'd', 0):
			return KEY_PID;
		case LETTERS('t', 'i', 'd', 0):
			return KEY_TID;
		case LETTERS('t', 's', 0, 0):
			return KEY_TS;
		case LETTERS('d', 'u', 'r', 0):
			return KEY_DUR;
		case LETTERS('a', 'r', 'g', 's'):
			return KEY_ARGS;
		case LETTERS('i', 'd', 0, 0):
			return KEY_ID;
		case LETTERS('i', 'd', '2', 0):
			return KEY_ID2;
		case LETTERS('b', 'p', 0, 0):
			return KEY_BP;
		case LETTERS('s', 0, 0, 0):
			return KEY_S;
		default:
			return KEY_OTHER;
		}
	}
	if (str_is(name, "scope"))
		return KEY_SCOPE;
	if (str_is(name, "bind_id"))
		return KEY_BIND_ID;
	return str_is(name, "flow_in")    ? KEY_FLOW_IN
	       : str_is(name, "flow_out") ? KEY_FLOW_OUT
	                                  : KEY_OTHER;
}

/* The key at `at`, if it is one of an event's and has its colon. */
static enum chrome_key
key_at(const char *at)
{
	size_t len = *at == '"' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz") : 0;

	if (!len || at[len + 1] != '"' || *json_skip_space(at + len + 2) != ':')
		return KEY_OTHER;
	return key_named((struct str){at + 1, len});
}

static bool
may_follow_event(const struct json_scan *scan, const char *at)
{
	return at == scan->end || *at == ',' || *at == ']' || *at == '{';
}

/* Python frames were written with their quotes as they are, so the name runs to the next key. */
static const char *
parse_loose_name(struct chrome_event *event, const char *at)
{
	struct json_scan *scan = &event->scan;

	for (const char *quote = at;
	     (quote = memchr(quote + 1, '"', (size_t)(scan->end - quote - 1)));) {
		const char *next = json_skip_space(quote + 1),
			   *after = next < scan->end ? json_skip_space(next + 1) : next;
		enum chrome_key key = *next == ',' ? key_at(after) : KEY_OTHER;

		if (key_at(quote) == KEY_TS || key_at(quote) == KEY_PH)
			return json_fault(scan, at, "a name has no end");
		if ((key != KEY_OTHER && key != KEY_NAME && key != KEY_ID) ||
		    (*next == '}' && event->fields[KEY_TS].ptr && may_follow_event(scan, after))) {
			event->fields[KEY_NAME] = json_unescape(scan, str_between(at + 1, quote),
			                                        &event->decoded[KEY_NAME]);
			scan->repairs |= JSON_BARE_QUOTE;
			return quote + 1;
		}
	}
	return json_fault(scan, scan->end, "a name has no end");
}

static const char *
parse_args(struct chrome_event *event, const char *at)
{
	event->args.len = 0;
	/* `args` is always an object in a record. */
	if (*at != '{')
		json_key(&event->args, STR("args"));
	const char *end = json_copy_value(&event->scan, at, &event->args);

	event->members = event->scan.members;
	event->arg_count = *at == '{' ? event->scan.member_count : 0;
	if (*at == '{' ? !event->arg_count : str_ends(buf_str(&event->args), ":null"))
		event->args.len = 0;
	else if (*at != '{')
		json_close(&event->args);
	return end;
}

/* Any other value. It must not disturb the list of the members of `args`. */
static const char *
parse_other(struct chrome_event *event, const char *at, enum chrome_key key)
{
	struct json_scan scan = {.end = event->scan.end};

	event->other.len = 0;
	at = json_copy_value(&scan, at, &event->other);
	event->scan.repairs |= scan.repairs;
	json_scan_free(&scan);
	if (!at)
		return json_fault(&event->scan, scan.fault_at, scan.fault);
	if (key == KEY_ID2) {
		struct str local = json_get(buf_str(&event->other), STR("local"));
		struct buf *id = &event->decoded[KEY_ID];

		event->local_id = local.len > 0;
		id->len = 0;
		buf_add(id, json_text(local.len ? local
		                                : json_get(buf_str(&event->other), STR("global")),
		                      &event->scan.scratch));
		event->fields[KEY_ID] = buf_str(id);
	}
	return at;
}

__attribute__((always_inline)) static inline const char *
parse_value(struct chrome_event *event, const char *at, enum chrome_key key, bool loose)
{
	if (key == KEY_ARGS)
		return parse_args(event, at);
	if (key > KEY_COUNT || (*at | 0x20) == '{')
		return parse_other(event, at, key);
	if (*at == '"' && loose && key == KEY_NAME)
		return parse_loose_name(event, at);
	if (*at == '"')
		return json_scan_string(&event->scan, at, &event->fields[key],
		                        &event->decoded[key]);
	const char *end = json_skip_word(at);

	if (end == at)
		return parse_other(event, at, key);
	struct str word = str_between(at, end);

	/* An id that went through a table of floats is still the same id. */
	word.len -= word.len > 2 && str_ends(word, ".0") ? 2 : 0;
	event->fields[key] = str_is(word, "null") ? (struct str){0} : word;
	return end;
}

/* Reads from the end of a value to the start of the next, and makes `key` that one's. */
static const char *
parse_lead(struct chrome_event *event, const char *start, enum chrome_key *key)
{
	struct json_scan *scan = &event->scan;
	struct chrome_lead *leads = event->leads[*key];
	const char *at = json_skip_space(start);
	bool comma = *key != KEY_BRACE && *at == ',';
	struct str name;

	at = json_skip_space(at + comma);
	if (*at == '}') {
		scan->repairs |= comma ? JSON_LAST_COMMA : 0;
		*key = KEY_BRACE;
	} else if (!comma && *key != KEY_BRACE) {
		return json_fault(scan, at, "expected a comma or a closing brace");
	} else if (*at != '"') {
		return json_fault(scan, at, "expected a key in quotes");
	} else if (!(at = json_scan_string(scan, at, &name, &scan->scratch))) {
		return NULL;
	} else if (*(at = json_skip_space(at)) != ':') {
		return json_fault(scan, at, "expected a colon");
	} else {
		*key = key_named(name);
	}
	at = *key == KEY_BRACE ? at + 1 : json_skip_space(at + 1);
	if (at - start <= 16 && !scan->repairs) {
		memmove(leads + 1, leads, (LEADS_A_KEY - 1) * sizeof *leads);
		leads[0] = (struct chrome_lead){bytes16_load(start), (unsigned)(at - start), *key};
	}
	return at;
}

static inline const struct chrome_lead *
find_lead(const struct chrome_lead *leads, bytes16 bytes)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < LEADS_A_KEY; i++)
		if (leads[i].len - 1 < bytes16_first((bytes16)(leads[i].bytes != bytes)))
			return &leads[i];
	return NULL;
}

/* From the opening brace, or from the value of `key`. */
__attribute__((always_inline)) static inline const char *
parse_object(struct chrome_event *event, const char *at, enum chrome_key key, bool loose)
{
	chrome_event_clear(event);
	event->seen_keys = key == KEY_BRACE ? 0 : 1U << key;
	at = key == KEY_BRACE ? at + 1 : parse_value(event, json_skip_space(at), key, loose);
	for (; at; event->seen_keys |= 1U << key) {
		const struct chrome_lead *lead = find_lead(event->leads[key], bytes16_load(at));

		if (lead) {
			at += lead->len;
			key = lead->key;
		} else if (!(at = parse_lead(event, at, &key))) {
			return NULL;
		}
		at = json_skip_space(at);
		if (key == KEY_BRACE)
			return at;
		at = parse_value(event, at, key, loose);
	}
	return NULL;
}

const char *
chrome_event_parse_from_ts(struct chrome_event *event, const char *at)
{
	return parse_object(event, at, KEY_TS, false);
}

/* Where the value of `next` starts, if a known lead from `key` to it stands at `at`; else NULL. */
__attribute__((always_inline)) static inline const char *
pass_lead(const struct chrome_event *event, const char *at, enum chrome_key key,
          enum chrome_key next)
{
	const struct chrome_lead *lead = find_lead(event->leads[key], bytes16_load(at));

	return lead && lead->key == next ? json_skip_space(at + lead->len) : NULL;
}

/* A time, and the lead after it. */
__attribute__((always_inline)) static inline const char *
pass_time(struct chrome_event *event, const char *at, enum chrome_key key, int64_t *ns,
          enum chrome_key next)
{
	struct str word = event->fields[key] = str_between(at, json_skip_word(at));

	if (str_ends(word, ".0") || !chrome_microseconds(word, ns))
		return NULL;
	return pass_lead(event, at + word.len, key, next);
}

const char *
chrome_event_parse_usual_times(struct chrome_event *event, const char *at)
{
	at = pass_time(event, json_skip_space(at), KEY_TS, &event->ts, KEY_DUR);
	return at ? pass_time(event, at, KEY_DUR, &event->dur, KEY_ARGS) : NULL;
}

const char *
chrome_event_parse_usual_args(struct chrome_event *event, const char *at, struct buf *args)
{
	event->scan.repairs = 0;
	if (*at != '{' || !(at = json_copy_value(&event->scan, at, args)) || event->scan.repairs)
		return NULL;
	event->members = event->scan.members;
	event->arg_count = event->scan.member_count;
	return pass_lead(event, at, KEY_ARGS, KEY_BRACE);
}

const char *
chrome_event_parse(void *state, const char *at)
{
	struct chrome_event *event = state;
	struct json_scan *scan = &event->scan;
	const char *end = parse_object(event, at, KEY_BRACE, false);

	if (end && (may_follow_event(scan, end) || event->fields[KEY_TS].ptr))
		return end;
	/* An event that only ran off the end of the text has no fault to mend. */
	if (!end && scan->fault_at >= scan->end)
		return NULL;
	const char *fault = end ? "expected a comma or a closing bracket" : scan->fault;
	const char *fault_at = end ? end : scan->fault_at;

	end = parse_object(event, at, KEY_BRACE, true);
	/* The first fault is the one to tell, unless more text may mend the name. */
	if (!end && scan->fault_at < scan->end)
		json_fault(scan, fault_at, fault);
	return end;
}

bool
chrome_event_set_args(struct chrome_event *event, struct buf *json)
{
	const char *start = json_skip_space(buf_cstr(json));

	event->scan.end = json->ptr + json->len;
	event->args.len = event->arg_count = 0;
	return start == event->scan.end || parse_args(event, start);
}

void
chrome_event_free(struct chrome_event *event)
{
	json_scan_free(&event->scan);
	buf_free(&event->args);
	buf_free(&event->other);
	for (size_t i = 0; i < LENGTH(event->decoded); i++)
		buf_free(&event->decoded[i]);
}
