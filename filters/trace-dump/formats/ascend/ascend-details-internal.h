/* The rows of a kernel table, for the kernels of the timeline beside it. */
#ifndef ASCEND_DETAILS_INTERNAL_H
#define ASCEND_DETAILS_INTERNAL_H

#include "formats/ascend/ascend-internal.h"

/* Reads the kernel tables that belong to the timeline at `path`; NULL if it has none. */
struct ascend_details *ascend_details_load(const char *path, struct sink *out);
/* The args of the kernel with this start and name, until the next call; or empty. */
struct str ascend_details_find(struct ascend_details *details, int64_t ts, struct str name);
/* It takes NULL too. */
void ascend_details_free(struct ascend_details *details);

#endif
