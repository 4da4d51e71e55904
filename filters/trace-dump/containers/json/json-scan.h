/*
 * A fast scanner for the JSON that profilers write, faults included. It works on text in memory
 * that a NUL and BUF_SLACK bytes follow. Each function takes the place of a token and returns the
 * place after it, or NULL with `fault` and `fault_at` set.
 */
#ifndef JSON_SCAN_H
#define JSON_SCAN_H

#include "base/bytes16.h"
#include "sink/sink.h"

#define JSON_MAX_NESTING 500

enum json_repair {
	JSON_LAST_COMMA = 1 << 0,
	JSON_NO_VALUE = 1 << 1,
	JSON_BARE_WORD = 1 << 2,
	JSON_RAW_CONTROL = 1 << 3,
	JSON_BAD_ESCAPE = 1 << 4,
	JSON_NOT_UTF8 = 1 << 5,
	JSON_BARE_QUOTE = 1 << 6,
};

/* Where a member of the outermost object lies in its copy. */
struct json_member {
	uint32_t key, key_len, value_end;
};

struct json_scan {
	const char *end;
	const char *fault, *fault_at;
	unsigned repairs;
	struct buf *copy, scratch;
	struct json_member *members;
	size_t member_count, member_cap;
};

static inline const char *
json_skip_space(const char *at)
{
	while ((unsigned char)(*at - 1) < ' ')
		at++;
	return at;
}

const char *json_fault(struct json_scan *scan, const char *at, const char *fault);
const char *json_scan_escaped(struct json_scan *scan, const char *at, struct str *text,
                              struct buf *decoded);
/* Undoes the escapes of a string's inside, noting any that are faulty. */
struct str json_unescape(struct json_scan *scan, struct str inside, struct buf *decoded);

/* A string, from its opening quote. `text` lies in the input, or else in `decoded`. */
static inline const char *
json_scan_string(struct json_scan *scan, const char *at, struct str *text, struct buf *decoded)
{
	const char *end = at + 1;
	unsigned plain;

	while ((plain = bytes16_first_special(bytes16_load(end), '"')) == 16)
		end += 16;
	end += plain;
	if (*end != '"')
		return json_scan_escaped(scan, at, text, decoded);
	*text = str_between(at + 1, end);
	return end + 1;
}

/* The end of a number or another bare word, which may be empty. */
static inline const char *
json_skip_word(const char *at)
{
	unsigned len;

	do {
		bytes16 bytes = bytes16_load(at);

		/* With that bit set, a bracket is a brace. */
		at += len = bytes16_first((bytes16)((bytes <= '"') | (bytes == ',') |
		                                    (bytes == ':') | ((bytes | 0x20) >= '{')));
	} while (len == 16);
	return at;
}

/* Appends a value to `copy` as valid JSON in the form of `args`, and lists its members. */
const char *json_copy_value(struct json_scan *scan, const char *at, struct buf *copy);
/* Counts the repairs made so far, and forgets them. */
void json_report_repairs(struct json_scan *scan, struct sink *out);
void json_scan_free(struct json_scan *scan);

/* A listed member's key and value. */
static inline struct str
json_member_key(const struct buf *copy, const struct json_member *member)
{
	return (struct str){copy->ptr + member->key, member->key_len};
}

static inline struct str
json_member_value(const struct buf *copy, const struct json_member *member)
{
	return str_between(copy->ptr + member->key + member->key_len + 2,
	                   copy->ptr + member->value_end);
}

#endif
