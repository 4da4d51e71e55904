#!/usr/bin/env bats
# trace-lint: the faults of a recording.
# shellcheck disable=SC2016 # for the shells that `run` starts
load ../lib/helpers
load ../lib/events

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

@test "a gap is far if it is 100 times the rest, and over an hour or with at most a tenth beyond it" {
	# far COUNT TS: how many are far, of COUNT records in the first millisecond and one at TS.
	far() {
		{ seq -f '%.0f' 1000000 1000 $((999000 + 1000 * $1)) && echo "$2"; } |
			sed -e '1s/^/[/' -e 's/\([0-9]*\)$/{"ph":"i","name":"a","ts":\1e-3},/' >in
		{ trace-lint --records in || :; } | awk -F '\t' '$3 == "far-time" { n = $4 } END { print n + 0 }'
	}
	[ "$(far 9 1001008001)" -eq 1 ]
	[ "$(far 9 1001008000)" -eq 0 ]
	[ "$(far 8 3600001007000)" -eq 0 ]
	[ "$(far 8 3600001007001)" -eq 1 ]
}

@test "each source has its own sound times, exact to the nanosecond since 1970" {
	trace 'app lost 0 1' 'app a 1700000000000000.001 1' 'app a 1700000000000000.003 1' >'b "2".json'
	trace 'app early 5 1' 'app a 9000000000 1' 'app a 9000000002 1' >a.json
	run -1 sh -c 'trace-lint --records b*.json a.json >found'
	trace-cut source,finding,remedy found | is_tsv 'source|finding|remedy' \
		"a.json|far-time|trace-where 'ts >= 9000000000000 && ts <= 9000000002000'" \
		"b \"2\".json|zero-time|trace-where 'ts >= 1700000000000000001 && ts <= 1700000000000000003'"
}

@test "a repair and a cut have the source of their records, whatever the file is called" {
	for name in 'run: 1.json' 'run:7: warning: x (2 times).json' bad_dur.json 'back\slash.json'; do
		{ trace 'app a 1 1 "args":{"x":nan}' 'app b 2 1 "args":{"x":nan}' && printf '{"ph'; } >"$name"
		source=$(trace-dump --salvage "$name" 2>/dev/null | trace-cut source | tail -n 1)
		run -1 sh -c 'trace-lint --salvage --records "$0" >found' "$name"
		trace-cut source,finding,count found | trace-sort -k finding |
			is_tsv 'source|finding|count' "$source|cut-off|1" "$source|repaired|2"
	done
}

@test "a repair in a rocpd table has the database as its source" {
	python3 "$TESTS/gen/rocm.py" rocpd run.db 1
	sqlite3 run.db "UPDATE rocpd_event_0000c0de_0000_7000_8000_000000004100 SET extdata = '{\"cut' WHERE id = 20"
	trace-lint --records run.db | trace-where 'severity == "warning"' | trace-cut source,count,example |
		is_tsv 'source|count|example' "run.db|1|an event's extdata is no JSON object; left out"
}

@test "U+202E and Latin-1 reach neither the table nor the advice" {
	name=a$REVERSE$'b\xe9.json'
	trace "app c${REVERSE}d 1 -1 \"args\":{\"x\":nan}" >"$name"
	run -1 trace-lint "$name"
	[[ $output != *"$REVERSE"* ]]
	iconv -f UTF-8 -t UTF-8 <<<"$output" >shown
	grep -F "a\\u202eb$REPLACED.json: negative-length: " shown
	grep -F "a\\u202eb$REPLACED.json: repaired: " shown
}

# found COLUMNS: of each finding in the trace on standard input.
found() {
	{ trace-lint --records || :; } | grep -v '^\\!' | trace-where 'severity != "note"' | trace-cut "$1" | sed 1d
}

@test "launches with no work are lost, and an error if they are over a twentieth" {
	# losing COUNT ID...: of so many launches, those that have no kernel.
	losing() {
		for id in $(seq "$1"); do
			call "$id" $((10 * id)) 2
			[[ " ${*:2} " == *" $id "* ]] || kernel "$id" $((10 * id + 3)) 2
		done | trace_of | found severity,finding,count,example
	}
	losing 20 3 4 | is_tsv 'error|lost-work|2|at 30000: cudaLaunchKernel'
	losing 20 1 | is_tsv 'warning|lost-work|1|at 10000: cudaLaunchKernel'
	[ -z "$(losing 20 18 19 20)" ]
}

@test "no work is lost by a call in a capture, inside another call, or in a trace with no device" {
	{
		call 1 10 5 && call 2 11 2 cuLaunchKernel && kernel 2 20 1
		call 3 30 5 && call 4 31 2 cuLaunchKernel && kernel 3 40 1
		echo 'cuda_runtime cudaStreamBeginCapture 50 1' && call 5 52 1 && echo 'cuda_runtime cudaStreamEndCapture 54 1'
		call 6 56 1 cudaLaunchHostFunc && launch 7 70 1
	} | trace_of | found finding >out
	{ call 1 10 5 && call 2 20 5; } | trace_of | found finding >>out
	[ ! -s out ]
}

@test "work that outlasts by far the next on its stream is a runaway, and its remedy drops it" {
	trace 'kernel a 1 10' 'kernel wild 20 1600000' 'kernel b 40 10' 'kernel c 60 10' >in
	run -1 trace-lint in
	found severity,finding,count,example <in | grep error | is_tsv 'error|runaway|1|at 20000: wild'
	trace-dump in | sh -c "$(found remedy <in | tail -n 1)" | trace-cut name | is_tsv name a b c
	trace 'kernel long 20 1600000' 'kernel b 1400000 10' | found finding | is_tsv overrun
	{ call 1 1 1 cudaGraphLaunch && kernel 1 20 1600000 && kernel 1 40 10; } | trace_of | found finding | is_tsv overrun
}

@test "a recording whose work all has a length of 0 is broken" {
	trace 'kernel a 1 0' 'gpu_memcpy Memcpy 5 0' 'app host 1 9' >in
	run -1 trace-lint in
	found severity,finding,count <in | is_tsv 'error|no-lengths|2'
	trace 'kernel a 1 0' 'kernel b 5 1' | trace-lint >/dev/null
}

@test "no remedy drops most of the work" {
	remedy() { trace_of | trace-lint --records | trace-cut finding,remedy | sed 1d; }
	{ call 1 1 1 && kernel 1 5 10; } | remedy | is_tsv 'no-operator|group the work by name, range or api, not by op'
	echo 'kernel k 1 1' | remedy | is_tsv "no-launch|record the runtime's calls too, from before the work is launched"
	{ launch 1 10 10 && launch 2 30 10 && echo 'kernel k 50 1'; } | remedy | is_tsv "no-launch|trace-where 'has(launch_ts)'"
	trace 'app a 5 1' 'app a 6 1' 'app a 7 1' 'kernel k 9000000000 1' | found count,remedy |
		is_tsv "3|trace-where 'ts >= 9000000000000 && ts <= 9000000000000'"
}

@test "work of no length overruns nothing" {
	trace 'kernel long 1 100' 'kernel mark 1 0' 'kernel mark 5 0' | trace-lint >found
	run -1 grep overrun found
}
