#!/usr/bin/env bats
load ../lib/helpers

# op TS DUR NAME DIMS TYPES [VALUES [STRIDES]]. In TYPES, f, h, b, l and d are tensors of float, half,
# bfloat16, long and double, s is a scalar and - is None. VALUES have semicolons between them.
op() {
	local types values
	types=$(sed 's/[^ ]*/"&"/g; s/ /,/g; s/"f"/"float"/g; s/"h"/"c10::Half"/g; s/"b"/"c10::BFloat16"/g
		s/"l"/"long int"/g; s/"d"/"double"/g; s/"s"/"Scalar"/g; s/"-"/""/g' <<<"$5")
	values=${6:+,\"Concrete Inputs\":[\"${6//;/\",\"}\"]}
	printf '%s\t%s\t%s\top\taten::%s\t{"Input Dims":[%s],"Input type":[%s]%s%s}\n' "$1" "$2" "${thread:-1}" \
		"$3" "$4" "$types" "$values" "${7:+,\"Input Strides\":[$7]}"
}

header() { tsv 'ts|dur|tid|class|name|args'; }

# costs FLOPS BYTES NAME DIMS TYPES ...
costs() {
	{ header && op 0 1 "${@:3}"; } | trace-flops | trace-cut flops,bytes | is_tsv 'flops|bytes' "$1|$2"
}

# kernel_costs FLOPS BYTES TYPE INPUTS TYPES OUTPUTS TYPES [INPUT_FORMATS OUTPUT_FORMATS]
kernel_costs() {
	printf 'ts\tclass\tname\targs\n0\tcompute\tk\t{"opType":"%s","inputShapes":"\\u0022%s\\u0022","inputDataTypes":"%s","outputShapes":"\\u0022%s\\u0022","outputDataTypes":"%s","inputFormats":"%s","outputFormats":"%s"}\n' "${@:3}" |
		trace-flops | trace-cut flops,bytes | is_tsv 'flops|bytes' "$1|$2"
}

@test "matrix products have 2MNK FLOPs, and move each matrix once" {
	costs 60 124 mm '[2,3],[3,5]' 'f f'
	costs 70 72 addmm '[5],[2,3],[3,5],[],[]' 'h h h s s'
	costs 420 434 bmm '[7,2,3],[7,3,5]' 'b b'
	costs 490 454 baddbmm '[1,2,5],[7,2,3],[7,3,5],[],[]' 'b b b s s'
	costs 280 168 linear '[4,2,3],[5,3],[5]' 'h h h'
	local fp8='c10::Float8_e4m3fn'
	costs 60 41 _scaled_mm '[2,3],[3,5],[],[],[],[],[],[]' "$fp8 $fp8 f f - - s s"
	costs 60 61 _scaled_mm '[2,3],[3,5],[],[],[],[],[],[]' "$fp8 $fp8 f f - - s s" ';;;;;;6;False'
}

@test "a convolution's output follows from its stride, padding, dilation and groups" {
	local rest='[],[],[],[],[],[]'
	# y is [1,6,4,4], and a filter has 18 elements.
	costs 3456 1840 convolution "[1,4,8,8],[6,2,3,3],[],$rest" 'f f - s s s s s s' ';;;[2, 2];[1, 1];[1, 1];False;[0, 0];2'
	costs 3552 1864 convolution "[1,4,8,8],[6,2,3,3],[6],$rest" 'f f f s s s s s s' ';;;[1];[0];[2];False;[0];2'
	# Transposed, y is [1,3,10]: each of x's 10 elements meets 9 weights.
	costs 180 232 convolution "[1,2,5],[2,3,3],[],$rest" 'f f - s s s s s s' ';;;[2];[1];[1];True;[1];1'
	costs '' '' convolution "[1,4,8,8],[6,2,3,3],[],$rest" 'f f - s s s s s s'
}

@test "a backward convolution counts the gradients that are asked for" {
	local dims='[1,6,4,4],[1,2,6,6],[6,2,3,3],[],[],[],[],[],[],[],[]' types='f f f s s s s s s s s'
	costs 6912 2208 convolution_backward "$dims" "$types" ';;;;;;;False;;1;[True, True, False]'
	costs 3552 1104 convolution_backward "$dims" "$types" ';;;;;;;False;;1;[False, True, True]'
	{
		header
		op 0 9 cudnn_convolution_backward '[1,2,6,6],[1,6,4,4],[6,2,3,3]' 'f f f'
		op 1 2 cudnn_convolution_backward_weight '[],[1,6,4,4],[1,2,6,6]' 's f f'
	} | trace-flops | trace-cut ts,flops,bytes | is_tsv 'ts|flops|bytes' '0||' '1|3456|1104'
}

@test "attention halves a causal square, and grouped queries change only its bytes" {
	local flash=_scaled_dot_product_flash_attention q='[1,4,8,2]' few='[1,1,8,2]' types='h h h s s'
	costs 2048 512 $flash "$q,$q,$q,[],[]" "$types" ';;;0.;False'
	costs 1024 512 $flash "$q,$q,$q,[],[]" "$types" ';;;0.;True'
	costs 2048 320 $flash "$q,$few,$few,[],[]" "$types" ';;;0.;False'
	costs 64 320 $flash "[1,4,2,2],$q,$q,[],[]" "$types" ';;;0.;True'
	costs 448 320 _flash_attention_forward '[1,2,4,2],[1,8,4,2],[1,8,4,2],[],[],[],[],[],[]' 'h h h - - s s s s' ';;;;;2;8;0.;True'
	costs 5120 896 ${flash}_backward "$q,$q,$q,$q,[],[],[],[],[],[],[],[]" 'h h h h - - - - s s s s' ';;;;;;;;8;8;0.;False'
	costs '' '' $flash "$q,$q,$q,[],[]" "$types"
}

@test "elementwise operators broadcast, promote their type, and read a stride of 0 once" {
	costs 12 76 add '[3,1],[4],[]' 'f f s'
	costs 10 100 mul '[10],[10]' 'h f'
	costs 10 80 mul_ '[10],[10]' 'h f'
	costs 10 48 mul '[10],[],[10]' 'b d b'
	costs 10 90 gt '[10],[10]' 'f f'
	costs 12 40 copy_ '[3,4],[3,4],[]' 'h f s' '' '[4,1],[0,1],[]'
	costs 12 48 fill_ '[3,4],[]' 'f s'
}

@test "reductions write what their dimensions leave, and norms move x twice or three times" {
	costs 24 108 sum '[2,3,4],[],[],[]' 'f s s -' ';[0, -1];False;'
	costs 24 100 sum '[2,3,4],[]' 'f s' ';0'
	costs 24 144 argmax '[2,3,4],[],[]' 'f s s' ';2;False'
	costs 60 128 native_layer_norm '[3,4],[],[4],[4],[]' 'f s f f s'
	costs 108 72 _softmax_backward_data '[3,4],[3,4],[],[]' 'h h s s'
}

@test "what is unknown, does not fit or overflows gets no figure, and never 0" {
	costs '' '' mystery '[2,3],[3,5]' 'f f' 2>/dev/null
	costs '' '' mm '[2,3],[3,5]' 'quad quad'
	costs '' '' mm '[2,3],[4,5]' 'f f'
	costs '' '' mm '[-2,3],[3,-5]' 'f f'
	costs '' '' mm '[4294967296,4294967296],[4294967296,2]' 'f f'
	costs '' '' add '[3],[4],[]' 'f f s'
	costs '' '' add '[[3],[3]],[3],[]' 'TensorList f s'
	costs 0 60 mm '[0,3],[3,5]' 'f f'
}

nested() {
	header
	op 0 10 linear '[2,3],[5,3],[]' 'f f -'
	op 1 1 t '[5,3]' f
	thread=2 op 2 1 gelu '[4]' f
	op 3 5 mm '[2,3],[3,5]' 'f f'
	op 4 1 fill_ '[9],[]' 'f s'
	op 20 10 linear '[2,3],[5,3],[]' 'f f -'
	op 21 1 t '[5,3]' f
	thread=2 op 22 1 mm '[1,1],[1,1]' 'f f'
	op 40 9 layer_norm '[4]' f
	op 41 5 native_layer_norm '[4]' f
	op 49 1 t '[5,3]' f
}

@test "nested operators count once, on their own thread, and records keep their order" {
	nested | trace-flops | trace-cut ts,flops | is_tsv 'ts|flops' '0|' '1|' '2|4' '3|60' '4|' '20|60' '21|' \
		'22|2' '40|20' '41|' '49|'
	nested | trace-flops | cut -f 1-5,8 | diff - <(nested)
}

@test "--owner names the call that an operator's work counts toward, and may be run twice" {
	nested | trace-flops --owner >once
	trace-cut ts 'op=args.owner.op' 'flops=args.owner.flops' once | is_tsv 'ts|op|flops' '0|aten::linear|' \
		'1|aten::linear|' '2|aten::gelu|4' '3|aten::mm|60' '4|aten::mm|60' '20|aten::linear|60' \
		'21|aten::linear|60' '22|aten::mm|2' '40|aten::layer_norm|20' '41|aten::layer_norm|20' '49|aten::t|'
	trace-flops --owner once | diff once -
}

@test "a linear layer that outlasts what can be held gets no figure, and nothing is lost" {
	{ header && op 0 '' linear '[2,3],[5,3],[]' 'f f -' && seq -f $'%.0f\t1\t2\tapi\tcudaLaunchKernel\t{}' 50000; } >long
	trace-flops long >counted
	cut -f 1-5,8 counted | cmp - long
	trace-where 'has(flops)' counted | trace-cut ts | is_tsv ts
}

@test "Ascend's kernels take M and N from the output, and have bytes without a formula" {
	kernel_costs 60 124 MatMulV3 '3,2;3,5' 'FLOAT;FLOAT' '2,5' FLOAT '' ''
	kernel_costs 490 444 BatchMatMulV2 '7,2,3;7,3,5;5' 'DT_BF16;DT_BF16;DT_BF16' '7,2,5' DT_BF16 '' ''
	kernel_costs 49152 5632 MatMul '2,1,16,16;3,2,16,16' 'FLOAT16;FLOAT16' '3,1,16,16' FLOAT16 'FRACTAL_NZ;FRACTAL_NZ' FRACTAL_NZ
	kernel_costs 9216 5376 Conv2D '1,1,4,4,8;9,1,16,8' 'FLOAT;FLOAT' '1,2,2,2,8' FLOAT 'NC1HWC0;FRACTAL_Z' NC1HWC0
	# [B,Q,H,D] with 6 queries and 10 keys, told by the statistics [B,H,Q,8].
	kernel_costs 1920 896 FlashAttentionScore '1,6,2,4;1,10,2,4;1,10,2,4' 'FLOAT16;FLOAT16;FLOAT16' '1,2,6,8;1,6,2,4' 'FLOAT;FLOAT16' '' ''
	kernel_costs '' 72 Cast '12;' 'FLOAT;INT32' 12 FLOAT16 '' ''
	kernel_costs '' '' Cast 12 QINT3 12 FLOAT16 '' ''
}

@test "a trace without shapes gets a warning that says what to record" {
	run -0 --separate-stderr trace-flops < <(header && tsv '0|1|1|op|aten::mm|{}')
	[[ ${stderr:?} == *record_shapes=True* ]]
	is_trouble "no column 'args'" trace-flops < <(tsv 'ts|class|name')
}

@test "convolutions and broadcasts agree with counting their elements one by one" {
	property flops
}
