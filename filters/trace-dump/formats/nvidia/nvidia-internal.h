/* What all of NVIDIA's formats say alike about kernels and copies. */
#ifndef NVIDIA_INTERNAL_H
#define NVIDIA_INTERNAL_H

#include "sink/sink.h"

/* Adds `collective`, and `grid` and `block` where none of their three sizes is NO_NUMBER. */
void nvidia_add_kernel_args(struct buf *args, const struct event *kernel, const int64_t sizes[6]);
/* For CUPTI's `copyKind`; a kind that is not known is plain "Memcpy". */
struct str nvidia_copy_name(int64_t kind);

static inline bool
nvidia_is_migration(int64_t kind)
{
	return kind >= 11 && kind <= 13;
}

#endif
