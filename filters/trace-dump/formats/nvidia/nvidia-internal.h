/* What all of NVIDIA's formats share. */
#ifndef NVIDIA_INTERNAL_H
#define NVIDIA_INTERNAL_H

#include "formats/reader.h"

extern const struct reader nsight_reader, nsys_rep_reader;

/* Adds `grid` and `block` where none of their three sizes is NO_NUMBER. */
void nvidia_add_sizes(struct buf *args, const int64_t sizes[6]);
/* Adds `collective`, and then those. */
void nvidia_add_kernel_args(struct buf *args, const struct event *kernel, const int64_t sizes[6]);
/* For struct reader. */
bool nvidia_in_run(const char *path, struct run_member *member);

#endif
