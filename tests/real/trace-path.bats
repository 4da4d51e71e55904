#!/usr/bin/env bats
load ../lib/helpers

@test "the path agrees with the reference figures, and with HTA where that is comparable" {
	need_data
	python3 "$TESTS/real/path_expected.py" "$DATA/analyses" path
}

@test "the replay predicts the other run of each real pair" {
	need_data
	python3 "$TESTS/real/path_expected.py" "$DATA/analyses" what-if
}

@test "on every trace with work the path tiles the span, and a replay without a change moves nothing" {
	need_data
	count=0
	while read -r trace; do
		trace-dump "$trace" 2>/dev/null | trace-link >linked || continue
		trace-check -q '!work() || !has(dur)' linked >/dev/null && continue
		echo "$trace"
		trace-replay dur linked 2>/dev/null | cmp - linked
		trace-where 'kind == "slice" && has(dur) && (work() || !has(device) && (has(class) || link ~ "queue"))' linked |
			trace-cut source,ts 'end=ts + dur' | trace-stat -g source --value ts,end |
			trace-cut source 'span=end_max - ts_min' | trace-where 'span > 0' | trace-sort -k source >wanted
		trace-path -q linked | trace-stat -g source | trace-cut source span=total | trace-sort -k source | diff wanted -
		count=$((count + 1))
	done < <(real_traces)
	[ "$count" -gt 50 ]
}
