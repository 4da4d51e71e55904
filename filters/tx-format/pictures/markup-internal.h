/* Text in SVG and HTML. Everything here writes to out_buf. */
#ifndef MARKUP_H
#define MARKUP_H

#include "out.h"

/* Writes any bytes as text that is safe in an element or a quoted attribute. */
void markup_text(struct str text);
/* The same for a field, shortened to `width` characters. */
void markup_field(struct str field, size_t width);
/* Writes `text` between two pieces of markup. */
void markup_between(const char *opening, const char *text, const char *closing);

#endif
