/* The formulas for PyTorch's operators. operators.c says which operator has which. */
#ifndef FORMULAS_H
#define FORMULAS_H

#include "arguments.h"
#include "cost.h"

/* An operator inside another of its family does the same work, so only one of them counts. */
enum family {
	FAMILY_PRODUCT,
	FAMILY_CONVOLUTION,
	FAMILY_ATTENTION,
	FAMILY_ELEMENTWISE,
	FAMILY_COPY,
	FAMILY_FILL, /* part of any operator around it */
	FAMILY_REDUCTION,
	FAMILY_NORM,
};

/* Which one that is. Unless a flag says otherwise, it is the outer. */
enum {
	YIELDS = 1,      /* counts only if none of its family is inside it */
	LENDS = 2,       /* does not count, but has the shapes for those inside it */
	BORROWS = 4,     /* has the cost that the operator around it lends */
	IN_PLACE = 8,    /* also has a name that ends in _, which writes to argument 0 */
	GIVES_BOOL = 16, /* a comparison */
	HEADS_THIRD = 32 /* [B,Q,H,D], and a causal mask ends at the last key */
};

struct operator_row;
typedef struct cost formula(const struct operator_row *row, const struct arguments *arguments);

struct operator_row {
	const char *names; /* with spaces between them; one without :: is in aten */
	enum family family;
	formula *cost;
	int at[3]; /* numbers of arguments, from 0; each formula says which */
	unsigned flags;
};

#define NONE (-1)

/* NULL for an operator that has no formula. */
const struct operator_row *operator_named(struct str name, bool *in_place);

/* products.c */
formula matrix_product;       /* at: the left matrix, which the right one follows; the bias */
formula scaled_product;       /* the same; and the type of the output */
formula integer_product;      /* as matrix_product, with an output of 32 bits */
formula linear_layer;         /* at: nothing */
formula convolution;          /* at: nothing */
formula convolution_backward; /* at: dy, x, and the mask of the gradients that are wanted */
formula attention;            /* at: q, which k and v follow; is_causal */
formula attention_backward;   /* the same */

/* traffic.c */
formula elementwise;   /* at: how many of the first arguments are inputs */
formula copy;          /* at: the source, or NONE for a fill */
formula reduction;     /* at: the dimensions; the bytes of an output element, unless as the input */
formula norm;          /* at: nothing */
formula norm_backward; /* at: the tensors that are as large as x */
formula each_tensor;   /* at: how many of the first arguments are both read and written */

#endif
