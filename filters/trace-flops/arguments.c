#include "arguments.h"

#include "mem.h"
#include "text/json.h"
#include "text/text.h"

/* What PyTorch has called the types of arguments that are no tensors. */
static const char *const other_types[] = {"",     "Scalar", "ScalarList", "GenericList", "Int",
                                          "Bool", "Double", "None",       "String",      "Device"};

struct recorded_lists
arguments_find(struct str args)
{
	struct recorded_lists lists = {0};

	for (struct str key, value; json_next_member(&args, &key, &value);) {
		if (!str_starts(value, "["))
			continue;
		if (str_is(key, "Input Dims") || str_is(key, "Input dims"))
			lists.dims = value;
		else if (str_is(key, "Input type"))
			lists.types = value;
		else if (str_is(key, "Input Strides"))
			lists.strides = value;
		else if (str_is(key, "Concrete Inputs"))
			lists.values = value;
	}
	return lists;
}

/* Without its quotes or brackets. */
static struct str
inside(struct str value)
{
	return value.len >= 2 && (value.ptr[0] == '"' || value.ptr[0] == '[')
	               ? (struct str){value.ptr + 1, value.len - 2}
	               : value;
}

static struct str
next_inside(struct str *list)
{
	struct str value;

	return list->len && json_next_element(list, &value) ? inside(value) : STR("");
}

static bool
is_other_type(struct str type)
{
	for (size_t i = 0; i < LENGTH(other_types); i++)
		if (str_is(type, other_types[i]))
			return true;
	return false;
}

static struct tensor
tensor_of(struct str dims, struct str type, struct str stride_list)
{
	struct tensor tensor = tensor_of_sizes(dims), strides = tensor_of_sizes(stride_list);

	tensor.is_absent = !tensor.rank && is_other_type(type);
	tensor.type = tensor.is_absent ? NULL : element_type_named(type);
	for (int dim = 0; strides.rank == tensor.rank && dim < tensor.rank; dim++)
		tensor.broadcast |= (unsigned)!strides.sizes[dim] << dim;
	return tensor;
}

void
arguments_read(struct arguments *arguments, const struct recorded_lists *lists)
{
	struct recorded_lists rest = *lists;
	struct str dims;
	int i = 0;

	for (; i < MOST_ARGUMENTS && rest.dims.len && json_next_element(&rest.dims, &dims); i++) {
		arguments->tensors[i] = tensor_of(inside(dims), next_inside(&rest.types),
		                                  next_inside(&rest.strides));
		arguments->values[i] = next_inside(&rest.values);
	}
	for (arguments->count = i; i < MOST_ARGUMENTS; i++) {
		arguments->tensors[i] = (struct tensor){.is_absent = true};
		arguments->values[i] = STR("");
	}
}

struct tensor
arguments_numbers(const struct arguments *arguments, int index)
{
	struct str value = arguments->values[index];

	return value.len ? tensor_of_sizes(inside(value)) : (struct tensor){.rank = UNKNOWN};
}

int64_t
arguments_flag(const struct arguments *arguments, int index, int item)
{
	struct str rest = inside(arguments->values[index]), flag = STR("");

	while (item-- >= 0)
		str_split(&rest, ',', &flag);
	flag = text_trim(flag);
	return str_is(flag, "True") ? 1 : str_is(flag, "False") ? 0 : UNKNOWN;
}
