#!/usr/bin/env bats
load ../lib/helpers

records() {
	tsv 'kind|ts|dur|device|name' 'slice|1000|100||warm' 'instant|1200|0||go' 'slice|1200|300||step' \
		'slice|1250|50|0|go' 'slice|1450|100|0|k' 'slice|1600|300||step' 'slice|1900|100|0|last'
}

# keeps 'OPTIONS' NAME...
keeps() {
	# shellcheck disable=SC2086
	records | trace-window $1 | cut -f 5 | is_tsv name "${@:2}"
}

@test "bounds are times, percentages or offsets, mixed freely, with edges included" {
	keeps '-s 1200 -e 1.5us' go step go
	keeps '-s 20% -e 55%' go step go k
	keeps '-s +600 -e 100%' step last
	keeps '-e 1100' warm
}

@test "a marker is on the host, and must be unique unless --nth picks" {
	keeps '--start-marker go -e 1549' go step go
	keeps '--during step --nth 2' step
	keeps '--during k' k
	records >in
	is_trouble "in: 'step' occurs 2 times; pick one with --nth" trace-window --start-marker step in
	is_trouble "'step' occurs 2 times" trace-window --during step --nth 3 in
	is_trouble "no marker is named 'k'" trace-window --end-marker k in
}

@test "--overlap keeps what touches, --clip trims it, and -z moves every moment" {
	keeps '--overlap -s 1100 -e 1200' warm go step
	tsv 'ts|dur|launch_ts' '0||' '5|20|2' | trace-window --clip -z -s 10 -e 20 2>/dev/null |
		is_tsv 'ts|dur|launch_ts' '0|10|' '0|10|-8'
}

@test "--launched places device records by their launch, where they have one" {
	tsv 'ts|dur|device|launch_ts|name' '0|10|||step' '5|1|0|-3|earlier' '6|1|0||unlinked' '50|9|0|4|own' |
		trace-window --during step --launched | cut -f 5 | is_tsv name step unlinked own
}

@test "each source has its own window, unless --joint" {
	tsv 'ts|dur|source' '0|1|a' '9|1|a' '100|1|b' '109|1|b' >in
	trace-window -s 50% in | cut -f 1 | is_tsv ts 9 109
	trace-window -s 50% --joint in | cut -f 1 | is_tsv ts 100 109
}

@test "--report gives the bounds and the reduction" {
	records | trace-window -s 10% -e 60% --report 2>&1 >/dev/null | diff - <(printf 'trace-window: -: %s\n' \
		'trace: 1000 to 2000 (1000 ns)' 'window: 1100 to 1600 (500 ns)' 'kept: 1200 to 1550 (350 ns)' \
		'4 of 7 records kept; the duration is reduced by 65.00%')
}

@test "a time outside the trace warns and suggests +, and an empty window is trouble" {
	records >in
	trace-window -s 5 in 2>said >/dev/null
	grep -q 'the start, 5, is outside the trace (1000 to 2000).*put + before it' said
	is_trouble "end, 1500, is not after its start, 1500" trace-window -s 50% -e 1500 in
	is_trouble "a percentage from 0 to 100" trace-window -s 101% in
	is_trouble "either a time or a marker" trace-window -s 1 --start-marker go in
	is_trouble ":2: ts + dur does not fit" trace-window <(tsv 'ts|dur' '9223372036854775807|1')
	is_trouble ":2: ts is '9223372036854775808'" trace-window <(tsv ts 9223372036854775808)
}

@test "windows agree with a naive model, also when they overflow to disk" {
	property window
}

@test "a start that lies further in than the trace is long gets a warning" {
	tsv 'ts|dur' '100|10' >in
	trace-window -s +11 in 2>said | is_tsv 'ts|dur'
	is_tsv "trace-window: in: warning: the start, +11 ns, is after the trace's end" <said
	[ -z "$(trace-window -s +10 -e +1s in 2>&1 >/dev/null)" ]
}
