/* A small JSON text from a database or a file of settings, read as leniently as a trace is. */
#ifndef JSON_MEND_H
#define JSON_MEND_H

#include "sink/sink.h"

/*
 * If `text` is one object, faults and all, replaces it with valid JSON and counts the repairs.
 * False, with nothing changed, if it is not.
 */
bool json_mend_object(struct buf *text, struct sink *out);
/* True if `text` starts with such an object, which is then not cut off. */
bool json_starts_whole(struct buf *text);

#endif
