/* Brings the two ends of links together by sorting them, so that any number of them fit. */
#ifndef JOIN_H
#define JOIN_H

#include "buf.h"
#include "spill/sorter.h"

struct join {
	struct sorter *sorter;
	struct buf id, origins; /* of the link being read: each origin has its length before it */
};

struct join join_new(size_t memory);
/* `id` is unique in the source with this number. */
void join_add(struct join *join, uint32_t source, struct str id, bool is_origin, struct str data);
/* The next target's data, with the list of its origins, which may be empty. Frees the join at the
 * end. */
bool join_next_target(struct join *join, struct str *target, struct str *origins);
/* Takes the earliest origin's data off such a list. */
bool join_next_origin(struct str *origins, struct str *origin);

#endif
