#include "formats/chrome/chrome-heads.h"

#include <stdatomic.h>

#include "base/table.h"
#include "mem.h"

#define HEAD_END "\"ts\":"
#define LONGEST_HEAD 2048
#define MOST_BYTES ((size_t)3 << 20)
#define SLOTS 32768

_Static_assert(MOST_BYTES / (sizeof(struct chrome_head) + BUF_SLACK) < SLOTS / 2,
               "the table could fill up");

/* A head never moves or goes, so threads need no lock to find one. */
struct chrome_heads {
	struct chrome_head *_Atomic slots[SLOTS];
	_Atomic size_t bytes;
};

struct chrome_heads *
chrome_heads_new(void)
{
	return mem_alloc(sizeof(struct chrome_heads));
}

/* What may be a head; empty if nothing does. */
static struct str
head_text(const char *start, const char *end)
{
	const char *last = start + MIN((size_t)(end - start), LONGEST_HEAD);

	for (const char *at = start; at < last; at += 16) {
		unsigned first = bytes16_first((bytes16)((bytes16_load(at) == '"') &
		                                         (bytes16_load(at + 4) == ':') &
		                                         (bytes16_load(at + 2) == 's')));

		if (first == 16)
			continue;
		return at + first < last && at[first + 1] == 't'
		               ? str_between(start, MIN(at + first + strlen(HEAD_END), end))
		               : STR("");
	}
	return STR("");
}

/* The slot that holds `*head`, which has this text or is NULL. */
static inline struct chrome_head *_Atomic *
find_slot(struct chrome_heads *heads, struct str text, uint32_t hash, struct chrome_head **head)
{
	for (uint32_t i = hash;; i++) {
		*head = atomic_load_explicit(&heads->slots[i % SLOTS], memory_order_acquire);
		if (!*head || ((*head)->hash == hash && str_eq((*head)->text, text)))
			return &heads->slots[i % SLOTS];
	}
}

struct chrome_head *
chrome_head_at(struct chrome_heads *heads, const char *at, const char *end)
{
	struct str text = head_text(at, end);
	struct chrome_head *head;

	find_slot(heads, text, (uint32_t)table_hash(text), &head);
	return head;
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

void
chrome_heads_learn(struct chrome_heads *heads, const struct chrome_event *event, struct str text)
{
	if (heads->bytes > MOST_BYTES || event->fields[KEY_ID].ptr)
		return;
	text = head_text(text.ptr, text.ptr + text.len);
	if (!is_head(event, text))
		return;
	size_t size = sizeof(struct chrome_head) + text.len + BUF_SLACK;
	struct chrome_head *head = mem_alloc(size), *other;
	char *copy = memcpy(head + 1, text.ptr, text.len);

	head->text = (struct str){copy, text.len};
	head->hash = (uint32_t)table_hash(text);
	for (size_t key = 0; key < HEAD_KEYS; key++) {
		struct str field = event->fields[key];

		if (!lies_in(field, text))
			continue;
		head->fields[key] = (struct str){copy + (field.ptr - text.ptr), field.len};
		head->keys |= 1U << key;
	}
	struct chrome_head *_Atomic *slot = find_slot(heads, text, head->hash, &other);

	if (!other && atomic_compare_exchange_strong(slot, &other, head))
		heads->bytes += size;
	else
		mem_free(head);
}

void
chrome_heads_free(struct chrome_heads *heads)
{
	for (size_t i = 0; i < SLOTS; i++)
		mem_free(heads->slots[i]);
	mem_free(heads);
}
