/* Matrix products, convolutions and attention: the operators that arithmetic can bound. */
#include "formulas.h"
#include "mem.h"

static const struct tensor no_tensor = {.is_absent = true};

static const struct tensor *
tensor_at(const struct arguments *arguments, int index)
{
	return index == NONE ? &no_tensor : &arguments->tensors[index];
}

/* The elements of a tensor that must be there, with each broadcast size in full. */
static int64_t
elements(const struct tensor *tensor)
{
	return tensor->is_absent ? UNKNOWN : tensor_elements(tensor);
}

static int64_t
whole_bytes(const struct tensor *tensor)
{
	return tensor->is_absent ? 0 : tensor_bytes_of(tensor, elements(tensor));
}

/* `outputs` sums of `depth` products each, plus the bias. */
static struct cost
sums_of_products(const struct tensor *a, const struct tensor *b, const struct tensor *bias,
                 int64_t outputs, int64_t depth, int64_t output_size)
{
	int64_t flops = times(outputs, plus(times(2, depth), !bias->is_absent));
	int64_t read = plus(plus(tensor_bytes(a), tensor_bytes(b)), tensor_bytes(bias));

	return cost_of_arithmetic(flops, plus(read, times(outputs, output_size)), a);
}

static struct cost
product_of_size(const struct operator_row *row, const struct arguments *arguments,
                int64_t output_size)
{
	const struct tensor *a = tensor_at(arguments, row->at[0]), *b = a + 1;
	int64_t depth = tensor_size(a, -1), batch = a->rank == 3 ? tensor_size(a, 0) : 1;

	if (a->rank != b->rank || a->rank > 3 || depth != tensor_size(b, -2))
		return NO_COST;
	/* An element of fp4 packs two values. */
	if (a->type && a->type->peak && strcmp(a->type->peak, "fp4") == 0)
		depth = times(2, depth);
	return sums_of_products(a, b, tensor_at(arguments, row->at[1]),
	                        times(batch, times(tensor_size(a, -2), tensor_size(b, -1))), depth,
	                        output_size);
}

struct cost
matrix_product(const struct operator_row *row, const struct arguments *arguments)
{
	return product_of_size(row, arguments,
	                       tensor_bytes_of(tensor_at(arguments, row->at[0]), 1));
}

struct cost
integer_product(const struct operator_row *row, const struct arguments *arguments)
{
	return product_of_size(row, arguments, 4);
}

struct cost
scaled_product(const struct operator_row *row, const struct arguments *arguments)
{
	/* PyTorch's numbers for types. */
	enum { FLOAT = 6, FIRST_FLOAT8 = 23, LAST_FLOAT8 = 26 };
	struct tensor stated = arguments_numbers(arguments, row->at[2]);
	int64_t type = tensor_size(&stated, 0);

	return product_of_size(row, arguments,
	                       type == FLOAT                                 ? 4
	                       : type >= FIRST_FLOAT8 && type <= LAST_FLOAT8 ? 1
	                                                                     : 2);
}

struct cost
linear_layer(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *x = &arguments->tensors[0], *w = x + 1, *bias = x + 2;
	int64_t depth = tensor_size(x, -1);

	(void)row;
	if (w->rank != 2 || depth != tensor_size(w, 1))
		return NO_COST;
	return sums_of_products(x, w, bias, times(over(elements(x), depth), tensor_size(w, 0)),
	                        depth, tensor_bytes_of(x, 1));
}

/* A list of one number stands for that number in each dimension. */
static int64_t
setting(const struct arguments *arguments, int index, int dim)
{
	struct tensor list = arguments_numbers(arguments, index);

	return tensor_size(&list, list.rank == 1 ? 0 : dim);
}

enum { STRIDE = 3, PADDING, DILATION, TRANSPOSED, OUTPUT_PADDING, GROUPS };

static int64_t
convolved_size(const struct arguments *arguments, int dim, bool transposed)
{
	const struct tensor *x = &arguments->tensors[0], *w = x + 1;
	int64_t size = tensor_size(x, dim + 2), stride = setting(arguments, STRIDE, dim);
	int64_t padding = times(2, setting(arguments, PADDING, dim));
	int64_t reach =
		plus(times(setting(arguments, DILATION, dim), tensor_size(w, dim + 2) - 1), 1);

	if (stride <= 0 || padding < 0 || reach < 0)
		return UNKNOWN;
	if (transposed) {
		int64_t unpadded = plus(plus(times(size - 1, stride), reach),
		                        setting(arguments, OUTPUT_PADDING, dim));

		return unpadded < padding ? UNKNOWN : unpadded - padding;
	}
	int64_t padded = plus(size, padding);

	return padded < reach ? UNKNOWN : (padded - reach) / stride + 1;
}

/* `narrow` is y, or x if the convolution is transposed: each of its elements meets one filter. */
static int64_t
convolution_flops(int64_t narrow_elements, const struct tensor *w)
{
	return times(times(2, narrow_elements), over(elements(w), tensor_size(w, 0)));
}

struct cost
convolution(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *x = &arguments->tensors[0], *w = x + 1, *bias = x + 2;
	int64_t transposed = arguments_flag(arguments, TRANSPOSED, 0);

	(void)row;
	if (transposed == UNKNOWN || x->rank < 3 || x->rank != w->rank)
		return NO_COST;
	int64_t outputs = times(tensor_size(x, 0),
	                        transposed ? times(tensor_size(w, 1), setting(arguments, GROUPS, 0))
	                                   : tensor_size(w, 0));

	for (int dim = 0; dim < x->rank - 2; dim++)
		outputs = times(outputs, convolved_size(arguments, dim, transposed));
	int64_t flops = convolution_flops(transposed ? elements(x) : outputs, w);
	int64_t read = plus(plus(whole_bytes(x), whole_bytes(w)), whole_bytes(bias));

	return cost_of_arithmetic(plus(flops, bias->is_absent ? 0 : outputs),
	                          plus(read, tensor_bytes_of(x, outputs)), x);
}

/* Without a mask in the table this is one gradient; without one in the trace, dx and dw. */
struct cost
convolution_backward(const struct operator_row *row, const struct arguments *arguments)
{
	enum { BACKWARD_TRANSPOSED = 7 };
	const struct tensor *dy = tensor_at(arguments, row->at[0]),
			    *x = tensor_at(arguments, row->at[1]), *w = tensor_at(arguments, 2);
	int mask = row->at[2];
	bool is_guess = mask != NONE && arguments_flag(arguments, mask, 0) == UNKNOWN;
	bool is_stated = mask != NONE && !is_guess;
	int64_t gradients = is_stated ? plus(arguments_flag(arguments, mask, 0),
	                                     arguments_flag(arguments, mask, 1))
	                              : 1 + is_guess;
	bool wants_bias = is_stated && arguments_flag(arguments, mask, 2) == 1;
	bool transposed = is_stated ? arguments_flag(arguments, BACKWARD_TRANSPOSED, 0) == 1
	                            : tensor_size(dy, 1) != tensor_size(w, 0);
	int64_t flops = times(gradients, convolution_flops(elements(transposed ? x : dy), w));
	int64_t bytes =
		times(gradients, plus(plus(whole_bytes(dy), whole_bytes(x)), whole_bytes(w)));
	struct cost cost = cost_of_arithmetic(plus(flops, wants_bias ? elements(dy) : 0),
	                                      gradients ? bytes : whole_bytes(dy), x);

	cost.is_upper_bound = is_guess;
	return cost;
}

/* Twice the pairs of a query and a key, so that half a square is a whole number. */
static int64_t
twice_the_pairs(int64_t queries, int64_t keys, int64_t causal, bool ends_at_last_key)
{
	int64_t all = times(2, times(queries, keys)), side = MIN(queries, keys);

	if (all == UNKNOWN || causal != 1)
		return causal == 0 ? all : UNKNOWN;
	return (queries < keys) == ends_at_last_key ? all - side * side : side * side;
}

static struct cost
attend(const struct operator_row *row, const struct arguments *arguments, bool backward)
{
	const struct tensor *q = tensor_at(arguments, row->at[0]), *k = q + 1, *v = q + 2;
	bool heads_third = row->flags & HEADS_THIRD;
	int length = heads_third ? 1 : 2;

	if (q->rank != 4 || k->rank != 4 || v->rank != 4)
		return NO_COST;
	int64_t heads = times(tensor_size(q, 0), tensor_size(q, 3 - length));
	int64_t queries = tensor_size(q, length), key_size = tensor_size(q, 3),
		value_size = tensor_size(v, 3);
	int64_t pairs = twice_the_pairs(queries, tensor_size(k, length),
	                                arguments_flag(arguments, row->at[1], 0), heads_third);
	int64_t depth =
		plus(times(backward ? 3 : 1, key_size), times(backward ? 2 : 1, value_size));
	int64_t inputs = plus(plus(whole_bytes(q), whole_bytes(k)), whole_bytes(v));
	int64_t output = tensor_bytes_of(q, times(times(heads, queries), value_size));

	return cost_of_arithmetic(times(times(heads, pairs), depth),
	                          plus(times(backward ? 2 : 1, inputs), output), q);
}

struct cost
attention(const struct operator_row *row, const struct arguments *arguments)
{
	return attend(row, arguments, false);
}

struct cost
attention_backward(const struct operator_row *row, const struct arguments *arguments)
{
	return attend(row, arguments, true);
}
