#!/usr/bin/env bats
load ../lib/helpers

@test "vllm-decode with its capture gives the expected operators, and vllm-mixed gets none" {
	need_data
	trace-dump "$DATA/analyses/vllm-decode.json.gz" | trace-link --capture "$DATA/analyses/vllm-decode-capture.json.gz" |
		trace-where 'api == "hipGraphLaunch"' | trace-stat -g op | trace-cut op,count,total | cmp - "$DATA/analyses/expected/graph-ops.tsv"
	trace-dump "$DATA/analyses/vllm-mixed.json.gz" | trace-link --capture "$DATA/analyses/vllm-decode-capture.json.gz" 2>said |
		trace-where 'api == "hipGraphLaunch" && has(op)' | trace-cut op | is_tsv op
	grep -q '25 of 25 replays fit no captured graph' said
}

@test "from an H100 to an MI300, all linked work matches with equal calls, and the changes add up" {
	need_data
	pair=("$DATA"/analyses/{h100,mi300}-qwen.json.gz)
	for side in 0 1; do
		total[side]=$(trace-dump "${pair[side]}" | trace-where 'work()' | trace-stat -g '' | trace-cut total | tail -n 1)
	done
	for key in op shape module; do
		trace-compare --records --by $key "${pair[@]}" >rows
		trace-where 'status != "both" || count_delta != 0' rows | cut -f 1 | tail -n +2 | is_tsv '(outside the steps)'
		trace-stat -g '' --value total_delta rows | trace-cut total_delta_total | is_tsv total_delta_total $((total[1] - total[0]))
	done
}

@test "more loader workers gain idle time, and a second recording of one run is put down to chance" {
	need_data
	trace-compare "$DATA"/analyses/loader{0,4}-a.json.gz | sed -n 1,2p | is_tsv \
		'A step went from 175.52 ms to 132.85 ms: 42.67 ms less (-24.3%).' 'The largest part of that is idle time, which fell by 44.27 ms.'
	trace-compare "$DATA"/analyses/loader4-{a,b}.json.gz | grep 'may be chance'
}

@test "trace-report and trace-roofline take the capture, and each replay counts as a call" {
	need_data
	capture=$DATA/analyses/vllm-decode-capture.json.gz
	trace-report --capture "$capture" "$DATA/analyses/vllm-decode.json.gz" | grep -E '^vllm::moe_forward +72 +7.17 ms'
	trace-dump --model "$DATA/analyses/vllm-decode.json.gz" >once
	trace-cut -a 'ts=ts + 10s' 'source="again"' once | trace-sort once - >twice
	trace-roofline --records --capture "$capture" twice | trace-where 'op == "aten::addmm"' |
		trace-stat -g '' --value count,total | trace-cut count_total,total_total | is_tsv 'count_total|total_total' '144|1907764'
}

@test "a server's steps are compared by phase" {
	need_data
	trace-compare --records --by phase "$DATA"/analyses/sglang-{prefill,decode}.json.gz | trace-where 'phase ~ "^[a-z]"' |
		trace-cut phase,status | is_tsv 'phase|status' 'prefill|gone' 'decode|new'
}
