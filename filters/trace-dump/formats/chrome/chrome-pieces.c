/* Only plain events are parsed ahead. One with a fault or a rarity is left for the reader. */
#include "formats/chrome/chrome-pieces.h"

#include "containers/json/json-walk.h"
#include "input/pieces.h"
#include "mem.h"

#define PLAIN_KEYS (KEY_S + 1)
#define MOST_FAILURES 64
#define MOST_NAME_BYTES ((size_t)128 * 1024)
#define LONGEST_PLAIN UINT16_MAX

_Static_assert(PIECE_TAIL >= JSON_WALK_LOOKAHEAD, "the walk looks past a piece's tail");

/* Small, since it goes from one processor's cache to another's. */
struct parsed {
	int64_t ts, dur;
	uint32_t *label_memo;
	uint32_t start;         /* in the piece */
	uint32_t args, members; /* in the digest */
	uint16_t len, gap;      /* the gap leads to the next event */
	uint16_t args_len, member_count;
	struct {
		uint16_t at, len; /* from the event's start; `at` is 0 for none */
	} fields[PLAIN_KEYS];
};

struct known_name {
	uint32_t label_memo;
	struct str category;
};

struct digest {
	struct parsed *events;
	size_t count, cap, taken;
	struct buf args, members;
	struct chrome_event event;
	struct table names; /* struct known_name */
	size_t name_bytes;
};

static uint32_t *
label_memo(struct digest *digest, struct str category, struct str name)
{
	bool fresh;
	struct known_name *known = table_get(&digest->names, name, &fresh);

	if (fresh) {
		known->category = arena_keep(&digest->names.arena, category);
		digest->name_bytes += sizeof *known + category.len + name.len;
	}
	return str_eq(known->category, category) ? &known->label_memo : NULL;
}

/* False if the event that was parsed from `text` is not plain. */
static bool
describe(struct digest *digest, struct str text, struct parsed *parsed)
{
	const struct chrome_event *event = &digest->event;
	const struct str *fields = event->fields;

	/* Dialects recognise metadata by its place in the input too. */
	if (event->scan.repairs || event->local_id || text.len > LONGEST_PLAIN ||
	    event->args.len > LONGEST_PLAIN || fields[KEY_PH].len != 1 ||
	    *fields[KEY_PH].ptr == 'M')
		return false;
#pragma GCC unroll 16
	for (size_t key = 0; key < KEY_COUNT; key++) {
		uintptr_t at =
			fields[key].ptr ? (uintptr_t)fields[key].ptr - (uintptr_t)text.ptr : 0;

		if (key < PLAIN_KEYS ? at >= text.len : fields[key].ptr != NULL)
			return false;
		if (key < PLAIN_KEYS) {
			parsed->fields[key].at = (uint16_t)at;
			parsed->fields[key].len = (uint16_t)fields[key].len;
		}
	}
	parsed->dur = 0;
	if (!chrome_microseconds(fields[KEY_TS], &parsed->ts) ||
	    (fields[KEY_DUR].ptr && !chrome_microseconds(fields[KEY_DUR], &parsed->dur)))
		return false;
	parsed->label_memo = fields[KEY_DUR].ptr && fields[KEY_NAME].ptr
	                             ? label_memo(digest, fields[KEY_CAT], fields[KEY_NAME])
	                             : NULL;
	parsed->len = (uint16_t)text.len;
	parsed->args = (uint32_t)digest->args.len;
	parsed->args_len = (uint16_t)event->args.len;
	parsed->members = (uint32_t)digest->members.len;
	parsed->member_count = (uint16_t)event->arg_count;
	buf_add(&digest->args, buf_str(&event->args));
	buf_add_bytes(&digest->members, event->members, event->arg_count * sizeof *event->members);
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

static void
digest_piece(const struct piece *piece, const void *settings)
{
	struct digest *digest = piece->digest;
	const char *own_end = piece->text.ptr + piece->len, *at = first_start(piece);
	size_t failures = 0;

	(void)settings;
	if (digest->name_bytes > MOST_NAME_BYTES || !digest->names.value_size) {
		table_free(&digest->names);
		digest->names = TABLE_OF(struct known_name);
		digest->name_bytes = 0;
	}
	digest->count = digest->taken = digest->args.len = digest->members.len = 0;
	buf_room(&digest->args, 0);
	buf_room(&digest->members, 0);
	digest->event.scan.end = piece->text.ptr + piece->text.len;
	while (at && at < own_end && failures < MOST_FAILURES) {
		const char *end = chrome_event_parse(&digest->event, at);
		const char *next = end ? next_object(end) : NULL;

		MEM_ROOM(digest->events, digest->count, digest->cap);
		struct parsed *parsed = &digest->events[digest->count];

		/* The last event of a list, or of the text, is the reader's. */
		if (next && next - end <= LONGEST_PLAIN &&
		    describe(digest, str_between(at, end), parsed)) {
			parsed->start = (uint32_t)(at - piece->text.ptr);
			parsed->gap = (uint16_t)(next - end);
			digest->count++;
		}
		failures += !next;
		at = next ? next : guess_start(at, own_end);
	}
}

static void
free_digest(void *state)
{
	struct digest *digest = state;

	mem_free(digest->events);
	buf_free(&digest->args);
	buf_free(&digest->members);
	chrome_event_free(&digest->event);
	table_free(&digest->names);
}

static inline void
restore(struct chrome_event *event, const struct piece *piece, const struct parsed *parsed)
{
	const struct digest *digest = piece->digest;
	const char *text = piece->text.ptr + parsed->start;

#pragma GCC unroll 16
	for (size_t key = 0; key < PLAIN_KEYS; key++)
		event->fields[key] =
			(struct str){parsed->fields[key].at ? text + parsed->fields[key].at : NULL,
		                     parsed->fields[key].len};
	event->lent_args = (struct buf){digest->args.ptr + parsed->args, parsed->args_len, 0};
	event->members = (const struct json_member *)(digest->members.ptr + parsed->members);
	event->arg_count = parsed->member_count;
	event->ts = parsed->ts;
	event->dur = parsed->dur;
	event->label_memo = parsed->label_memo;
}

/* True if it took an event. */
static bool
take_from_piece(struct chrome *chrome, const struct piece *piece)
{
	struct digest *digest = piece->digest;
	uint64_t first = input_offset(chrome->in) - piece->offset, place = first;
	size_t next = digest->taken;

	while (next < digest->count && digest->events[next].start < place)
		next++;
	for (; next < digest->count && digest->events[next].start == place; next++) {
		const struct parsed *parsed = &digest->events[next];

		restore(&chrome->event, piece, parsed);
		chrome_take_event(chrome);
		place += (uint64_t)parsed->len + parsed->gap;
		pieces_skip_to(chrome->in, piece->offset + place);
	}
	digest->taken = next;
	return place != first;
}

bool
chrome_take_parsed(struct chrome *chrome)
{
	static const struct piece_reader reader = {sizeof(struct digest), digest_piece,
	                                           free_digest};
	struct chrome_event *event = &chrome->event;
	const struct piece *piece;
	bool took = false;

	if (chrome->has_slices && pieces_pay(chrome->in))
		pieces_start(chrome->in, &reader, STR(""));
	if (!chrome->in->pieces)
		return false;
	memset(event->fields, 0, sizeof event->fields);
	event->local_id = false;
	event->is_timed = true;
	while ((piece = pieces_here(chrome->in)) && take_from_piece(chrome, piece))
		took = true;
	event->is_timed = false;
	event->label_memo = NULL;
	event->lent_args.ptr = NULL;
	return took;
}
