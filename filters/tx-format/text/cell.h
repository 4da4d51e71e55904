/* Fields as people read them: times with units, and text that is safe on a terminal. */
#ifndef CELL_H
#define CELL_H

#include "buf.h"

enum cell_style { CELL_PLAIN, CELL_TEXT, CELL_LENGTH, CELL_MOMENT, CELL_PERCENT, CELL_CHANGE };

enum cell_style cell_style(struct str column);
/* Appends a field in that style; returns true if it was a number. */
bool cell_put(struct buf *to, struct str field, enum cell_style style);
/* A length of time, to four figures or so. */
void cell_put_length(struct buf *to, double ns);
/* Appends any bytes, with those that a terminal or a parser could act on shown as \uXXXX. */
void cell_put_safe(struct buf *to, struct str text);
/* The same for the text that a field stands for. */
void cell_put_text(struct buf *to, struct str field);
/* The terminal columns that valid UTF-8 takes. */
size_t cell_width(struct str text);
/* Appends `text`, shortened to `width` columns if it takes more. */
void cell_put_fitted(struct buf *to, struct str text, size_t width);

#endif
