#!/usr/bin/env bats
# Small files with the faults that users have reported against other tools.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../lib/helpers

dump_case() {
	trace-dump "$DATA/cases/$1" 2>/dev/null | trace-cut "${@:2}"
}

@test "each awkward trace gives its expected status, number of records and sum of dur" {
	need_data
	checked=0
	while IFS='|' read -r file wanted records sum_dur _; do
		echo "$file"
		run "-$wanted" --separate-stderr trace-dump "$DATA/cases/$file"
		if [ "$wanted" -eq 0 ]; then
			[ "$(awk -F '\t' 'NR > 1 { sum += $3 } END { print NR - 1, sum }' <<<"$output")" = "$records $sum_dur" ]
			iconv -f UTF-8 -t UTF-8 <<<"$output" | cut -f 17 | tail -n +2 | python3 -c '
import json, sys
for line in filter(str.strip, sys.stdin):
    json.loads(line, parse_constant=sys.exit)'
		else
			[[ $stderr == "trace-dump: $DATA/cases/$file:"* ]]
			[ "${lines[-1]}" = '\!trace-dump: failed' ]
		fi
		checked=$((checked + 1))
	done < <(tail -n +2 "$DATA/cases/expected.tsv" | tr '\t' '|')
	[ "$checked" -eq "$(find "$DATA/cases/" -type f ! -name README.md ! -name expected.tsv | wc -l)" ]
}

@test "names keep their backslashes, commas and quotes" {
	need_data
	dump_case backslash-path.json name |
		is_tsv name 'model\\layers\\mlp.py(40): forward' 'model\\utils\\cast.py(9): to_half' aten::addmm
	dump_case quote-in-name.json name |
		is_tsv name 'train.py(8): main' 'load "small" shard(3): read' aten::relu
	dump_case commas_kernel_trace.csv ts,dur,name | sed -n 2p |
		is_tsv '9100000000001000|3501|void blend<float, 4, true>(float*, float const*, int)'
}

@test "a cut-off trace gives both its events, and an empty one is called empty" {
	need_data
	run -2 dump_case cut-off.json name
	[ "$output" = "$(tsv name aten::conv2d aten::relu '\!trace-dump: failed')" ]
	is_trouble 'cut off' trace-dump "$DATA/cases/cut-off.json"
	is_trouble 'empty input' trace-dump "$DATA/cases/nothing-inside.json.gz"
}

@test "times are exact, a lost one comes first, and a slice that never ended has no dur" {
	need_data
	dump_case string-epoch-times.json ts,dur |
		is_tsv 'ts|dur' '1760000000123456789|20111' '1760000000123476901|87' '1760000000123480013|1101'
	dump_case zero-time-kernels.json ts,dur | sed -n 2p | is_tsv '0|0'
	dump_case never-ended.pftrace depth,dur | sed -n 2p | is_tsv '0|'
}

@test "pids and tids that are words make timelines of their own" {
	need_data
	dump_case string-pid.json pid,tid | is_tsv 'pid|tid' 'host side|1' 'host side|worker 2' 'storage|1'
}
