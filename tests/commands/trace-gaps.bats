#!/usr/bin/env bats
load ../lib/helpers

@test "trace-gaps gives the wait since the latest end, and its cause" {
	work_records | trace-gaps --short 9 | cut -f 8- | is_tsv 'wait|cause' '0|' '0|' '|' '8|kernel' '15|host' '25|other' '|'
	work_records | trace-cut -x launch_ts | trace-gaps -g device --overrun | cut -f 7- |
		is_tsv 'wait|overrun' '0|0' '0|5' '|' '0|2' '15|0' '0|5' '|'
}

# A kernel, and then gaps of 90 before work whose call returned early, in the gap, late, and never.
launched_work() {
	tsv 'ts|dur|device|class|launch_ts|delay|api|op' '0|10|0|compute|-9|4|call|mm' '100|10|0|compute|5|94|call|mm' \
		'200|10|0|compute|150|20|call|mm' '300|10|0|memory|205|-7|call|mm' '400|10|0|compute|390||call|mm' \
		'500|10|0|compute||||' '600|10|0|compute|505|50|mm|mm'
}

@test "--split gives the part of a wait before the launch call returned" {
	launched_work | trace-gaps --split | trace-cut wait,cause,host_wait |
		is_tsv 'wait|cause|host_wait' '0||0' '90|kernel|0' '90|host|70' '90|kernel|90' '90|host|90' '90|kernel|' '90|kernel|40'
	is_trouble "'delay'" trace-gaps --split < <(launched_work | trace-cut -x delay)
}

@test "--parts divides each gap at the start and the return of its launch call" {
	launched_work | trace-gaps --parts --short 50 | trace-cut ts,wait,cause | sed 1d | is_tsv \
		'100|90|launched, long' '200|40|before launch' '200|30|in launch call' '200|20|launched, short' \
		'300|90|in launch call' '400|80|before launch' '400|10|in launch call' '500|90|no launch' \
		'600|40|in launch call' '600|50|after operator'
	is_trouble 'cannot go with' trace-gaps --parts --split </dev/null
}

@test "the parts add up to the idle time, and the longest gaps are the largest waits" {
	trace-dump "$SAMPLE" | trace-link >linked
	trace-gaps -g device --parts linked | trace-stat -g '' --value wait | trace-cut idle=wait_total |
		diff - <(trace-overlap linked | trace-cut idle)
	trace-gaps -g device --split --longest 5 linked | trace-cut -x host_name,host_parent,host_stack |
		diff - <(trace-gaps -g device --split linked | trace-where 'wait > 0' | trace-sort -k wait:r -n 5)
}

@test "--longest names the slices that cover over half of a gap, on the thread that launches" {
	tsv 'ts|dur|pid|tid|device|class|name|link' \
		'0|900|1|1||step|step 1|' '0|10|1||0|compute|a|' '1|899|1|1|||app.py(1): main|' '2|1|1|2||api|poll|' \
		'5|100|1|1|||torch/io.py(2): get|' '12|51|1|1|||read;file|' '20|80|1|2|||other thread|' \
		'108|1|1|1||api|call|launch>1' '110|10|1||0|compute|b|launch<1' \
		'120|100|1|1|||just half|' '121|190|1|3|||logger|' '122|190|2|1||op|other process|' '320|10|1||0|compute|c|' \
		'340|10|1||0|compute|d|' | trace-gaps --longest 2 | trace-cut name,wait,host_name,host_parent,host_stack | sed 1d |
		is_tsv 'c|200|app.py(1): main||step 1;app.py(1): main' \
			'b|100|read;file|app.py(1): main|step 1;app.py(1): main;torch/io.py(2): get;read:file'
	is_trouble '1 or more' trace-gaps --longest 0 </dev/null
}

@test "--longest falls back on another thread's Python, unless that only sleeps" {
	tsv 'ts|dur|tid|device|class|name' '0|900|2|||threading.py:3 wait' '0|10||0|compute|a' '11|90|1|||api.py:7 compile' \
		'110|10||0|compute|b' '121|50|3|||poll' '180|10||0|compute|c' |
		trace-gaps --longest 2 | trace-cut name,host_name | sed 1d | is_tsv 'b|api.py:7 compile' 'c|'
}
