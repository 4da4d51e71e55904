#include "tensor.h"

#include "mem.h"
#include "num.h"
#include "text/text.h"

/* The commonest first. Ascend's names may also start with DT_. */
static const struct element_type types[] = {
	{"c10::BFloat16", "BF16", 2, "bf16", true},
	{"float", "FLOAT", 4, "fp32", true},
	{"c10::Half", "FLOAT16", 2, "fp16", true},
	{"double", "DOUBLE", 8, "fp64", true},
	{"long int", "INT64", 8, NULL, false},
	{"long", NULL, 8, NULL, false},
	{"int", "INT32", 4, NULL, false},
	{"bool", "BOOL", 1, NULL, false},
	{"unsigned char", "UINT8", 1, "int8", false},
	{"signed char", "INT8", 1, "int8", false},
	{"short int", "INT16", 2, NULL, false},
	{"short", NULL, 2, NULL, false},
	{"short unsigned int", "UINT16", 2, NULL, false},
	{"unsigned int", "UINT32", 4, NULL, false},
	{"long unsigned int", "UINT64", 8, NULL, false},
	{"c10::Float8_e4m3fn", "FLOAT8_E4M3FN", 1, "fp8", true},
	{"c10::Float8_e4m3fnuz", NULL, 1, "fp8", true},
	{"c10::Float8_e5m2", "FLOAT8_E5M2", 1, "fp8", true},
	{"c10::Float8_e5m2fnuz", NULL, 1, "fp8", true},
	{"c10::Float8_e8m0fnu", NULL, 1, "fp8", true},
	{"c10::Float4_e2m1fn_x2", NULL, 1, "fp4", true},
};

const struct element_type *
element_type_named(struct str name)
{
	if (str_starts(name, "DT_"))
		name = str_after(name, strlen("DT_"));
	for (size_t i = 0; i < LENGTH(types); i++)
		if (str_is(name, types[i].pytorch) ||
		    (types[i].ascend && str_is(name, types[i].ascend)))
			return &types[i];
	return NULL;
}

struct tensor
tensor_of_sizes(struct str list)
{
	struct tensor tensor = {0};

	if (!text_trim(list).len)
		return tensor;
	for (struct str size; str_split(&list, ',', &size); tensor.rank++)
		if (tensor.rank == MOST_RANK ||
		    !num_int(text_trim(size), &tensor.sizes[tensor.rank]))
			return (struct tensor){.rank = UNKNOWN};
	return tensor;
}

int64_t
tensor_size(const struct tensor *tensor, int dim)
{
	if (dim < 0)
		dim += tensor->rank;
	return dim >= 0 && dim < tensor->rank ? MAX(tensor->sizes[dim], UNKNOWN) : UNKNOWN;
}

static int64_t
product_of_sizes(const struct tensor *tensor, unsigned left_out)
{
	int64_t product = tensor->rank == UNKNOWN ? UNKNOWN : 1;

	for (int dim = 0; dim < tensor->rank; dim++)
		product = times(product, left_out >> dim & 1 ? MIN(tensor->sizes[dim], 1)
		                                             : tensor->sizes[dim]);
	return product;
}

int64_t
tensor_elements(const struct tensor *tensor)
{
	return tensor->is_absent ? 0 : product_of_sizes(tensor, 0);
}

int64_t
tensor_bytes_of(const struct tensor *tensor, int64_t elements)
{
	return tensor->type ? times(elements, tensor->type->bytes) : UNKNOWN;
}

int64_t
tensor_bytes(const struct tensor *tensor)
{
	return tensor->is_absent
	               ? 0
	               : tensor_bytes_of(tensor, product_of_sizes(tensor, tensor->broadcast));
}
