/*
 * Reads and builds JSON that is already in memory, above all the `args` of a record. A value is
 * its text as written, a string with its quotes. Malformed text ends a list early; it is never
 * read past its end.
 */
#ifndef JSON_H
#define JSON_H

#include "buf.h"

/* Takes the next member off an object; `rest` starts as the object. `key` has no quotes. */
bool json_next_member(struct str *rest, struct str *key, struct str *value);
/* The same for an array. */
bool json_next_element(struct str *rest, struct str *value);
/* The member with this key, which is escaped as in `args`; empty if there is none. */
struct str json_get(struct str object, struct str key);
/* What `.a.b[0]` names: the member "a.b[0]" if there is one, else the end of that path. */
struct str json_at_path(struct str value, struct str path);
/* A value as plain text: a string unquoted and unescaped, null as nothing, others as they are. */
struct str json_text(struct str value, struct buf *scratch);
/* True if `text` is a number as JSON writes it. */
bool json_is_number(struct str text);

/* True if `text` is one valid JSON object, in UTF-8. */
bool json_is_object(struct str text);

/* To build an object in an empty buffer: a key, then its value, and so on; then json_close. */
void json_key(struct buf *object, struct str key);
void json_add_int(struct buf *object, const char *key, int64_t value);
/* False if the text was not UTF-8. */
bool json_add_text(struct buf *object, const char *key, struct str text);
/* Adds the members of a whole object. */
void json_add_members(struct buf *object, struct str other);
/* Lets a whole object take more members. */
void json_reopen(struct buf *object);
/* The whole object; empty if it has no members. */
struct str json_close(struct buf *object);
/* Of the members of a whole object that share a key, keeps the last. */
void json_drop_repeats(struct buf *object);

#endif
