/* What --no-args and --args leave of a record's args. */
#include "mem.h"
#include "sink/sink-internal.h"
#include "text/json.h"
#include "text/text.h"

/* This length stands for all greater ones too. */
#define LONG_KEY 63

/* Of a key in its quotes; for an empty one, the first quote. */
static inline uint8_t
last_byte(struct str key)
{
	return (uint8_t)(key.ptr + key.len)[-1];
}

void
kept_args_choose(struct sink *out, const char *keys)
{
	struct str rest = str_from(keys), key;

	while (str_split(&rest, ',', &key)) {
		out->text.len = 0;
		text_put_json(&out->text, key);
		key = (struct str){out->text.ptr + 1, out->text.len - 2};
		table_get(&out->kept_keys, key, NULL);
		out->kept_key_lengths[last_byte(key)] |= (uint64_t)1 << MIN(key.len, LONG_KEY);
	}
}

bool
sink_chooses_args(const struct sink *out)
{
	return out->kept_keys.count;
}

bool
sink_keeps_arg(const struct sink *out, struct str escaped_key)
{
	return out->kept_key_lengths[last_byte(escaped_key)] >> MIN(escaped_key.len, LONG_KEY) &
	               1 &&
	       table_find(&out->kept_keys, escaped_key);
}

/* Whether a kept key could end at this quote, by its length and last byte. */
static bool
may_end_kept_key(const struct sink *out, const char *start, const char *quote)
{
	for (uint64_t bits = out->kept_key_lengths[(uint8_t)quote[-1]]; bits; bits &= bits - 1) {
		size_t len = (size_t)__builtin_ctzll(bits);

		if (len == LONG_KEY || (len < (size_t)(quote - start) && (quote - len)[-1] == '"'))
			return true;
	}
	return false;
}

/* A look before each colon is much quicker than parsing, and most records have none of the keys. */
static bool
may_have_kept_key(const struct sink *out, struct str args)
{
	const char *end = args.ptr + args.len;

	for (const char *at = args.ptr + 2; at < end && (at = memchr(at, ':', (size_t)(end - at)));
	     at++)
		if (at[-1] == ' ' || (at[-1] == '"' && may_end_kept_key(out, args.ptr, at - 1)))
			return true;
	return false;
}

struct str
kept_args_of(struct sink *out, struct str args)
{
	struct buf *kept = &out->kept_args;
	struct str key, value;

	if (!kept_args_differ(out))
		return args;
	kept->len = 0;
	if (out->options.no_args || args.len <= 2 || !may_have_kept_key(out, args))
		return STR("");
	while (json_next_member(&args, &key, &value)) {
		if (!sink_keeps_arg(out, key))
			continue;
		buf_add_char(kept, kept->len ? ',' : '{');
		buf_add(kept, str_between(key.ptr - 1, value.ptr + value.len));
	}
	return json_close(kept);
}

struct str
kept_args_of_line(struct sink *out, struct str line)
{
	struct str names = out->header, rest = line, name, field;

	if (!kept_args_differ(out))
		return line;
	while (str_split(&names, '\t', &name) && str_split(&rest, '\t', &field)) {
		if (!str_is(name, "args"))
			continue;
		out->text.len = 0;
		buf_add(&out->text, str_between(line.ptr, field.ptr));
		buf_add(&out->text, kept_args_of(out, field));
		buf_add(&out->text, str_between(field.ptr + field.len, line.ptr + line.len));
		return buf_str(&out->text);
	}
	return line;
}
