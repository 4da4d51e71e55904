/* Tensors, and arithmetic on their sizes in which one unknown size makes the result unknown. */
#ifndef TENSOR_H
#define TENSOR_H

#include <stdint.h>

#include "str.h"

/* A size that the trace lacks, that is negative, or that is past int64. */
#define UNKNOWN (-1)
#define MOST_RANK 12

struct element_type {
	const char *pytorch, *ascend;
	int64_t bytes;
	const char *peak; /* the column of the table of peaks, for a type that has one */
	bool is_float;
};

struct tensor {
	int rank; /* or UNKNOWN */
	int64_t sizes[MOST_RANK];
	unsigned broadcast;              /* a bit for each size whose stride is 0 */
	const struct element_type *type; /* NULL if it is unknown */
	bool is_absent;                  /* the argument is None, a scalar or a list of them */
};

/* NULL for an unknown name. */
const struct element_type *element_type_named(struct str name);

/* Reads numbers with commas between them. Any other text gives an UNKNOWN rank. */
struct tensor tensor_of_sizes(struct str list);
/* A negative `dim` counts from the end. */
int64_t tensor_size(const struct tensor *tensor, int dim);
/* These two are 0 for an absent tensor. Bytes count a broadcast size once. */
int64_t tensor_elements(const struct tensor *tensor);
int64_t tensor_bytes(const struct tensor *tensor);
/* The bytes of so many elements of the tensor's type. */
int64_t tensor_bytes_of(const struct tensor *tensor, int64_t elements);

static inline int64_t
times(int64_t a, int64_t b)
{
	int64_t product;

	return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? UNKNOWN : product;
}

static inline int64_t
plus(int64_t a, int64_t b)
{
	int64_t sum;

	return a < 0 || b < 0 || __builtin_add_overflow(a, b, &sum) ? UNKNOWN : sum;
}

/* UNKNOWN unless `b` divides `a`: shapes that do not fit a formula give no figure. */
static inline int64_t
over(int64_t a, int64_t b)
{
	return a < 0 || b <= 0 || a % b ? UNKNOWN : a / b;
}

#endif
