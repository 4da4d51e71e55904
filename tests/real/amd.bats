#!/usr/bin/env bats
load ../lib/helpers

check() {
	need_data
	python3 "$TESTS/real/amd.py" "$1"
}

@test "each AMD trace gives its expected figures and top kernels, and nothing private" {
	check figures
}

@test "rocprofv3's JSON gives its expected figures and top kernels, and nothing private" {
	check json
}

@test "rocpd-time-window gives the right status, report and rows for each recorded window" {
	check windows
}

@test "da-16b gives each recorded run's output, or the corrected one" {
	check runs
}

@test "spm-sum gives the sum of each word of each geometry" {
	check sums
}

@test "the files of a real rocprofv3 run are one source, whose kernels find their calls" {
	need_data
	for expected in decode:27 prefill:1124; do
		prefix=$DATA/rocpd/v3csv/${expected%:*}
		trace-dump "$prefix"_{kernel,hip_api}_trace.csv | trace-link | trace-where 'has(device) && has(api)' |
			trace-stat -g source | trace-cut source,count | is_tsv 'source|count' "$prefix|${expected#*:}"
	done
}

@test "rocprof's CSV and database give the same records, and their folder gives them once" {
	need_data
	trace-dump "$DATA/rocpd/v1/results.csv" | trace-cut -x source >csv
	trace-dump "$DATA/rocpd/v1" 2>notes | trace-cut -x source | cmp - csv
	grep -q 'results.csv: the same run as .*results.db; skipped' notes
}

@test "rocpd's version 4 gives the records of version 3" {
	need_data
	trace-dump "$DATA/rocpd/constructed-v4.db" | trace-cut -x source >v4
	trace-dump "$DATA/rocpd/constructed-epoch.db" | trace-cut -x source | diff - v4
}
