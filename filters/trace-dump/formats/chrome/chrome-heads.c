#include "formats/chrome/chrome-heads.h"

#include <stdatomic.h>

#include "base/cache.h"
#include "mem.h"

#define HEAD_END "\"ts\":"
#define LONGEST_HEAD 2048
#define LINES 32768
#define SLOTS 32768
#define USUAL_LINES 5
#define ODD_MIXER 0x9e3779b97f4a7c15
/* A follower is a head's line, with this bit if it came twice in a row after the same history. */
#define CONFIRMED LINES

_Static_assert(sizeof(struct chrome_head) > CACHE_LINE && LINES <= SLOTS, "slots could run out");

/* A head never moves or goes, so threads need no lock to find one. */
struct chrome_heads {
	_Atomic uint16_t slots[SLOTS]; /* the line where a head starts, plus one */
	_Atomic size_t lines_used;
	char lines[LINES][CACHE_LINE], slack[BUF_SLACK];
};

struct chrome_heads *
chrome_heads_new(void)
{
	return mem_alloc(sizeof(struct chrome_heads));
}

static inline uint64_t
mix(uint64_t hash, const char *sixteen)
{
	uint64_t words[2];

	memcpy(words, sixteen, sizeof words);
	hash = (hash ^ words[0]) * ODD_MIXER;
	return (hash ^ hash >> 29) + words[1];
}

/* It hashes as it looks, since each loop over a text of unforeseen length is mispredicted. */
void
chrome_heads_search(const struct chrome_heads *heads, const char *start, const char *end,
                    struct head_search *search)
{
	const char *last = start + MIN((size_t)(end - start), LONGEST_HEAD), *at = start;
	uint64_t hash = 0;
	unsigned first;

	while ((first = bytes16_first((bytes16)((bytes16_load(at) == '"') &
	                                        (bytes16_load(at + 4) == ':') &
	                                        (bytes16_load(at + 2) == 's')))) == 16 &&
	       at < last) {
		hash = mix(hash, at);
		at += 16;
	}
	const char *key = at + first;

	if (at == start || key + strlen(HEAD_END) > last || key[1] != 't')
		return;
	hash = mix(hash, key - 16) * ODD_MIXER >> 32;
	__builtin_prefetch(&heads->slots[hash % SLOTS]);
	*search = (struct head_search){str_between(start, key + strlen(HEAD_END)), hash};
}

void
chrome_heads_fetch(const struct chrome_heads *heads, const struct head_search *search)
{
	uint16_t line =
		atomic_load_explicit(&heads->slots[search->hash % SLOTS], memory_order_relaxed);

	cache_fetch(heads->lines[line - (line > 0)], USUAL_LINES * CACHE_LINE);
}

/* The slot that holds `*head`, which is the one sought or NULL. */
static inline _Atomic uint16_t *
find_slot(struct chrome_heads *heads, const struct head_search *search, struct chrome_head **head)
{
	for (uint64_t i = search->hash;; i++) {
		uint16_t line =
			atomic_load_explicit(&heads->slots[i % SLOTS], memory_order_acquire);

		*head = line ? (struct chrome_head *)heads->lines[line - 1] : NULL;
		if (!line || str_eq((*head)->text, search->text))
			return &heads->slots[i % SLOTS];
	}
}

struct chrome_head *
chrome_heads_find(struct chrome_heads *heads, const struct head_search *search)
{
	struct chrome_head *head;

	find_slot(heads, search, &head);
	return head;
}

void
chrome_heads_follow(struct chrome_heads *heads, struct head_guesses *guesses,
                    const struct chrome_head *head)
{
	size_t line = (size_t)((const char *)head - heads->lines[0]) / CACHE_LINE;
	uint16_t *follower = &guesses->followers[guesses->history];

	*follower = (uint16_t)(line + (*follower % CONFIRMED == line ? CONFIRMED : 0));
	guesses->history = (guesses->history << 3 ^ line * ODD_MIXER >> 48) % HEAD_HISTORIES;
	uint16_t next = guesses->followers[guesses->history];

	guesses->likely = NULL;
	if (next < CONFIRMED)
		return;
	guesses->likely = (struct chrome_head *)heads->lines[next - CONFIRMED];
	cache_fetch(guesses->likely, USUAL_LINES * CACHE_LINE);
}

static bool
lies_in(struct str part, struct str whole)
{
	return (uintptr_t)part.ptr - (uintptr_t)whole.ptr < whole.len;
}

/* Whether the text has the name and ends at the time, with only keys that a head can have. */
static bool
is_head(const struct chrome_event *event, struct str text)
{
	const struct str *fields = event->fields;
	size_t colons = 0, keys = 1;

	/* A colon after a quote ends each key, and the count finds any that is unknown or repeated.
	 */
	for (size_t i = 1; i < text.len; i++)
		colons += text.ptr[i] == ':' && (text.ptr[i - 1] == '"' || text.ptr[i - 1] <= ' ');
	for (size_t key = 0; key < HEAD_KEYS; key++)
		keys += lies_in(fields[key], text);
	return colons == keys && lies_in(fields[KEY_NAME], text) &&
	       fields[KEY_TS].ptr == json_skip_space(text.ptr + text.len);
}

/* The short fields are copied apart, next to what points at them, since the reader needs them. */
static void
fill_head(struct chrome_head *head, struct str text, const struct str *fields)
{
	char *at = (char *)(head + 1);

	for (size_t key = 0; key < HEAD_KEYS; key++) {
		if (key == KEY_NAME || !lies_in(fields[key], text))
			continue;
		head->fields[key] =
			(struct str){memcpy(at, fields[key].ptr, fields[key].len), fields[key].len};
		at += fields[key].len;
	}
	head->text = (struct str){memcpy(at, text.ptr, text.len), text.len};
	head->fields[KEY_NAME] =
		(struct str){at + (fields[KEY_NAME].ptr - text.ptr), fields[KEY_NAME].len};
}

void
chrome_heads_learn(struct chrome_heads *heads, const struct head_search *search,
                   const struct chrome_event *event)
{
	const struct str *fields = event->fields;

	if (heads->lines_used >= LINES || fields[KEY_ID].ptr || !is_head(event, search->text))
		return;
	size_t size = sizeof(struct chrome_head) + 2 * search->text.len - fields[KEY_NAME].len;
	size_t lines = size / CACHE_LINE + 1, first = atomic_fetch_add(&heads->lines_used, lines);
	struct chrome_head *other;

	if (first + lines > LINES)
		return;
	fill_head((struct chrome_head *)heads->lines[first], search->text, fields);
	_Atomic uint16_t *slot = find_slot(heads, search, &other);

	if (!other)
		atomic_compare_exchange_strong(slot, &(uint16_t){0}, (uint16_t)(first + 1));
}
