#include "text/json.h"

#include "base/bytes16.h"
#include "base/table.h"
#include "base/units.h"
#include "text/text.h"

static inline const char *
skip_space(const char *at, const char *end)
{
	while (at < end && (unsigned char)*at <= ' ')
		at++;
	return at;
}

/* As memchr, but without a call for the short strings that most are. */
static inline const char *
next_quote(const char *at, const char *end)
{
	unsigned len = end - at >= 16 ? bytes16_first((bytes16)(bytes16_load(at) == '"')) : 16;

	return len < 16 ? at + len : memchr(at, '"', (size_t)(end - at));
}

/* The end of the string that starts at `at`, or NULL. */
static inline const char *
skip_string(const char *at, const char *end)
{
	for (at++; (at = next_quote(at, end)); at++) {
		const char *slashes = at;

		while (slashes[-1] == '\\')
			slashes--;
		if ((at - slashes) % 2 == 0)
			return at + 1;
	}
	return NULL;
}

/* Passes over some bytes that start and end nothing; in a list, commas and spaces too. */
static inline const char *
skip_plain(const char *at, const char *end, bool in_list)
{
	if (end - at <= 16)
		return at;
	bytes16 bytes = bytes16_load(at), folded = bytes | 0x20; /* a bracket is then a brace */

	return at + (in_list ? bytes16_first((bytes16)((bytes == '"') | (folded == '{') |
	                                               (folded == '}')))
	                     : bytes16_leading(bytes16_within(bytes, '0', '9')));
}

static const char *
skip_value(const char *at, const char *end)
{
	size_t depth = 0;

	while (at && at < end) {
		char c = *(at = skip_plain(at, end, depth > 0));

		if (!depth && (c == ',' || c == '}' || c == ']' || (unsigned char)c <= ' '))
			return at;
		if (c == '{' || c == '[')
			depth++;
		else if (c == '}' || c == ']')
			depth--;
		at = c == '"' ? skip_string(at, end) : at + 1;
	}
	return NULL;
}

/* Where the next item starts, after `opening` or a comma; NULL if there is none. */
static inline const char *
next_item(struct str rest, char opening)
{
	if (!rest.len)
		return NULL;
	const char *end = rest.ptr + rest.len, *at = skip_space(rest.ptr, end);

	if (at == end || (*at != opening && *at != ','))
		return NULL;
	at = skip_space(at + 1, end);
	return at < end ? at : NULL;
}

static inline bool
take_value(struct str *rest, const char *at, struct str *value)
{
	const char *end = rest->ptr + rest->len, *after = skip_value(at, end);

	if (!after || after == at)
		return false;
	*value = str_between(at, after);
	*rest = str_between(after, end);
	return true;
}

bool
json_next_member(struct str *rest, struct str *key, struct str *value)
{
	const char *start = next_item(*rest, '{');

	if (!start || *start != '"')
		return false;
	const char *end = rest->ptr + rest->len, *at = skip_string(start, end);

	if (!at)
		return false;
	*key = str_between(start + 1, at - 1);
	at = skip_space(at, end);
	return at < end && *at == ':' && take_value(rest, skip_space(at + 1, end), value);
}

bool
json_next_element(struct str *rest, struct str *value)
{
	const char *start = next_item(*rest, '[');

	return start && take_value(rest, start, value);
}

struct str
json_get(struct str object, struct str key)
{
	struct str name, value;

	while (json_next_member(&object, &name, &value))
		if (str_eq(name, key))
			return value;
	return STR("");
}

static struct str
member_at_path(struct str object, struct str path)
{
	struct str key, value, found = STR("");

	while (json_next_member(&object, &key, &value)) {
		if (key.len > path.len || !str_eq(key, (struct str){path.ptr, key.len}))
			continue;
		if (key.len == path.len)
			return value;
		if (!found.len)
			found = json_at_path(value, str_after(path, key.len));
	}
	return found;
}

struct str
json_at_path(struct str value, struct str path)
{
	while (str_starts(path, "[")) {
		const char *close = memchr(path.ptr, ']', path.len);
		struct str rest = value;
		int64_t index;

		if (!close || !num_int(str_between(path.ptr + 1, close), &index) || index < 0)
			return STR("");
		for (; index >= 0; index--)
			if (!json_next_element(&rest, &value))
				return STR("");
		path = str_between(close + 1, path.ptr + path.len);
	}
	if (str_starts(path, "."))
		return member_at_path(value, str_after(path, 1));
	return path.len ? STR("") : value;
}

struct str
json_text(struct str value, struct buf *scratch)
{
	if (value.len >= 2 && value.ptr[0] == '"')
		return text_of_json((struct str){value.ptr + 1, value.len - 2}, scratch);
	return str_is(value, "null") ? STR("") : value;
}

bool
json_is_number(struct str text)
{
	units_take(&text, '-');
	if (!units_take(&text, '0') && !units_take_digits(&text).len)
		return false;
	if (units_take(&text, '.') && !units_take_digits(&text).len)
		return false;
	if (!units_take(&text, 'e') && !units_take(&text, 'E'))
		return !text.len;
	if (!units_take(&text, '+'))
		units_take(&text, '-');
	return units_take_digits(&text).len && !text.len;
}

void
json_key(struct buf *object, struct str key)
{
	buf_add_char(object, object->len ? ',' : '{');
	text_put_json(object, key);
	buf_add_char(object, ':');
}

void
json_add_int(struct buf *object, const char *key, int64_t value)
{
	json_key(object, str_from(key));
	buf_add_int(object, value);
}

bool
json_add_text(struct buf *object, const char *key, struct str text)
{
	json_key(object, str_from(key));
	return text_put_json(object, text);
}

void
json_add_members(struct buf *object, struct str other)
{
	if (other.len <= 2)
		return;
	buf_add_char(object, object->len ? ',' : '{');
	buf_add_bytes(object, other.ptr + 1, other.len - 2);
}

void
json_reopen(struct buf *object)
{
	object->len = object->len > 2 ? object->len - 1 : 0;
}

struct str
json_close(struct buf *object)
{
	if (object->len)
		buf_add_char(object, '}');
	return buf_str(object);
}

/* False only if no key repeats; it spares most objects the table. */
static bool
may_repeat(struct str object)
{
	uint64_t seen[64] = {0};
	struct str key, value;

	while (json_next_member(&object, &key, &value)) {
		uint64_t hash = table_hash(key), *word = &seen[hash >> 58];
		uint64_t bits = 1ULL << (hash & 63) | 1ULL << (hash >> 6 & 63);

		if ((*word & bits) == bits)
			return true;
		*word |= bits;
	}
	return false;
}

void
json_drop_repeats(struct buf *object)
{
	struct table members = TABLE_OF(struct str);
	struct str rest = buf_str(object), key, value;
	struct buf kept = {0};

	if (!may_repeat(rest))
		return;
	while (json_next_member(&rest, &key, &value))
		*(struct str *)table_get(&members, key, NULL) =
			str_between(key.ptr - 1, value.ptr + value.len);
	for (size_t i = 0; i < members.count; i++) {
		buf_add_char(&kept, i ? ',' : '{');
		buf_add(&kept, *(struct str *)members.values[i]);
	}
	object->len = 0;
	buf_add(object, json_close(&kept));
	buf_free(&kept);
	table_free(&members);
}
