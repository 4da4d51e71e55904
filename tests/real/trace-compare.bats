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
