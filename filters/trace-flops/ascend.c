#include "ascend.h"

#include "mem.h"
#include "text/json.h"
#include "text/text.h"

#define ESCAPED_QUOTE "\\u0022"
/* No formula looks at later tensors, though their bytes count. */
#define MOST_OPERANDS 12

struct operands {
	struct tensor tensors[MOST_OPERANDS];
	struct str formats[MOST_OPERANDS];
	int64_t bytes;
};

static struct str
unquoted(struct str value)
{
	const size_t quote = strlen(ESCAPED_QUOTE);

	if (value.len < 2 || value.ptr[0] != '"')
		return STR("");
	value = (struct str){value.ptr + 1, value.len - 2};
	while (value.len >= 2 * quote && str_starts(value, ESCAPED_QUOTE) &&
	       str_ends(value, ESCAPED_QUOTE))
		value = (struct str){value.ptr + quote, value.len - 2 * quote};
	return value;
}

struct ascend_kernel
ascend_find(struct str args)
{
	struct ascend_kernel kernel = {0};
	const struct {
		const char *key;
		struct str *value;
	} members[] = {
		{"opType", &kernel.type},
		{"inputShapes", &kernel.input_shapes},
		{"inputDataTypes", &kernel.input_types},
		{"inputFormats", &kernel.input_formats},
		{"outputShapes", &kernel.output_shapes},
		{"outputDataTypes", &kernel.output_types},
		{"outputFormats", &kernel.output_formats},
	};

	/* Most kernels are of other vendors. */
	if (!text_find(args, STR("\"inputShapes\"")))
		return kernel;
	for (struct str key, value; json_next_member(&args, &key, &value);)
		for (size_t i = 0; i < LENGTH(members); i++)
			if (str_is(key, members[i].key))
				*members[i].value = unquoted(value);
	return kernel;
}

/* An empty shape is a scalar or an optional tensor that was left out, and counts as nothing. */
static void
read_operands(struct operands *operands, struct str shapes, struct str types, struct str formats)
{
	struct str shape, type, format;

	operands->bytes = 0;
	for (size_t i = 0; str_split(&shapes, ';', &shape) || i < MOST_OPERANDS; i++) {
		struct tensor tensor = tensor_of_sizes(shape);

		str_split(&types, ';', &type);
		str_split(&formats, ';', &format);
		tensor.is_absent = !tensor.rank;
		tensor.type = tensor.is_absent ? NULL : element_type_named(type);
		operands->bytes = plus(operands->bytes, tensor_bytes(&tensor));
		if (i < MOST_OPERANDS) {
			operands->tensors[i] = tensor;
			operands->formats[i] = format;
		}
	}
}

struct matrix {
	int64_t rows, columns;
};

/* FRACTAL_NZ [a,b,c,d] is a padded [bc,ad]. */
static struct matrix
first_matrix(const struct operands *operands)
{
	const struct tensor *tensor = &operands->tensors[0];

	if (!str_ends(operands->formats[0], "FRACTAL_NZ"))
		return (struct matrix){tensor_size(tensor, -2), tensor_size(tensor, -1)};
	return (struct matrix){times(tensor_size(tensor, -3), tensor_size(tensor, -2)),
	                       times(tensor_size(tensor, -4), tensor_size(tensor, -1))};
}

/* Transposition is not recorded, so M and N come from the output. */
static int64_t
product_flops(const struct operands *in, const struct operands *out)
{
	struct matrix left = first_matrix(in);
	int64_t depth = over(times(left.rows, left.columns), first_matrix(out).rows);

	return times(tensor_elements(&out->tensors[0]),
	             plus(times(2, depth), !in->tensors[2].is_absent));
}

/* Each position of y meets all the weights, whose channels may be padded. */
static int64_t
flops_of_positions(const struct operands *with_y, int y_at, const struct tensor *w)
{
	const struct tensor *y = &with_y->tensors[y_at];
	struct str format = with_y->formats[y_at];
	int64_t channels = str_starts(format, "NC1HWC0")
	                           ? times(tensor_size(y, 1), tensor_size(y, 4))
	                   : str_ends(format, "NCHW") ? tensor_size(y, 1)
	                   : str_ends(format, "NHWC") ? tensor_size(y, 3)
	                                              : UNKNOWN;

	return times(times(2, over(tensor_elements(y), channels)), tensor_elements(w));
}

static int64_t
convolution_flops(const struct operands *in, const struct operands *out)
{
	return plus(flops_of_positions(out, 0, &in->tensors[1]),
	            in->tensors[2].is_absent ? 0 : tensor_elements(&out->tensors[0]));
}

static int64_t
input_gradient_flops(const struct operands *in, const struct operands *out)
{
	(void)out;
	return flops_of_positions(in, 2, &in->tensors[1]);
}

static int64_t
weight_gradient_flops(const struct operands *in, const struct operands *out)
{
	return flops_of_positions(in, 2, &out->tensors[0]);
}

/* Which of the two sizes of q that a layout may use for its length is `length`; or UNKNOWN. */
static int
length_dim(const struct tensor *q, int64_t length)
{
	for (int dim = q->rank - 2; dim >= q->rank - 3 && dim >= 0; dim--)
		if (tensor_size(q, dim) == length)
			return dim;
	return UNKNOWN;
}

/* The layout is not recorded. The softmax's statistics [B,H,Q,8], or a mask [...,Q,K], tell it. */
static int64_t
key_length(const struct operands *in, const struct operands *others, int first)
{
	const struct tensor *q = &in->tensors[0], *k = q + 1;

	for (int i = first; i < MOST_OPERANDS; i++) {
		const struct tensor *hint = &others->tensors[i];
		int dim = hint->rank < 2 ? UNKNOWN : length_dim(q, tensor_size(hint, -2));
		int64_t last = tensor_size(hint, -1);
		bool is_like_q =
			tensor_elements(hint) == tensor_elements(q) && last == tensor_size(q, -1);

		if (dim != UNKNOWN && !is_like_q &&
		    ((hint->rank == 4 && last == 8) || last == tensor_size(k, dim)))
			return tensor_size(k, dim);
	}
	return UNKNOWN;
}

/* Products with the size of a key, and with that of a value, for every query and key. */
static int64_t
flops_of_pairs(const struct operands *in, const struct operands *out, int64_t with_keys,
               int64_t with_values)
{
	const struct tensor *q = &in->tensors[0], *k = q + 1, *v = q + 2;
	int64_t keys = MAX(key_length(in, out, 0), key_length(in, in, 3));
	int64_t outputs = over(times(tensor_elements(q), tensor_size(v, -1)), tensor_size(k, -1));

	return times(times(2, keys),
	             plus(times(with_keys, tensor_elements(q)), times(with_values, outputs)));
}

static int64_t
attention_flops(const struct operands *in, const struct operands *out)
{
	return flops_of_pairs(in, out, 1, 1);
}

static int64_t
attention_gradient_flops(const struct operands *in, const struct operands *out)
{
	return flops_of_pairs(in, out, 3, 2);
}

static const struct kernel_row {
	const char *type;
	int64_t (*flops)(const struct operands *in, const struct operands *out);
	int typed_input;     /* the one whose type picks the peak */
	bool is_upper_bound; /* padding, or a causal mask, may hide in the shapes */
} rows[] = {
	{"MatMul", product_flops, 0, false},
	{"MatMulV2", product_flops, 0, false},
	{"MatMulV3", product_flops, 0, false},
	{"BatchMatMul", product_flops, 0, false},
	{"BatchMatMulV2", product_flops, 0, false},
	{"BatchMatMulV3", product_flops, 0, false},
	{"Conv2D", convolution_flops, 0, true},
	{"Conv2DBackpropInput", input_gradient_flops, 1, true},
	{"Conv2DBackpropFilter", weight_gradient_flops, 0, true},
	{"FlashAttentionScore", attention_flops, 0, true},
	{"FlashAttentionScoreGrad", attention_gradient_flops, 0, true},
};

/* Bytes are no floor for other kernels with these words: they compute, or read only a part. */
static const char *const not_bound_by_bytes[] = {
	"MatMul",  "Matmul",    "Gemm",  "Conv",  "Attention", "FFN",       "Gather",
	"Scatter", "Embedding", "Index", "Slice", "Cache",     "AsStrided", "ViewCopy"};

struct cost
ascend_cost(const struct ascend_kernel *kernel)
{
	struct operands in, out;

	read_operands(&in, kernel->input_shapes, kernel->input_types, kernel->input_formats);
	read_operands(&out, kernel->output_shapes, kernel->output_types, kernel->output_formats);
	struct cost cost = {.flops = UNKNOWN, .bytes = plus(in.bytes, out.bytes)};

	if (cost.bytes <= 0)
		return NO_COST;
	for (size_t i = 0; i < LENGTH(rows); i++) {
		int64_t flops = str_is(kernel->type, rows[i].type) ? rows[i].flops(&in, &out) : 0;

		if (flops > 0) {
			cost = cost_of_arithmetic(flops, cost.bytes,
			                          &in.tensors[rows[i].typed_input]);
			cost.is_upper_bound = rows[i].is_upper_bound;
			return cost;
		}
	}
	for (size_t i = 0; i < LENGTH(not_bound_by_bytes); i++)
		if (text_find(kernel->type, str_from(not_bound_by_bytes[i])))
			return cost;
	cost.peak = JUDGED_BY_BYTES;
	return cost;
}
