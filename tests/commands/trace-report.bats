#!/usr/bin/env bats
# trace-report, trace-lint and trace-stages.
load ../lib/helpers

# trace EVENT...: each is "CATEGORY NAME TS DUR [MORE JSON]", in microseconds.
trace() {
	printf '['
	for event; do
		read -r category name ts dur more <<<"$event"
		printf '{"ph":"X","cat":"%s","name":"%s","pid":0,"tid":1,"ts":%s,"dur":%s%s},' "$category" "$name" "$ts" "$dur" "${more:+,$more}"
	done
}

@test "the report opens with the largest cost and the slow step, and has every section" {
	trace-report "$SAMPLE" >report
	head -n 1 report | grep -q '^The largest cost is compute: 45.52 ms of 59.38 ms on 1 device'
	grep -q '^Step 4 is unusually slow' report
	[ "$(grep -c ' slow$' report)" -eq 1 ]
	for title in 'Where device' 'Top kernels' 'Device time by' 'Idle time' 'What the device' Launch Copies Steps 'Top host op' 'Top API'; do
		grep -q "^$title" report
	done
}

@test "the report fits 80 columns, reads standard input and records, and is quiet on a closed pipe" {
	COLUMNS=80 trace-report "$SAMPLE" >report 2>said
	[ "$(sed '1,/^$/d; s/…/./g' report | awk 'length > 80' | wc -l)" -eq 0 ]
	trace-dump "$SAMPLE" | COLUMNS=80 trace-report | diff - report
	{ trace-report <"$SAMPLE" 2>>said || true; } | head -n 1 >/dev/null
	[ ! -s said ]
}

@test "each pipeline that the report prints gives the table below it" {
	cp "$SAMPLE" "./-it's here.gz"
	trace-report --pipelines -n 3 -- "-it's here.gz" >report
	awk '/^\$ / { n++; sub(/^\$ /, ""); going = shown = 1 } going { print >("pipeline" n); going = /\|$/; next }
		/^$/ { shown = 0 } shown { print >("table" n) }' report
	[ -e pipeline11 ]
	for n in {1..11}; do
		grep -q 'host steps' "pipeline$n" || sh "pipeline$n" | diff - "table$n"
	done
	sh "$(grep -l 'host steps' pipeline*)" | grep -q '^./-it.* 4 .* 14.60 ms'
}

@test "a trace with no device, no links or no events gives what it can, and says what is missing" {
	trace 'app load 1 10' 'app parse 2 3' | trace-report >report
	grep -q 'no device work' report
	grep -q 'most in load: 7.00 us' report
	trace 'kernel k 1 10' 'kernel k 21 1' | trace-report >report
	grep -q 'No device work is linked' report
	grep -q 'marks no steps' report
	run -1 grep -E '^(Launch|Copies|Steps)' report
	echo '[]' | trace-report | is_tsv 'The trace holds no events.'
}

@test "--step names the steps of the report" {
	trace 'user_annotation iter_1 0 10' 'user_annotation iter_2 10 10' 'user_annotation iter_3 20 30' 'kernel k 1 1' |
		trace-report --step '^iter' >report
	grep -q '^Step 3 is unusually slow: 30.00 us' report
}

@test "an instant is no step, whatever its name" {
	{ trace 'user_annotation iter_1 0 10' && printf '{"ph":"i","name":"iter done","pid":0,"tid":1,"ts":5}'; } |
		trace-report --step '^iter' | sed -n '/^Steps/,/^$/p' | awk 'NR > 2 && NF { print $1, $2 }' | is_tsv '1 10.00'
}

@test "a cut-off trace gives no report" {
	{ trace 'kernel k 1 1' && printf '{"ph'; } >in
	is_trouble "the trace is cut off" trace-report in
	[ ! -s trouble.out ]
	trace-report --salvage in 2>/dev/null | sed -n 1p | grep -q '^warning: cut-off'
}

@test "trace-lint passes a sound trace, also one that starts at 0 or rests for long" {
	trace-lint "$SAMPLE" | is_tsv 'Nothing is wrong with the recording.'
	trace 'app a 0 1' 'app b 100 1' 'app c 9000000 1' 'app d 9000100 1' | trace-lint --records | cut -f 3 | is_tsv finding
}

@test "trace-lint fails on times of zero or far from the rest, and its remedy removes them" {
	trace 'kernel lost 0 0' 'kernel a 7000000 10' 'kernel b 7000020 10' 'kernel late 99000000000 1' >in
	run -1 trace-lint in
	{ trace-lint --records in || true; } | grep -v '^\\!' >found
	trace-where 'severity == "error"' found | trace-cut finding,count,example |
		is_tsv 'finding|count|example' 'zero-time|1|at 0: lost' 'far-time|1|at 99000000000000: late'
	trace-dump in | sh -c "$(sed -n 2p found | cut -f 7)" | cut -f 14 | is_tsv name a b
	trace-report in | sed -n 1p | grep -q '^warning: zero-time'
}

@test "trace-lint fails on slices without a sound end, and only warns of overruns and repairs" {
	{ trace 'app back 5 -1' && printf '{"ph":"B","ts":9,"name":"open"}'; } >bad
	run -1 sh -c 'trace-lint --records bad | trace-cut finding,count >found'
	is_tsv 'finding|count' 'never-ended|1' 'negative-length|1' <found
	trace 'cuda_runtime call 1 1 "args":{"correlation":1,"x":nan}' 'kernel a 3 10 "args":{"correlation":1}' 'kernel b 11 30' >mild
	trace-lint --records mild >found
	trace-cut severity,finding,count found |
		is_tsv 'severity|finding|count' 'warning|overrun|1' 'note|no-launch|1' 'note|no-operator|1' 'warning|repaired|1'
	grep -q 'count 2.00 us twice' found
	grep -q '75.0% of device time has no recorded launch' found
}

@test "trace-stages labels interleaved micro-batches, and gives transfers and the bubble to them" {
	# Forward passes at 0, 100, 200 and 300, each of two operators; the last two go backward first.
	awk 'BEGIN {
		print "ts\tdur\tpid\tdevice\tclass\tname\tlink\targs"; split("700 800 500 600", back, " ")
		for (i = 0; i < 8; i++) {
			printf "1700000000000000%03d\t10\t1\t\top\tf\tfwdbwd>%d\t\n", int(i / 2) * 100 + i % 2 * 40, i
			printf "1700000000000000%03d\t30\t1\t\top\tb\tfwdbwd<%d\t\n", back[int(i / 2) + 1] + 60 - i % 2 * 60, i
		}
		print "1700000000000000060\t5\t1\t0\tcomm\tk\t\t{\"collective\":\"send\"}"
		print "1700000000000000070\t5\t1\t0\tcomm\tk\t\t{\"collective\":\"recv\"}"
	}' | trace-cut -a 'source="a"' rank=0 >in
	trace-stages --records in | trace-window -z | trace-cut name,batch,ts,dur >stages
	trace-where 'name != "bubble"' stages | is_tsv 'name|batch|ts|dur' 'forward|0|0|50' 'send|0|60|5' 'recv|1|70|5' \
		'forward|1|100|50' 'forward|0|200|50' 'forward|1|300|50' 'backward|0|500|90' 'backward|1|600|90' 'backward|0|700|90' 'backward|1|800|90'
	trace-where 'name == "bubble"' stages | trace-stat | cut -f 2,3 | is_tsv 'count|total' '7|330'
}

@test "trace-stages says what a trace without backward passes lacks" {
	trace 'kernel k 1 1' | trace-stages --records 2>said | cut -f 8 | is_tsv name
	grep -q 'no fwdbwd links' said
}
