/* Debug annotations to args, flattened as Perfetto does it: `debug.NAME.KEY[N]`. */
#include <inttypes.h>
#include <math.h>

#include "containers/json/json-scan.h"
#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"
#include "text/json.h"
#include "text/text.h"

#define MAX_NESTING 100
#define MOST_PLAIN_NESTING 8

/* Starts a member. The key is escaped already, and is padded. */
static inline struct buf *
member_named(struct perfetto *perfetto, struct str key)
{
	struct buf *args = &perfetto->args;

	/* A long path over many elements would multiply without end. */
	if (args->len > perfetto->most_args) {
		perfetto_fail(perfetto, ARGS_TOO_LONG);
		args->len = key.len = 0;
	}
	char *at = buf_room(args, key.len + 4);

	memcpy(at, args->len ? ",\"" : "{\"", 2);
	args->len += key.len + 4;
	memcpy(str_copy_padded(at + 2, key), "\":", 2);
	return args;
}

static inline struct buf *
member(struct perfetto *perfetto)
{
	return member_named(perfetto, buf_str(&perfetto->path));
}

static void
put_string(struct perfetto *perfetto, struct str text)
{
	if (!text_put_json(member(perfetto), text))
		perfetto_repair(perfetto, NOT_UTF8);
}

static void
put_double(struct perfetto *perfetto, uint64_t bits)
{
	double real = proto_double(bits);

	if (isfinite(real))
		number_put_real(member(perfetto), real);
	else
		put_string(perfetto, isnan(real) ? STR("nan")
		                     : real < 0  ? STR("-inf")
		                                 : STR("inf"));
}

static inline void
note_name(struct perfetto *perfetto, uint64_t hash)
{
	size_t count = perfetto->name_count;

	for (size_t i = 0; perfetto->name_bits >> hash % 64 & 1 && i < count; i++)
		perfetto->names_repeat |= perfetto->name_hashes[i] == hash;
	perfetto->name_bits |= (uint64_t)1 << hash % 64;
	if (count < LENGTH(perfetto->name_hashes))
		perfetto->name_hashes[perfetto->name_count++] = hash;
	else
		perfetto->names_repeat = true;
}

/* Returns the hash of the new path. */
static uint64_t
extend_path(struct perfetto *perfetto, size_t base, struct str name)
{
	struct buf *path = &perfetto->path;

	path->len = base;
	text_put_json(path, name);
	path->ptr[base] = '.';
	path->len--;
	for (char *c = path->ptr + base + 1; c < path->ptr + path->len; c++)
		if (*c == '.' || *c == '[' || *c == ']')
			*c = '_';
	uint64_t hash = table_hash(buf_str(path));

	note_name(perfetto, hash);
	return hash;
}

static inline void
index_path(struct perfetto *perfetto, size_t base, int64_t index)
{
	struct buf *path = &perfetto->path;

	path->len = base;
	char *at = buf_room(path, NUM_ROOM + 2);

	*at = '[';
	at[1] = (char)('0' + index);
	at = index < 10 ? at + 2 : num_put(at + 1, index);
	*at = ']';
	path->len = (size_t)(at + 1 - path->ptr);
}

/* The end of a string that json_copy_value wrote, in which no quote is escaped by a backslash. */
static const char *
after_string(const char *at)
{
	return strchr(at + 1, '"') + 1;
}

/* Takes a value that json_copy_value wrote, and returns its end. */
static const char *
flatten_json(struct perfetto *perfetto, const char *at)
{
	size_t base = perfetto->path.len;
	const char closing = (char)(*at + 2);

	if (*at != '{' && *at != '[') {
		const char *end = *at == '"' ? after_string(at) : json_skip_word(at);

		buf_add_padded(member(perfetto), str_between(at, end));
		return end;
	}
	at++;
	for (int64_t i = 0; *at != closing && !perfetto->corrupt; i++, at += *at == ',') {
		if (closing == '}') {
			const char *end = after_string(at);

			perfetto->path.len = base;
			buf_add_char(&perfetto->path, '.');
			buf_add(&perfetto->path, str_between(at + 1, end - 1));
			note_name(perfetto, table_hash(buf_str(&perfetto->path)));
			at = end + 1;
		} else {
			index_path(perfetto, base, i);
		}
		at = flatten_json(perfetto, at);
	}
	return at + !perfetto->corrupt;
}

/* The end of a whole number or of a string without escapes, or else NULL. */
static inline const char *
after_plain_value(const char *at)
{
	const char *end = at + 1;
	bytes16 bytes = bytes16_load(at);
	unsigned len;

	if (*at != '"') {
		len = bytes16_first((bytes16)((bytes < '0') | (bytes > '9')));
		return len == 1 || (len && *at != '0') ? at + len : NULL;
	}
	do
		end += len = bytes16_first_special(bytes16_load(end), '"');
	while (len == 16);
	return *end == '"' ? end + 1 : NULL;
}

/*
 * Shapes and types are lists of plain values without spaces, which need no copy to be valid. This
 * takes a list's bracket and returns its end, or NULL for other text. It reads the input's slack.
 */
static const char *
flatten_plain_list(struct perfetto *perfetto, const char *at, const char *end, int depth)
{
	size_t base = perfetto->path.len;

	if (at + 1 < end && at[1] == ']')
		return at + 2;
	for (int64_t i = 0; !i || *at == ','; i++) {
		const char *value = at + 1;

		index_path(perfetto, base, i);
		at = *value == '[' && depth < MOST_PLAIN_NESTING
		             ? flatten_plain_list(perfetto, value, end, depth + 1)
		             : after_plain_value(value);
		if (!at || at >= end)
			return NULL;
		if (*value != '[')
			buf_add_padded(member(perfetto), str_between(value, at));
	}
	return *at == ']' ? at + 1 : NULL;
}

static bool
put_plain_list(struct perfetto *perfetto, struct str text)
{
	size_t args_len = perfetto->args.len, path_len = perfetto->path.len;
	/* Text that proves to be no list must not have made the args too long. */
	bool fits = args_len + text.len * (path_len + 64) < MAX_ARGS;

	if (fits && str_starts(text, "[") &&
	    flatten_plain_list(perfetto, text.ptr, text.ptr + text.len, 0) == text.ptr + text.len)
		return true;
	perfetto->args.len = args_len;
	perfetto->path.len = path_len;
	return false;
}

/* Text that is not JSON after all stays a string. */
static void
put_json_text(struct perfetto *perfetto, struct str text)
{
	struct buf *padded = &perfetto->json, *clean = &perfetto->clean_json;

	padded->len = clean->len = 0;
	buf_add(padded, text);
	const char *start = json_skip_space(buf_cstr(padded));
	struct json_scan scan = {.end = padded->ptr + padded->len};
	const char *end = json_copy_value(&scan, start, clean);

	if (end && json_skip_space(end) == scan.end)
		flatten_json(perfetto, buf_cstr(clean));
	else
		put_string(perfetto, text);
	json_scan_free(&scan);
}

static bool
too_deep(struct perfetto *perfetto, int depth)
{
	if (depth > MAX_NESTING)
		perfetto_fail(perfetto, "annotations are nested more than 100 deep");
	return perfetto->corrupt;
}

/* The old form of dictionaries and arrays. */
static void
put_nested(struct perfetto *perfetto, struct str nested, int depth)
{
	struct proto message = proto_open(nested, &perfetto->corrupt), keys = message;
	size_t base = perfetto->path.len;
	int64_t index = 0;

	for (struct field field, key = {0};
	     !too_deep(perfetto, depth) && proto_next(&message, &field);) {
		if (field.number == 3) {
			while (proto_next(&keys, &key) && key.number != 2)
				;
			extend_path(perfetto, base, key.bytes);
		} else if (field.number == 4) {
			index_path(perfetto, base, index++);
		}
		if (field.number == 3 || field.number == 4)
			put_nested(perfetto, field.bytes, depth + 1);
		else if (field.number == 5)
			buf_add_int(member(perfetto), (int64_t)field.value);
		else if (field.number == 6)
			put_double(perfetto, field.value);
		else if (field.number == 7)
			buf_add(member(perfetto), field.value ? STR("true") : STR("false"));
		else if (field.number == 8)
			put_string(perfetto, field.bytes);
	}
}

static struct str
name_of(struct perfetto *perfetto, struct str annotation)
{
	struct proto message = proto_open(annotation, &perfetto->corrupt);

	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 1)
			return perfetto_interned(perfetto, INTERNED_ARG_NAME, field.value);
		if (field.number == 10)
			return field.bytes;
	}
	return STR("");
}

static void
put_value(struct perfetto *perfetto, struct str annotation, int depth)
{
	struct proto message = proto_open(annotation, &perfetto->corrupt);
	size_t base = perfetto->path.len;
	int64_t index = 0;

	for (struct field field; !too_deep(perfetto, depth) && proto_next(&message, &field);) {
		switch (field.number) {
		case 2:
			buf_add(member(perfetto), field.value ? STR("true") : STR("false"));
			break;
		case 3:
			number_put_whole(member(perfetto), field.value);
			break;
		case 4:
			buf_add_int(member(perfetto), (int64_t)field.value);
			break;
		case 5:
			put_double(perfetto, field.value);
			break;
		case 6:
			put_string(perfetto, field.bytes);
			break;
		case 17:
			put_string(perfetto,
			           perfetto_interned(perfetto, INTERNED_ARG_STRING, field.value));
			break;
		case 7:
			buf_printf(member(perfetto), "\"0x%" PRIx64 "\"", field.value);
			break;
		case 8:
			put_nested(perfetto, field.bytes, depth + 1);
			break;
		case 9:
			if (!put_plain_list(perfetto, field.bytes))
				put_json_text(perfetto, field.bytes);
			break;
		case 11:
			extend_path(perfetto, base, name_of(perfetto, field.bytes));
			put_value(perfetto, field.bytes, depth + 1);
			break;
		case 12:
			index_path(perfetto, base, index++);
			put_value(perfetto, field.bytes, depth + 1);
			break;
		default:
			break;
		}
	}
}

static uint64_t
start_path(struct perfetto *perfetto, struct str name)
{
	perfetto->path.len = 0;
	buf_add(&perfetto->path, STR("debug"));
	return extend_path(perfetto, perfetto->path.len, name);
}

/* Starts the path with an interned name, and remembers it there. */
static void
learn_name(struct perfetto *perfetto, struct interned_text *name)
{
	const struct buf *path = &perfetto->path;

	name->path_hash = start_path(perfetto, name->text);
	name->path = (struct str){
		memcpy(arena_alloc(&perfetto->sequence->texts, path->len + STR_PADDING), path->ptr,
	               path->len),
		path->len};
	name->wanted_whole = perfetto_wants_whole(name->text);
}

/* Most annotations are a whole number and nothing else. */
static inline bool
put_lone_integer(struct perfetto *perfetto, struct str key, struct proto rest)
{
	struct field field;

	if (!proto_next(&rest, &field) || rest.at != rest.end ||
	    (field.number != 4 && (field.number != 3 || field.value > INT64_MAX)))
		return false;
	buf_add_int(member_named(perfetto, key), (int64_t)field.value);
	return true;
}

void
perfetto_add_annotation(struct perfetto *perfetto, struct str annotation)
{
	struct proto message = proto_open(annotation, &perfetto->corrupt);
	struct interned_text *name = NULL;
	struct str rest = annotation;
	struct field first;
	bool wanted_whole;

	if (proto_next(&message, &first) && first.number == 1) {
		name = perfetto_find_interned(perfetto, INTERNED_ARG_NAME, first.value);
		rest = str_between(message.at, message.end);
	}
	if (name && name->path.len) {
		note_name(perfetto, name->path_hash);
		wanted_whole = name->wanted_whole;
		if (!wanted_whole && put_lone_integer(perfetto, name->path, message))
			return;
		perfetto->path.len = 0;
		buf_add_padded(&perfetto->path, name->path);
	} else if (name) {
		learn_name(perfetto, name);
		wanted_whole = name->wanted_whole;
	} else {
		struct str text = name_of(perfetto, rest);

		start_path(perfetto, text);
		/* A name that was never defined is looked up, and counted, once more. */
		wanted_whole =
			!text.ptr || rest.ptr != annotation.ptr || perfetto_wants_whole(text);
	}
	if (wanted_whole)
		buf_add(&perfetto->wanted_whole, KEY_OF(annotation));
	put_value(perfetto, rest, 0);
}

/* Whole numbers, strings and lists of them. An empty list is an annotation without a value. */
static void
put_whole_value(struct perfetto *perfetto, struct str annotation, int depth)
{
	struct proto message = proto_open(annotation, &perfetto->corrupt);
	struct buf *args = &perfetto->args;
	size_t count = 0;

	for (struct field field; !too_deep(perfetto, depth) && proto_next(&message, &field);) {
		if (field.number == 12) {
			buf_add_char(args, count++ ? ',' : '[');
			put_whole_value(perfetto, field.bytes, depth + 1);
		} else if (!count && (field.number == 3 || field.number == 4)) {
			buf_add_int(args, (int64_t)field.value);
			return;
		} else if (!count && field.number == 6) {
			if (!text_put_json(args, field.bytes))
				perfetto_repair(perfetto, NOT_UTF8);
			return;
		} else if (!count && field.number != 1 && field.number != 10) {
			buf_add(args, STR("null"));
			return;
		}
	}
	buf_add(args, count ? STR("]") : STR("[]"));
}

void
perfetto_add_whole_annotations(struct perfetto *perfetto)
{
	const struct str *wanted = (const struct str *)perfetto->wanted_whole.ptr;

	json_reopen(&perfetto->args);
	for (size_t i = 0; i < perfetto->wanted_whole.len / sizeof *wanted; i++) {
		struct str name = name_of(perfetto, wanted[i]);
		size_t before = perfetto->args.len;

		if (!name.len)
			continue;
		json_key(&perfetto->args, name);
		put_whole_value(perfetto, wanted[i], 0);
		if (str_ends(buf_str(&perfetto->args), ":null"))
			perfetto->args.len = before;
	}
	json_close(&perfetto->args);
	if (perfetto->names_repeat)
		json_drop_repeats(&perfetto->args);
}
