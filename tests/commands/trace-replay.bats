#!/usr/bin/env bats
load ../lib/helpers

linked() {
	tsv 'kind|ts|dur|pid|tid|device|track|class|name|link' "$@" | trace-link
}

@test "the replay is the simulator's run with the same change, to the nanosecond" {
	property graph replay
}

@test "without a change every record comes back as it was, also through temporary files" {
	trace-dump "$SAMPLE" | trace-link >in
	trace-replay -S 16K dur in | cmp - in
}

@test "what lies inside a host slice is scaled with it, unless it has a new length of its own" {
	linked 'slice|0|100|1|1||t|range|load|' 'slice|10|40|1|1||t||frame|' 'slice|20|20|1|1||t|op|decode|' \
		'instant|60|0|1|1||t||mark|' 'slice|110|5|1|1||t|op|next|' >in
	trace-replay 'name == "load" ? dur / 2 : dur' in 2>/dev/null | trace-cut ts,dur |
		is_tsv 'ts|dur' '0|50' '5|20' '10|10' '30|0' '60|5'
	trace-replay 'name == "load" ? dur / 2 : name == "frame" ? 0 : dur' in 2>/dev/null | trace-cut ts,dur |
		is_tsv 'ts|dur' '0|30' '5|0' '5|0' '10|0' '40|5'
	trace-replay -q --between 0.5 dur in | trace-cut ts | is_tsv ts 0 10 20 60 105
}

@test "a range on the device, and a slice that never ended, move with the work around them" {
	linked 'slice|0|100|1||0|s|compute|a|' 'slice|100|50|1||0|ranges|range|phase|' 'slice|100|50|1||0|s|compute|b|' \
		'slice|150||1||0|s|compute|hung|' | trace-replay 'class == "compute" ? dur / 2 : dur' 2>/dev/null |
		trace-cut name,ts,dur | is_tsv 'name|ts|dur' 'a|0|50' 'phase|50|25' 'b|50|25' 'hung|75|'
}

@test "a new length that is negative, absent or no number is refused, with what to write" {
	linked 'slice|0|9|1|1||t|op|mm|' >in
	is_trouble "in:2: the expression gives this slice the length '-1'" trace-replay 'dur - 10' in
	is_trouble "no length; end it with ': dur'" trace-replay device in
	is_trouble "the length 'mm'" trace-replay name in
	is_trouble "the length 'inf'" trace-replay inf in
	is_trouble 'needs an expression' trace-replay
}

@test "--summary measures from the first step, or else the first launch, to the last step or work" {
	linked 'slice|0|50|1|1||t|op|set up|' 'slice|50|10|1|1||t|api|call|launch>1' 'slice|70|80|1||0|s|compute|k|launch<1' >in
	trace-replay --summary 'work() || class == "op" ? dur / 2 : dur' in | is_tsv 'source|dur_base|dur|gain_pct' '|100|60|40.00'
	trace-cut -a 'class=class == "op" ? "step" : class' in | trace-replay --summary 'work() ? 0 : dur' |
		is_tsv 'source|dur_base|dur|gain_pct' '|150|70|53.33'
}
