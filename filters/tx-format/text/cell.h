/* Fields as people read them: times with units, and text that is safe on a terminal. */
#ifndef CELL_H
#define CELL_H

#include "base/table.h"
#include "text/display.h"

enum cell_style { CELL_PLAIN, CELL_TEXT, CELL_LENGTH, CELL_MOMENT, CELL_PERCENT, CELL_CHANGE };

enum cell_style cell_style(struct str column);
/* Appends a field in that style; returns true if it was a number. */
bool cell_put(struct buf *to, struct str field, enum cell_style style);
/* As display_put_safe, for the text that a field stands for. */
void cell_put_text(struct buf *to, struct str field);
/* The terminal columns that valid UTF-8 takes. */
size_t cell_width(struct str text);
/* Appends `text`, shortened to `width` columns if it takes more. */
void cell_put_fitted(struct buf *to, struct str text, size_t width);
/*
 * The same, but a text that would look like an earlier one of `shown`, a table of struct buf, is
 * cut so as to show where they differ.
 */
void cell_put_distinct(struct buf *to, struct str text, size_t width, struct table *shown);

#endif
