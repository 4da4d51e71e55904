/* What one call of an operator or a kernel must do at the least. */
#ifndef COST_H
#define COST_H

#include "tensor.h"

/* In place of the name of a peak, for work whose FLOPs are only a convention. */
#define JUDGED_BY_BYTES "bytes"

struct cost {
	int64_t flops, bytes; /* or UNKNOWN */
	const char *peak;     /* the column of the table of peaks, JUDGED_BY_BYTES or NULL */
	bool is_upper_bound;
};

#define NO_COST ((struct cost){.flops = UNKNOWN, .bytes = UNKNOWN})

/* The cost of arithmetic on the type of `operand`. It is known wholly or not at all. */
static inline struct cost
cost_of_arithmetic(int64_t flops, int64_t bytes, const struct tensor *operand)
{
	return flops < 0 || bytes < 0 || !operand->type
	               ? NO_COST
	               : (struct cost){.flops = flops, .bytes = bytes, .peak = operand->type->peak};
}

static inline struct cost
cost_of_traffic(int64_t flops, int64_t bytes)
{
	return flops < 0 || bytes < 0
	               ? NO_COST
	               : (struct cost){.flops = flops, .bytes = bytes, .peak = JUDGED_BY_BYTES};
}

#endif
