/*
 * Fields as bytes that memcmp puts in order: numbers by value, then text by its bytes, and absent
 * values last whichever way the rest runs.
 */
#ifndef SORTKEY_H
#define SORTKEY_H

#include "base/number.h"
#include "spill/sorter.h"

/* True if the field is absent, or a whole number of 64 bits. */
bool sortkey_put_field(struct buf *key, struct str field, bool reverse);
void sortkey_put_number(struct buf *key, struct number number);
/* Adds `data` to a sorter under a key made by the functions above. */
void sortkey_add(struct sorter *sorter, struct buf *key, struct str data);

#endif
