/*
 * Fields as bytes that memcmp puts in order: numbers by value, then text by its bytes, and absent
 * values last whichever way the rest runs.
 */
#ifndef SORTKEY_H
#define SORTKEY_H

#include "number.h"
#include "sorter.h"

void sortkey_put_field(struct buf *key, struct str field, bool reverse);
void sortkey_put_number(struct buf *key, struct number number);
/* The first eight bytes of a key as a sorter's key; `tie` gets the rest. */
uint64_t sortkey_split(struct buf *key, struct str *tie);

#endif
