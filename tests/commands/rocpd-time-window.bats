#!/usr/bin/env bats
load ../lib/helpers
load ../lib/awks

CALLS='"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"'

@test "rocpd-time-window is exact at Unix times, and tells a marker from a call" {
	printf '%s\n' "$CALLS" HIP_RUNTIME_API,go,1,1,1,1766660000000000001,1766660000000000101 \
		MARKER_CORE_API,go,1,1,2,1766660000000000026,1766660000000000051 >calls.csv
	rocpd-time-window -i calls.csv --start-marker go --end=50% | is_tsv \
		'#  Initial time bounds: 1766660000000000001 : 1766660000000000101 nsec (delta=100 nsec)' \
		'# Windowed time bounds: 1766660000000000026 : 1766660000000000051 nsec (delta=25 nsec)' \
		'# Time windowing reduced the duration by  75.00%'
	run -0 rocpd-time-window -i calls.csv --end 1766660000000000050.9
	[[ $output == *'keeps nothing'*'by 100.00%' ]]
	rocpd-time-window -i - --start 90% --inclusive no <calls.csv | tail -n 1 | grep 'by   0.00%'
	is_trouble "no marker is named 'stop'" rocpd-time-window -i calls.csv --end-marker stop
	is_trouble 'either --end or --end-marker' rocpd-time-window -i calls.csv --end 5% --end-marker go
	is_trouble 'No such file' rocpd-time-window -i absent.db --start 5%
	is_trouble 'no timing data' rocpd-time-window -i - --start 5% <<<"$CALLS"
}

@test "messages name the input, and --nth picks among markers of one name" {
	tsv 'kind|ts|dur|class|name' 'slice|0|10|range|go' 'slice|60|20|range|go' 'slice|90||op|hung' |
		trace-cut -a 'device=""' >'a"\b'
	is_trouble "'go' occurs 2 times; pick one with --nth" rocpd-time-window -i 'a"\b' --start-marker go
	grep -q ': a"\\*b: ' trouble.err
	rocpd-time-window -i 'a"\b' --start-marker go --nth 2 | is_tsv \
		'#  Initial time bounds: 0 : 90 nsec (delta=90 nsec)' '# Windowed time bounds: 60 : 80 nsec (delta=20 nsec)' \
		'# Time windowing reduced the duration by  77.78%'
}

under_this_awk() {
	tsv 'ts|dur' '1766660000000000001|3000000001' '1766660008000000003|2' | trace-cut -a 'kind="slice"' 'device=""' 'class=""' 'name=""' >in
	rocpd-time-window -i in --end 50% | is_tsv \
		'#  Initial time bounds: 1766660000000000001 : 1766660008000000005 nsec (delta=8000000004 nsec)' \
		'# Windowed time bounds: 1766660000000000001 : 1766660003000000002 nsec (delta=3000000001 nsec)' \
		'# Time windowing reduced the duration by  62.50%'
}

@test "spans past 32 bits come out right under each awk" {
	with_each_awk under_this_awk
}
