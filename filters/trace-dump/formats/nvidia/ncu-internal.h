/* The values in Nsight Compute's CSV. */
#ifndef NCU_INTERNAL_H
#define NCU_INTERNAL_H

#include "buf.h"

/* By how many places the point moves to make nanoseconds, bytes, hertz or a rate a second. */
int ncu_unit_places(struct str unit);
/* Replaces `number` with a value like 1,204.51 as JSON, its point moved. False for other text. */
bool ncu_number(struct buf *number, struct str text, int places);
/* Reads "(256, 1, 1)"; a size that is missing is NO_NUMBER. */
void ncu_triple(struct str text, int64_t sizes[3]);

#endif
