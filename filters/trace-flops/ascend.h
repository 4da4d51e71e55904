/* The costs of Ascend's kernels, which carry their own shapes from profiler level 1 on. */
#ifndef ASCEND_H
#define ASCEND_H

#include "cost.h"

/* Members of `args`, without their quotes and still escaped; empty where the kernel has none. */
struct ascend_kernel {
	struct str type, input_shapes, input_types, input_formats;
	struct str output_shapes, output_types, output_formats;
};

/* Shapes lose the quotes that they hold. */
struct ascend_kernel ascend_find(struct str args);
/* A kernel that has no formula has bytes alone. */
struct cost ascend_cost(const struct ascend_kernel *kernel);

#endif
