/* The operators that only memory traffic bounds. Their FLOPs are a convention. */
#include "formulas.h"
#include "mem.h"

#define NORM_FLOPS 5
#define NORM_BACKWARD_FLOPS 9

/* Widens `shape`, whose last dimension comes first, to hold `tensor` too. */
static void
broadcast(struct tensor *shape, const struct tensor *tensor)
{
	for (int dim = 0; dim < tensor->rank; dim++) {
		int64_t size = tensor_size(tensor, -1 - dim);

		if (dim >= shape->rank || shape->sizes[dim] == 1)
			shape->sizes[dim] = size;
		else if (size != 1 && size != shape->sizes[dim])
			shape->sizes[dim] = UNKNOWN;
	}
	shape->rank = MAX(shape->rank, tensor->rank);
}

/* PyTorch promotes to floats first, then to tensors that have dimensions, then to wider types. */
static int64_t
precedence(const struct tensor *tensor)
{
	if (!tensor->type)
		return 0;
	return 64 * tensor->type->is_float + 32 * (tensor->rank > 0) + tensor->type->bytes;
}

struct cost
elementwise(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *widest = &arguments->tensors[0];
	struct tensor shape = {0};
	int64_t read = 0;

	for (int i = 0; i < row->at[0]; i++) {
		const struct tensor *input = &arguments->tensors[i];

		broadcast(&shape, input);
		read = plus(read, tensor_bytes(input));
		if (!arguments->in_place && precedence(input) > precedence(widest))
			widest = input;
	}
	int64_t outputs = tensor_elements(&shape), size = tensor_bytes_of(widest, 1);

	/* A Python float arrives as a double of no dimensions, and makes integers fp32. */
	if (!widest->rank && shape.rank)
		size = MIN(size, 4);
	if (row->flags & GIVES_BOOL)
		size = MIN(size, 1);
	return cost_of_traffic(outputs, plus(read, times(outputs, size)));
}

struct cost
copy(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *target = &arguments->tensors[0];
	int64_t outputs = tensor_elements(target);
	int64_t read = row->at[0] == NONE ? 0 : tensor_bytes(&arguments->tensors[row->at[0]]);

	return cost_of_traffic(outputs, plus(read, tensor_bytes_of(target, outputs)));
}

/* Where the dimensions were not recorded, the output is taken for one element. */
struct cost
reduction(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *x = &arguments->tensors[0];
	struct tensor dims = arguments_numbers(arguments, row->at[0]), output = *x;
	/* With no keepdim after it, the argument is the type, as in sum(x, dtype). */
	bool has_dims = dims.rank > 0 && arguments->count > row->at[0] + 1;

	for (int i = 0; has_dims && i < dims.rank; i++)
		if (dims.sizes[i] >= -x->rank && dims.sizes[i] < x->rank)
			output.sizes[(dims.sizes[i] + x->rank) % x->rank] = 1;
	int64_t size = row->at[1] && x->type ? row->at[1] : tensor_bytes_of(x, 1);

	return cost_of_traffic(
		tensor_elements(x),
		plus(tensor_bytes(x), times(has_dims ? tensor_elements(&output) : 1, size)));
}

static int64_t
bytes_of_tensors(const struct arguments *arguments, int count)
{
	int64_t bytes = 0;

	for (int i = 0; i < count; i++)
		bytes = plus(bytes, tensor_bytes(&arguments->tensors[i]));
	return bytes;
}

struct cost
norm(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *x = &arguments->tensors[0];

	(void)row;
	return cost_of_traffic(times(NORM_FLOPS, tensor_elements(x)),
	                       plus(bytes_of_tensors(arguments, arguments->count),
	                            tensor_bytes_of(x, tensor_elements(x))));
}

struct cost
norm_backward(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *x = &arguments->tensors[0];
	int64_t bytes = tensor_bytes_of(x, times(3, tensor_elements(x)));

	for (int i = 0; i < arguments->count; i++)
		if (i != row->at[0] && i != row->at[1] && i != row->at[2])
			bytes = plus(bytes, tensor_bytes(&arguments->tensors[i]));
	return cost_of_traffic(times(NORM_BACKWARD_FLOPS, tensor_elements(x)), bytes);
}

struct cost
each_tensor(const struct operator_row *row, const struct arguments *arguments)
{
	const struct tensor *first = &arguments->tensors[0];

	return cost_of_traffic(first->is_absent ? UNKNOWN : tensor_elements(first),
	                       plus(bytes_of_tensors(arguments, arguments->count),
	                            bytes_of_tensors(arguments, row->at[0])));
}
