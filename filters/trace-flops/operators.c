/* The table of PyTorch's operators that have a formula. trace-flops(1) lists them too. */
#include "base/table.h"
#include "buf.h"
#include "formulas.h"
#include "mem.h"

/* clang-format off */
static const struct operator_row rows[] = {
	{"mm bmm", FAMILY_PRODUCT, matrix_product, {0, NONE}, 0},
	{"addmm baddbmm _addmm_activation", FAMILY_PRODUCT, matrix_product, {1, 0}, IN_PLACE},
	{"_scaled_mm", FAMILY_PRODUCT, scaled_product, {0, 4, 6}, 0},
	{"_int_mm", FAMILY_PRODUCT, integer_product, {0, NONE}, 0},
	{"linear", FAMILY_PRODUCT, linear_layer, {0}, YIELDS},

	{"convolution", FAMILY_CONVOLUTION, convolution, {0}, 0},
	{"convolution_backward", FAMILY_CONVOLUTION, convolution_backward, {0, 1, 10}, 0},
	/* Up to PyTorch 1.10. Each inner operator computes one gradient, and lacks one shape. */
	{"cudnn_convolution_backward", FAMILY_CONVOLUTION, convolution_backward, {1, 0, NONE}, LENDS},
	{"cudnn_convolution_backward_input cudnn_convolution_backward_weight",
	 FAMILY_CONVOLUTION, NULL, {0}, BORROWS},

	{"_scaled_dot_product_flash_attention", FAMILY_ATTENTION, attention, {0, 4}, 0},
	{"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
	 FAMILY_ATTENTION, attention, {0, 6}, 0},
	{"_flash_attention_forward", FAMILY_ATTENTION, attention, {0, 8}, HEADS_THIRD},
	{"_scaled_dot_product_flash_attention_backward "
	 "_scaled_dot_product_efficient_attention_backward",
	 FAMILY_ATTENTION, attention_backward, {1, 11}, 0},
	{"_scaled_dot_product_cudnn_attention_backward",
	 FAMILY_ATTENTION, attention_backward, {1, 14}, 0},

	{"abs neg exp log log1p sqrt rsqrt reciprocal sin cos erf tanh sigmoid silu gelu elu "
	 "leaky_relu hardtanh hardswish threshold nan_to_num bitwise_not",
	 FAMILY_ELEMENTWISE, elementwise, {1}, IN_PLACE},
	{"add sub rsub mul div pow remainder maximum minimum clamp_min clamp_max bitwise_and "
	 "bitwise_or masked_fill",
	 FAMILY_ELEMENTWISE, elementwise, {2}, IN_PLACE},
	{"threshold_backward gelu_backward silu_backward sigmoid_backward tanh_backward",
	 FAMILY_ELEMENTWISE, elementwise, {2}, 0},
	{"where clamp addcmul addcdiv lerp", FAMILY_ELEMENTWISE, elementwise, {3}, IN_PLACE},
	{"eq ne lt le gt ge logical_and logical_or", FAMILY_ELEMENTWISE, elementwise, {2}, GIVES_BOOL},
	{"copy_", FAMILY_COPY, copy, {1}, 0},
	{"fill_", FAMILY_FILL, copy, {NONE}, 0},

	{"sum mean prod amax amin", FAMILY_REDUCTION, reduction, {1}, 0},
	{"linalg_vector_norm", FAMILY_REDUCTION, reduction, {2}, 0},
	{"argmax argmin", FAMILY_REDUCTION, reduction, {1, 8}, 0},
	{"any all", FAMILY_REDUCTION, reduction, {1, 1}, 0},

	{"_softmax _log_softmax layer_norm native_layer_norm batch_norm native_batch_norm "
	 "cudnn_batch_norm miopen_batch_norm native_group_norm _fused_rms_norm",
	 FAMILY_NORM, norm, {0}, 0},
	{"_softmax_backward_data _log_softmax_backward_data",
	 FAMILY_NORM, norm_backward, {0, 1, 3}, 0},
	{"native_layer_norm_backward native_batch_norm_backward cudnn_batch_norm_backward "
	 "miopen_batch_norm_backward native_group_norm_backward _fused_rms_norm_backward",
	 FAMILY_NORM, norm_backward, {0, 1, NONE}, 0},

	/* Operators of inference servers, which are given their outputs. */
	{"_C::rms_norm _C::silu_and_mul _C::static_scaled_fp8_quant sgl_kernel::silu_and_mul "
	 "aiter::rmsnorm aiter::add_rmsnorm",
	 FAMILY_NORM, each_tensor, {0}, 0},
	{"_C::fused_add_rms_norm", FAMILY_NORM, each_tensor, {2}, 0},
	/* Its x is not read, but is as large as its output. */
	{"max_pool2d_with_indices_backward", FAMILY_REDUCTION, each_tensor, {0}, 0},
};
/* clang-format on */

struct entry {
	const struct operator_row *row;
	bool in_place;
};

static void
index_row(struct table *index, const struct operator_row *row)
{
	struct buf key = {0};

	for (struct str names = str_from(row->names), name; str_split(&names, ' ', &name);) {
		key.len = 0;
		buf_add(&key, memchr(name.ptr, ':', name.len) ? STR("") : STR("aten::"));
		buf_add(&key, name);
		*(struct entry *)table_get(index, buf_str(&key), NULL) = (struct entry){row, false};
		buf_add_char(&key, '_');
		if (row->flags & IN_PLACE)
			*(struct entry *)table_get(index, buf_str(&key), NULL) =
				(struct entry){row, true};
	}
	buf_free(&key);
}

const struct operator_row *
operator_named(struct str name, bool *in_place)
{
	static struct table index = {.value_size = sizeof(struct entry)};

	if (!index.count)
		for (size_t i = 0; i < LENGTH(rows); i++)
			index_row(&index, &rows[i]);
	const struct entry *entry = table_find(&index, name);

	*in_place = entry && entry->in_place;
	return entry ? entry->row : NULL;
}
