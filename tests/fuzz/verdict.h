/* What must hold of a command's output, whatever its input was. */
#ifndef VERDICT_H
#define VERDICT_H

#include "str.h"

/* Each returns what is wrong, or NULL. */
const char *verdict_on_ending(struct str output, int status);
/* Also for the records of a trace: safe text, a full set of fields, order, and JSON in args. */
const char *verdict_on_trace(struct str output);

#endif
