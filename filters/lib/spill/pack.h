/* Makes blocks of items smaller, for a temporary file. */
#ifndef PACK_H
#define PACK_H

#include "buf.h"

/* Appends `items`, which lie in a struct buf. */
void pack_items(struct buf *to, struct str items);
/* Appends the items to an empty buffer, which has room for them unless they are one. */
void unpack_items(struct buf *to, struct str packed);

#endif
