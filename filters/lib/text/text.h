/* Text to and from its escaped forms. Bytes that are not UTF-8 become U+FFFD. */
#ifndef TEXT_H
#define TEXT_H

#include "buf.h"

/* As a field of a record. The put functions return false if they replaced a byte. */
bool text_put_field(struct buf *to, struct str text);
/* As a JSON string, with its quotes, whose only escape is \uXXXX: the form that `args` has. */
bool text_put_json(struct buf *to, struct str text);
/* The text that a field stands for: the field itself, or else a copy in `scratch`. */
struct str text_of_field(struct str field, struct buf *scratch);
/* The same for the inside of a JSON string. An unknown escape stands for itself. */
struct str text_of_json(struct str inside, struct buf *scratch);
/* The same, but \b stays, since in a regular expression it is the edge of a word. */
struct str text_of_regex(struct str inside, struct buf *scratch);

/* How many bytes at the start are printable ASCII other than `quote` and the backslash. */
size_t text_plain_prefix(struct str text, char quote);
/* The length of the UTF-8 character that starts `text`, with its code in `code`; 0 if invalid. */
size_t text_decode(struct str text, uint32_t *code);
void text_put_utf8(struct buf *to, uint32_t code);
/* Appends `text` with its ASCII letters in lower case. */
void text_put_lower(struct buf *to, struct str text);
/* Where `part` first occurs in `text`, or NULL. */
const char *text_find(struct str text, struct str part);
/* What follows the last separator, or all if there is none; `text` keeps what precedes it. */
struct str text_take_last(struct str *text, char separator);
/* Without the spaces, tabs and line ends at both ends. */
struct str text_trim(struct str text);

#endif
