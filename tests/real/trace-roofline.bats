#!/usr/bin/env bats
load ../lib/helpers

@test "calls, FLOPs, bytes and times agree with TraceLens on real traces" {
	need_data
	python3 "$TESTS/real/roofline_expected.py" "$DATA"
}

@test "on an H100, attention is at 19% of its roofline and the largest product at 62%, and no time is lost" {
	need_data
	trace-roofline --records "$DATA/analyses/h100-qwen.json.gz" >rows
	trace-where 'has(bound)' rows | trace-sort -k total:r -n 2 | trace-cut op 'pct=int(roof_pct + 0.5)' |
		is_tsv 'op|pct' 'aten::mm|62' 'aten::_scaled_dot_product_flash_attention|19'
	trace-dump "$DATA/analyses/h100-qwen.json.gz" | trace-where 'work()' | trace-stat -g '' | trace-cut total >all
	trace-stat -g '' --value total rows | trace-cut total=total_total | diff all -
}

@test "each vendor's file names its device" {
	need_data
	while IFS='|' read -r file model; do
		trace-dump --model --no-args "$DATA/$file" 2>/dev/null | trace-where 'work()' |
			trace-stat -g model | trace-cut model | is_tsv model "$model"
	done <<-EOF
		analyses/h100-bert.json.gz|NVIDIA H100 80GB HBM3
		analyses/mi300-bert.json.gz|AMD Instinct MI300X VF
		nsight/rtx3060-graph.sqlite.gz|NVIDIA GeForce RTX 3060
		rocpd/flydsl-gemm.db|AMD Radeon Graphics (gfx1250)
		ascend/l1r0.db|Ascend910B
	EOF
}

@test "Ascend's product with a transposed input, and its attention, have the FLOPs of their shapes" {
	need_data
	trace-dump "$DATA/ascend/l1r0.db" | trace-flops | trace-where 'args.opType == "MatMulV3"' |
		trace-cut flops | is_tsv flops $((2 * 4096 * 9216 * 32))
	trace-dump --salvage "$DATA/ascend/op_summary_1.csv" | trace-flops |
		trace-where 'name == "FlashAttentionScore"' | trace-sort -n 1 | trace-cut flops | is_tsv flops 343597383680
}
