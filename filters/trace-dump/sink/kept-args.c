/* What --no-args and --args leave of a record's args. */
#include "sink/sink-internal.h"
#include "text/json.h"
#include "text/text.h"

void
kept_args_choose(struct sink *out, const char *keys)
{
	struct str rest = str_from(keys), key;

	while (str_split(&rest, ',', &key)) {
		out->text.len = 0;
		text_put_json(&out->text, key);
		table_get(&out->kept_keys, (struct str){out->text.ptr + 1, out->text.len - 2},
		          NULL);
		out->ends_kept_key[(uint8_t)out->text.ptr[out->text.len - 2]] = true;
	}
}

static bool
ends_in_any(const struct table *keys, struct str text)
{
	for (size_t i = 0; i < keys->count; i++) {
		struct str key = table_key(keys, keys->values[i]);

		if (text.len >= key.len && str_eq(str_after(text, text.len - key.len), key))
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
		if (at[-1] == ' ' || (at[-1] == '"' && out->ends_kept_key[(uint8_t)at[-2]] &&
		                      ends_in_any(&out->kept_keys, str_between(args.ptr, at - 1))))
			return true;
	return false;
}

struct str
kept_args_of(struct sink *out, struct str args)
{
	struct buf *kept = &out->kept_args;
	struct str key, value;

	if (!out->options.no_args && !out->kept_keys.count)
		return args;
	kept->len = 0;
	if (out->options.no_args || args.len <= 2 || !may_have_kept_key(out, args))
		return STR("");
	while (json_next_member(&args, &key, &value)) {
		if (!table_find(&out->kept_keys, key))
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

	if (!out->options.no_args && !out->kept_keys.count)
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
