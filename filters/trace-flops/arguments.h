/* The arguments of a PyTorch operator, as record_shapes=True leaves them in `args`. */
#ifndef ARGUMENTS_H
#define ARGUMENTS_H

#include "tensor.h"

#define MOST_ARGUMENTS 16

/* JSON lists with an entry for each argument; empty where the trace has none. */
struct recorded_lists {
	struct str dims, types, strides, values;
};

struct arguments {
	int count;
	bool in_place;                         /* the output is argument 0 */
	struct tensor tensors[MOST_ARGUMENTS]; /* absent from `count` on */
	struct str values[MOST_ARGUMENTS];     /* scalars and lists as text, such as [2, 2] */
};

struct recorded_lists arguments_find(struct str args);
void arguments_read(struct arguments *arguments, const struct recorded_lists *lists);
/* An argument that is a number or a list of them, as sizes. The rank is UNKNOWN if it is not. */
struct tensor arguments_numbers(const struct arguments *arguments, int index);
/* 1 or 0 for an argument that is True or False, or for this item of a list of them; or UNKNOWN. */
int64_t arguments_flag(const struct arguments *arguments, int index, int item);

#endif
