/* Only plain events are parsed ahead. One with a fault or a rarity is left for the reader. */
#include "formats/chrome/chrome-pieces.h"

#include "base/cache.h"
#include "containers/json/json-walk.h"
#include "formats/chrome/chrome-heads.h"
#include "formats/chrome/chrome-templates.h"
#include "input/pieces.h"
#include "mem.h"

#define PLAIN_KEYS (KEY_BP + 1)
#define RARE_KEYS (((1U << KEY_COUNT) - (1U << PLAIN_KEYS)) | 1U << KEY_ID2)
#define USUAL_KEYS (1U << KEY_TS | 1U << KEY_DUR)
#define MOST_FAILURES 64
#define FAIR_TRIAL 16
#define PREFETCH_AHEAD ((size_t)8)
#define LONGEST_PLAIN UINT16_MAX

_Static_assert(PIECE_TAIL >= JSON_WALK_LOOKAHEAD, "the walk looks past a piece's tail");

/* Small, since it goes from one processor's cache to another's. */
struct parsed {
	int64_t ts, dur;
	struct chrome_head *head;       /* or NULL */
	uint32_t start;                 /* in the piece */
	uint32_t fields, args, members; /* in the digest */
	uint16_t len;                   /* up to the next event */
	uint16_t args_len, member_count;
	uint16_t keys; /* a bit for each field that is not the head's */
};

struct field {
	uint16_t at, len; /* from the event's start */
};

struct digest {
	struct parsed *events;
	size_t count, cap, taken, headless;
	struct buf fields, args, members;
	struct chrome_event event;
	struct head_guesses guesses;
	struct chrome_templates templates;
};

/* False if a field had escapes, and so lies elsewhere. */
__attribute__((always_inline)) static inline bool
list_fields(struct digest *digest, struct str text, struct parsed *parsed)
{
	struct field *next = (struct field *)buf_room(&digest->fields, PLAIN_KEYS * sizeof *next);

	parsed->fields = (uint32_t)digest->fields.len;
	for (unsigned keys = parsed->keys; keys; keys &= keys - 1) {
		struct str field = digest->event.fields[__builtin_ctz(keys)];
		uintptr_t at = (uintptr_t)field.ptr - (uintptr_t)text.ptr;

		if (at >= text.len)
			return false;
		*next++ = (struct field){(uint16_t)at, (uint16_t)field.len};
	}
	digest->fields.len = (size_t)((char *)next - digest->fields.ptr);
	return true;
}

/* `args_start` is where the event's args began in the buffer that they were parsed into. */
static inline void
list_members(struct digest *digest, uint32_t args_start, struct parsed *parsed)
{
	const struct json_member *from = digest->event.members;
	size_t count = digest->event.arg_count;
	struct json_member *to =
		(struct json_member *)buf_room(&digest->members, count * sizeof *to);

	parsed->members = (uint32_t)digest->members.len;
	parsed->member_count = (uint16_t)count;
	digest->members.len += count * sizeof *to;
	for (size_t i = 0; i < count; i++)
		to[i] = (struct json_member){from[i].key - args_start, from[i].key_len,
		                             from[i].value_end - args_start};
}

/* Dialects recognise metadata by its place in the input too. */
static inline bool
is_plain_phase(struct str phase)
{
	return phase.len == 1 && *phase.ptr != 'M';
}

/* False if the event that was parsed from `text` is not plain. */
static bool
describe(struct digest *digest, struct str text, struct parsed *parsed)
{
	const struct chrome_event *event = &digest->event;
	const struct str *fields = event->fields;
	struct str phase =
		(parsed->head && !fields[KEY_PH].ptr ? parsed->head->fields : fields)[KEY_PH];

	if (event->scan.repairs || event->seen_keys & RARE_KEYS || text.len > LONGEST_PLAIN ||
	    event->args.len > LONGEST_PLAIN || !is_plain_phase(phase))
		return false;
	parsed->dur = 0;
	parsed->keys = event->seen_keys & ((1 << PLAIN_KEYS) - 1);
	if (!chrome_microseconds(fields[KEY_TS], &parsed->ts) ||
	    (fields[KEY_DUR].ptr && !chrome_microseconds(fields[KEY_DUR], &parsed->dur)) ||
	    !list_fields(digest, text, parsed))
		return false;
	parsed->len = (uint16_t)text.len;
	parsed->args_len = (uint16_t)event->args.len;
	buf_add(&digest->args, buf_str(&event->args));
	list_members(digest, 0, parsed);
	return true;
}

static bool
is_ignored(const struct chrome_event *event)
{
	struct str phase = event->fields[KEY_PH];

	if (event->scan.repairs || (!str_is(phase, "s") && !str_is(phase, "f")))
		return false;
	for (const struct chrome_dialect *const *next = chrome_dialects; *next; next++)
		if ((*next)->ignores_flow && (*next)->ignores_flow(event))
			return true;
	return false;
}

/* Makes text pass with the event before it; false if it does not follow one. */
static bool
pass_over(struct digest *digest, size_t start, size_t len)
{
	struct parsed *last = digest->count ? &digest->events[digest->count - 1] : NULL;

	if (!last || last->start + last->len != start || last->len + len > LONGEST_PLAIN)
		return false;
	last->len += (uint16_t)len;
	return true;
}

/* The brace of the next element after a value's end, or NULL. */
static const char *
next_object(const char *end)
{
	const char *at = json_skip_space(end);

	at = *at == ',' ? json_skip_space(at + 1) : at;
	return *at == '{' ? at : NULL;
}

/* What looks like the start of an event, from `at` on. It may be in a string, or in args. */
static const char *
guess_start(const char *at, const char *end)
{
	for (; at < end && (at = memchr(at, '}', (size_t)(end - at))); at++)
		if (next_object(at + 1))
			return next_object(at + 1);
	return NULL;
}

/* A piece may start between two events. */
static const char *
first_start(const struct piece *piece)
{
	const char *at = next_object(piece->text.ptr);

	return at ? at : guess_start(piece->text.ptr, piece->text.ptr + piece->len);
}

/* Returns the start of the next event, or NULL if this one has a fault or is the last of a list. */
__attribute__((noinline)) static const char *
digest_unusual(const struct piece *piece, struct chrome_heads *heads,
               const struct head_search *search, const char *at, struct parsed *parsed)
{
	struct digest *digest = piece->digest;
	struct chrome_event *event = &digest->event;
	const char *end = parsed->head
	                          ? chrome_event_parse_from_ts(event, at + parsed->head->text.len)
	                          : NULL;

	if (!end) {
		parsed->head = NULL;
		digest->headless++;
		end = chrome_event_parse(event, at);
	}
	const char *next = end ? next_object(end) : NULL;

	if (!next)
		return NULL;
	bool ignored = !parsed->head && is_ignored(event);

	if (!parsed->head)
		chrome_templates_learn(&digest->templates, event, str_between(at, end), ignored);
	if ((ignored && pass_over(digest, parsed->start, (size_t)(next - at))) ||
	    !describe(digest, str_between(at, next), parsed))
		return next;
	digest->count++;
	if (!parsed->head && search->text.len)
		chrome_heads_learn(heads, search, event);
	return next;
}

/* Returns as digest_unusual does. */
static inline const char *
digest_flow(struct digest *digest, const struct chrome_template *form, const char *at,
            struct parsed *parsed)
{
	const char *next = next_object(at + form->len);

	if (!next || (form->is_ignored && pass_over(digest, parsed->start, (size_t)(next - at))))
		return next;
	parsed->head = NULL;
	chrome_template_fill(form, &digest->event, at);
	digest->count += describe(digest, str_between(at, next), parsed);
	return next;
}

/* As `describe`, for an event whose usual rest was parsed, and whose args are in place. */
static inline bool
describe_usual(struct digest *digest, struct str text, struct parsed *parsed)
{
	const struct chrome_event *event = &digest->event;
	size_t args_len = event->arg_count ? digest->args.len - parsed->args : 0;

	if (!is_plain_phase(parsed->head->fields[KEY_PH]) || (text.len | args_len) > LONGEST_PLAIN)
		return false;
	parsed->ts = event->ts;
	parsed->dur = event->dur;
	parsed->keys = USUAL_KEYS;
	parsed->len = (uint16_t)text.len;
	parsed->args_len = (uint16_t)args_len;
	list_members(digest, parsed->args, parsed);
	return list_fields(digest, text, parsed);
}

/* Returns as digest_unusual does. */
static inline const char *
digest_event(const struct piece *piece, struct chrome_heads *heads, const char *at)
{
	struct digest *digest = piece->digest;
	struct chrome_event *event = &digest->event;
	struct chrome_head *head = chrome_heads_guess(&digest->guesses, at, event->scan.end);
	const struct chrome_template *flow =
		head ? NULL : chrome_templates_match(&digest->templates, at);
	struct head_search search = {0};

	MEM_ROOM(digest->events, digest->count, digest->cap);
	struct parsed *parsed = &digest->events[digest->count];

	parsed->start = (uint32_t)(at - piece->text.ptr);
	parsed->args = (uint32_t)digest->args.len;
	if (flow)
		return digest_flow(digest, flow, at, parsed);
	/* Other writers put the time first, and then looking for heads only costs. */
	if (!head && digest->headless < FAIR_TRIAL + digest->count * 3 / 4)
		chrome_heads_search(heads, at, event->scan.end, &search);
	if (head)
		chrome_heads_follow(heads, &digest->guesses, head);
	size_t head_len = head ? head->text.len : search.text.len;
	const char *args = head_len ? chrome_event_parse_usual_times(event, at + head_len) : NULL;

	if (search.text.len)
		chrome_heads_fetch(heads, &search);
	const char *end = args ? chrome_event_parse_usual_args(event, args, &digest->args) : NULL;
	const char *next = end ? next_object(end) : NULL;

	parsed->head = head;
	if (search.text.len && (parsed->head = chrome_heads_find(heads, &search)))
		chrome_heads_follow(heads, &digest->guesses, parsed->head);
	if (parsed->head && next && describe_usual(digest, str_between(at, next), parsed)) {
		digest->count++;
		return next;
	}
	digest->args.len = parsed->args;
	return digest_unusual(piece, heads, &search, at, parsed);
}

static void
digest_piece(const struct piece *piece, const void *settings)
{
	struct chrome_heads *heads = *(struct chrome_heads *const *)settings;
	struct digest *digest = piece->digest;
	const char *own_end = piece->text.ptr + piece->len, *at = first_start(piece);

	cache_fetch(&digest->guesses, sizeof digest->guesses);
	digest->count = digest->taken = digest->headless = 0;
	digest->fields.len = digest->args.len = digest->members.len = 0;
	buf_room(&digest->args, 0);
	buf_room(&digest->members, 0);
	digest->event.scan.end = piece->text.ptr + piece->text.len;
	for (size_t failures = 0; at && at < own_end && failures < MOST_FAILURES;) {
		const char *next = digest_event(piece, heads, at);

		failures += !next;
		at = next ? next : guess_start(at, own_end);
	}
}

static void
free_digest(void *state)
{
	struct digest *digest = state;

	mem_free(digest->events);
	buf_free(&digest->fields);
	buf_free(&digest->args);
	buf_free(&digest->members);
	chrome_event_free(&digest->event);
}

static void
free_heads(const void *settings)
{
	mem_free(*(struct chrome_heads *const *)settings);
}

/*
 * Another processor has written all this, and waiting for it would take most of the time. Unless
 * it is inlined first, gcc drops a function that only prefetches.
 */
__attribute__((always_inline)) static inline void
prefetch(const struct piece *piece, const struct parsed *parsed, bool with_members)
{
	const struct digest *digest = piece->digest;
	const char *args = digest->args.ptr + parsed->args;
	bool repeats = parsed->head && parsed->head->verdict.track;

	__builtin_prefetch(parsed + 3 * PREFETCH_AHEAD);
	/* To fetch from NULL walks the page tables every time. */
	if (parsed + PREFETCH_AHEAD < digest->events + digest->count && parsed[PREFETCH_AHEAD].head)
		__builtin_prefetch(parsed[PREFETCH_AHEAD].head);
	cache_fetch(args + 8 * CACHE_LINE, 2 * CACHE_LINE);
	if (with_members || !repeats)
		cache_fetch(digest->members.ptr + parsed->members,
		            parsed->member_count * sizeof(struct json_member) + CACHE_LINE);
	if (repeats)
		return;
	cache_fetch(args, parsed->args_len + CACHE_LINE);
	__builtin_prefetch(digest->fields.ptr + parsed->fields);
	cache_fetch(parsed->head ? (const void *)parsed->head : piece->text.ptr + parsed->start,
	            4 * CACHE_LINE);
}

/* All that `prefetch` would have asked for by the time of the piece's first event. */
__attribute__((always_inline)) static inline void
prefetch_first(const struct piece *piece, bool with_members)
{
	const struct digest *digest = piece->digest;

	cache_fetch(digest->events, 3 * PREFETCH_AHEAD * sizeof *digest->events);
	cache_fetch(digest->args.ptr, 8 * CACHE_LINE);
	for (size_t i = 0; i < PREFETCH_AHEAD; i++)
		prefetch(piece, &digest->events[i], with_members);
}

static inline void
restore_fields(struct str *fields, const struct piece *piece, const struct parsed *parsed)
{
	const struct digest *digest = piece->digest;
	const char *text = piece->text.ptr + parsed->start;
	const struct field *field = (const struct field *)(digest->fields.ptr + parsed->fields);

#pragma GCC unroll 16
	for (size_t key = 0; key < PLAIN_KEYS; key++)
		fields[key] = (struct str){0};
	if (parsed->head)
		memcpy(fields, parsed->head->fields, sizeof parsed->head->fields);
	for (unsigned keys = parsed->keys; keys; keys &= keys - 1, field++)
		fields[__builtin_ctz(keys)] = (struct str){text + field->at, field->len};
}

static inline void
take(struct chrome *chrome, const struct piece *piece, const struct parsed *parsed)
{
	const struct digest *digest = piece->digest;
	struct chrome_event *event = &chrome->event;
	bool all_in_head = parsed->head && parsed->keys == USUAL_KEYS;

	event->lent_args = (struct buf){digest->args.ptr + parsed->args, parsed->args_len, 0};
	event->members = (const struct json_member *)(digest->members.ptr + parsed->members);
	event->arg_count = parsed->member_count;
	event->ts = parsed->ts;
	event->dur = parsed->dur;
	chrome->verdict = all_in_head ? &parsed->head->verdict : NULL;
	if (all_in_head && chrome_take_repeat(chrome))
		return;
	restore_fields(event->fields, piece, parsed);
	chrome_take_event(chrome);
}

/* True if it took an event. */
static bool
take_from_piece(struct chrome *chrome, const struct piece *piece)
{
	struct digest *digest = piece->digest;
	uint64_t first = input_offset(chrome->in) - piece->offset, place = first;
	size_t next = digest->taken;

	if (!next && digest->count > 4 * PREFETCH_AHEAD)
		prefetch_first(piece, chrome->chooses_args);
	while (next < digest->count && digest->events[next].start < place)
		next++;
	for (; next < digest->count && digest->events[next].start == place; next++) {
		const struct parsed *parsed = &digest->events[next];

		if (next + PREFETCH_AHEAD < digest->count)
			prefetch(piece, parsed + PREFETCH_AHEAD, chrome->chooses_args);
		take(chrome, piece, parsed);
		place += parsed->len;
		pieces_skip_to(chrome->in, piece->offset + place);
	}
	digest->taken = next;
	return place != first;
}

bool
chrome_take_parsed(struct chrome *chrome)
{
	static const struct piece_reader reader = {sizeof(struct digest), digest_piece, free_digest,
	                                           free_heads};
	struct chrome_event *event = &chrome->event;
	const struct piece *piece;
	bool took = false;

	if (chrome->has_slices && pieces_pay(chrome->in)) {
		struct chrome_heads *heads = chrome_heads_new();

		pieces_start(chrome->in, &reader, KEY_OF(heads));
	}
	if (!chrome->in->pieces)
		return false;
	memset(event->fields, 0, sizeof event->fields);
	event->local_id = false;
	event->is_timed = true;
	while ((piece = pieces_here(chrome->in)) && take_from_piece(chrome, piece))
		took = true;
	event->is_timed = false;
	chrome->verdict = NULL;
	event->lent_args.ptr = NULL;
	return took;
}
