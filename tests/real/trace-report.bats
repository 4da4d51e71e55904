#!/usr/bin/env bats
# What trace-report and trace-lint conclude from real traces, and from small ones that once misled.
load ../lib/helpers

setup() {
	need_data
	cd "$DATA" || return
}

@test "slow launches, graph replays, lost kernels and runaway lengths give the expected answers" {
	cd misreads
	for case in slow-launch graph-operator-share lost-kernels runaway-duration; do
		IFS=$'\t' read -r _ command expected _ < <(grep "^$case"$'\t' expected.tsv)
		[ "$(sh -c "$command")" = "$expected" ]
	done
}

@test "a graph replay has its own row, and a launched kernel's wait is not the host's" {
	trace-report analyses/vllm-decode.json.gz | grep -E '^aten::mm .* 2\.58% '
	trace-report analyses/sglang-decode.json.gz | grep -E '^launched, long +1 +463.25 ms'
}

@test "the longest gaps of a starved device are in the loader" {
	trace-report analyses/loader0-a.json.gz | grep '^In 5 of the longest gaps, 285.21 ms in all, .* in enumerate(DataLoader)'
}

@test "the two lambdas of one function are two kernels" {
	trace-report nsight/a100-cloverleaf.sqlite.gz | grep -o 'PdV_kernel.lambda (instance .)' | cut -d ' ' -f 3 | is_tsv '2)' '2)' '1)'
}

@test "no step is unusual because the host runs ahead" {
	for name in v100-epoch-ns v100-cuda-graph; do
		trace-report kineto/$name.json.gz >"$BATS_TEST_TMPDIR/report"
		grep '^Steps' "$BATS_TEST_TMPDIR/report"
		run -1 grep -E ' (slow|fast)$' "$BATS_TEST_TMPDIR/report"
	done
}

@test "captures, cut recordings and Ascend's inner calls lose no work, and a trimmed table does" {
	trace-lint analyses/vllm-decode-capture.json.gz nsight/{h100,rtx3060}* ascend/l2r0.db >"$BATS_TEST_TMPDIR/found"
	run -1 grep lost-work "$BATS_TEST_TMPDIR/found"
	run -1 trace-lint rocpd/v3csv/decode_{hip_api,kernel}_trace.csv
	[[ $output == *'178 of 181 launches'* ]]
}

@test "the report's advice is the best three of trace-advise, with the same gains" {
	for file in analyses/{loader0-a,h100-qwen}.json.gz nsight/rtx3090-unified-memory.sqlite.gz ascend/l1r0.db; do
		trace-advise --records "$file" | trace-where 'status == "fires" && rule != "short-kernels"' |
			trace-cut rule 'gain=int(gain_pct + 0.5)' | sed -n 2,4p >"$BATS_TEST_TMPDIR/advised"
		[ -s "$BATS_TEST_TMPDIR/advised" ]
		trace-report "$file" | sed -n 's/^Advice (\(.*\), gain \([0-9]*\)%).*/\1\t\2/p' | diff - "$BATS_TEST_TMPDIR/advised"
	done
}
