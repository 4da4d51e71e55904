/* The expressions of trace-where, trace-cut and trace-check; trace-where(1) has the language. */
#ifndef EXPR_H
#define EXPR_H

#include "rec.h"

/* A fault in `text`, or a column that `in` lacks, is fatal. */
struct expr *expr_value(struct rec *in, const char *text);
/* The same for an expression that must be a condition. */
struct expr *expr_condition(struct rec *in, const char *text, bool ignore_case);
/* Both evaluate on the current record; prev() sees the record of the call before. */
bool expr_holds(struct expr *expr);
/* Appends the value as a field. A condition is 1 or 0. */
void expr_put(struct expr *expr, struct buf *field);
void expr_free(struct expr *expr);

#endif
