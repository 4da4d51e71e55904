#include "spill/sortkey.h"

#include "mem.h"

#define WHOLE_LIMIT 0x1p126

/* A number's tag grows with its whole part: ZERO_TAG, less or plus the bytes that that takes. */
enum {
	HUGE_NEGATIVE_TAG = 0x10,
	ZERO_TAG = 0x40,
	HUGE_TAG = 0x70,
	TEXT_TAG = 0x80,
	ABSENT_TAG = 0xff
};

static void
put_whole(struct buf *key, int128 whole)
{
	uint128 size = (uint128)(whole < 0 ? ~whole : whole);
	uint64_t high = (uint64_t)(size >> 64);
	int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)size | 1);
	int bytes = (bits + 7) / 8;
	char *at = buf_room(key, 32);
	uint128 aligned = (uint128)whole << (128 - 8 * bytes);

	*at = (char)(whole < 0 ? ZERO_TAG - bytes : ZERO_TAG + bytes);
	sorter_put_tie(sorter_put_tie(at + 1, (uint64_t)(aligned >> 64)), (uint64_t)aligned);
	key->len += 1 + (size_t)bytes;
}

static void
put_real(struct buf *key, char tag, double real)
{
	buf_add_char(key, tag);
	sorter_put_tie(buf_room(key, 8), sorter_real_key(real));
	key->len += 8;
}

void
sortkey_put_number(struct buf *key, struct number number)
{
	double real = number.real;

	if (number.is_real && (real <= -WHOLE_LIMIT || real >= WHOLE_LIMIT)) {
		put_real(key, real < 0 ? HUGE_NEGATIVE_TAG : HUGE_TAG, real);
		return;
	}
	bool fraction = number.is_real && (double)(int128)real != real;

	put_whole(key, number.is_real ? (int128)real - (fraction && real < 0) : number.whole);
	if (fraction)
		put_real(key, 1, real);
	else
		buf_add_char(key, 0);
}

/* What sortkey_put_number gives for up to six bytes, in one word. */
static inline void
put_small(struct buf *key, uint64_t whole, bool reverse)
{
	size_t bytes = (size_t)(71 - __builtin_clzll(whole | 1)) / 8;
	uint64_t word = (uint64_t)(ZERO_TAG + bytes) << 56 | whole << (56 - 8 * bytes);

	sorter_put_tie(buf_room(key, 8), reverse ? ~word : word);
	key->len += bytes + 2;
}

bool
sortkey_put_field(struct buf *key, struct str field, bool reverse)
{
	size_t start = key->len;
	struct number number;
	int64_t whole;

	if (!field.len) {
		buf_add_char(key, (char)ABSENT_TAG);
		return true;
	}
	bool is_whole = num_int_padded(field, &whole);

	if (is_whole && (uint64_t)whole >> 48 == 0) {
		put_small(key, (uint64_t)whole, reverse);
		return true;
	}
	if (is_whole) {
		sortkey_put_number(key, number_whole(whole));
	} else if (number_parse(field, &number)) {
		sortkey_put_number(key, number);
	} else {
		buf_add_char(key, (char)TEXT_TAG);
		buf_add(key, field);
		buf_add_char(key, 0);
	}
	for (size_t i = start; reverse && i < key->len; i++)
		key->ptr[i] = (char)~key->ptr[i];
	return is_whole;
}

void
sortkey_add(struct sorter *sorter, struct buf *key, struct str data)
{
	size_t in_head = MIN(key->len, 8), tie = key->len - in_head;
	uint64_t head = in_head ? sorter_get_tie(key->ptr) & UINT64_MAX << (64 - 8 * in_head) : 0;

	if (!sorter_wants(sorter, head))
		return;
	char *at = sorter_add(sorter, head, tie, data.len);

	if (tie)
		memcpy(at, key->ptr + 8, tie);
	memcpy(at + tie, data.ptr, data.len);
}
