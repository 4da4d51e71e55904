/*
 * Walks a JSON document of any size: lists and objects piece by piece, and each small value whole,
 * with json-scan.h. Functions that return int give 0, or -1 with the input's error noted.
 */
#ifndef JSON_WALK_H
#define JSON_WALK_H

#include "containers/json/json-scan.h"

#define JSON_WALK_LOOKAHEAD ((size_t)8 * 1024)
#define JSON_WALK_MAX_VALUE ((size_t)16 << 20)
#define JSON_WALK_END (-1)

/* Set the first three members, and zero the rest. */
struct json_walk {
	struct input *in;
	struct sink *out; /* counts the repairs */
	struct json_scan *scan;
	struct buf value;
};

/* Reads the value at `at` in the manner of json-scan.h, through the walk's `scan`. */
typedef const char *json_parser(void *state, const char *at);
/* Each takes one value off the input. `key` has its quotes, and lasts until a value is copied. */
typedef int json_element_reader(void *state);
typedef int json_member_reader(void *state, struct str key);

/* The next byte that is no space, without taking it; or JSON_WALK_END. */
static inline int
json_walk_peek(struct input *in)
{
	while ((in->pos = json_skip_space(in->pos)) == in->end)
		if (input_at_end(in))
			return JSON_WALK_END;
	return (unsigned char)*in->pos;
}

/* The first byte of the document, past any byte-order mark. */
int json_walk_start(struct json_walk *walk);
/* Says that `wanted` does not come next, or that nothing does. */
int json_walk_fail(struct json_walk *walk, const char *wanted);
/* Parses the next value without taking it, and returns its end; NULL after an error. */
const char *json_walk_parse(struct json_walk *walk, json_parser *parse, void *state);
/* Takes the next value as valid JSON, which lasts until the next is copied. */
int json_walk_copy(struct json_walk *walk, struct str *json);
/* Passes over the value of a member, whatever its size. */
int json_walk_skip(struct json_walk *walk);
/* The list must start at the next byte. With `open_ended`, the input may end in place of it. */
int json_walk_list(struct json_walk *walk, bool open_ended, json_element_reader *read, void *state);
/* The object must start at the next byte. */
int json_walk_object(struct json_walk *walk, json_member_reader *read, void *state);
/* Checks what follows the document, and reads on to the checksum of any compression. */
int json_walk_finish(struct json_walk *walk);
void json_walk_free(struct json_walk *walk);

#endif
