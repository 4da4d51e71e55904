#!/usr/bin/env bats
load ../lib/helpers

peak_of() {
	trace-memory --records "$@" | trace-stat -g '' --value bytes | trace-cut bytes_total | tail -n 1
}

@test "Qwen on an H100 has the peak and the owners that were worked out in Python" {
	need_data
	[ "$(peak_of "$DATA/analyses/h100-qwen.json.gz")" = 2088508416 ]
	trace-memory --records "$DATA/analyses/h100-qwen.json.gz" | trace-sort -k bytes:r -n 3 | trace-cut op,bytes |
		is_tsv 'op|bytes' '(before the trace)|984742400' 'aten::linear|489988096' 'aten::add|476250112'
	[ "$(peak_of --by module "$DATA/analyses/h100-qwen.json.gz")" = 2088508416 ]
}

# After a release the file's own sum still counts the block, which in l0r0 is 64 KiB at the peak.
@test "on Ascend the peak is the highest total that the profiler recorded, and no table is left unread" {
	need_data
	for run in l0r0:65536 l1r1:0; do
		recorded=$(trace-dump "$DATA/ascend/${run%:*}.db" 2>said | trace-where 'name == "PTA+GE/Allocated"' |
			trace-sort -k value:r -n 1 | trace-cut value | tail -n 1)
		[ ! -s said ]
		[ "$(peak_of "$DATA/ascend/${run%:*}.db")" -eq $((recorded - ${run#*:})) ]
	done
	trace-memory --records "$DATA/ascend/msprof_0.db" 2>&1 |
		is_tsv 'op|count|bytes' 'hcom_reduceScatter|1|604045312' '(before the trace)||65536'
}

@test "a rocpd database gives the sum of its device's allocations" {
	need_data
	[ "$(peak_of "$DATA/rocpd/constructed-full.db")" -eq $(((1 + 2 + 4 + 8) << 20)) ]
}
