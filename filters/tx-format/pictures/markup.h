/* Text in SVG and HTML. What takes no buffer writes to out_buf. */
#ifndef MARKUP_H
#define MARKUP_H

#include "out.h"

/* Writes any bytes as text that is safe in an element or a quoted attribute. */
void markup_text(struct str text);
/* The same, but it stops once it has written about `most_bytes`. */
void markup_text_within(struct str text, size_t most_bytes);
/* The same for a field, shortened to `width` characters. */
void markup_field(struct str field, size_t width);
/* Writes `text` between two pieces of markup. */
void markup_between(const char *opening, const char *text, const char *closing);
/* Appends what markup_field would show as a JSON string, which is safe in an element. */
void markup_put_json(struct buf *to, struct str field, size_t width);

#endif
