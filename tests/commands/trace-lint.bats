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
	trace-lint --records run.db | trace-where 'finding == "repaired"' | trace-cut source,count,example |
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
