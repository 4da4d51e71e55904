#!/usr/bin/env bats
# trace-report: its findings, its sections and its page.
load ../lib/helpers
load ../lib/events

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

# launch ID TS DUR: an operator whose call launches a kernel just before TS.
launch() {
	echo "cpu_op op$1 $(($2 - 5)) 4"
	echo "cuda_runtime call $(($2 - 4)) 2 \"args\":{\"correlation\":$1}"
	echo "kernel k$1 $2 $3 \"args\":{\"correlation\":$1}"
}

findings() {
	trace-report "$@" | sed '/^$/,$d; /^The trace marks no steps/d; /^No device work is linked/d'
}

@test "the largest cost is explained first, and then each other one over a fifth of the time" {
	mapfile -t events < <(launch 1 10 20 && launch 2 100 10)
	trace "${events[@]}" 'user_annotation load 90 9' | findings | is_tsv \
		'The largest cost is idle time: 70.00 us of 100.00 us on 1 device (30% compute, 70% idle time).' \
		'Of the idle time, 100% is waiting for the host to launch more work.' \
		"The device waits most, 70.00 us, before the work of op2 in 'load'." \
		'The kernel that takes most is k1: 20.00 us in 1 run.'
	trace 'kernel k 10 20' 'kernel ncclAllReduce 30 50' 'gpu_memcpy Memcpy 80 15' 'gpu_memcpy Memcpy 95 15' | findings | is_tsv \
		'The largest cost is exposed communication: 50.00 us of 100.00 us on 1 device (20% compute, 50% exposed communication, 30% memory copies).' \
		'Compute hides 0% of communication; the most goes to ncclAllReduce: 50.00 us in 1 run.' \
		'The copy that takes most is Memcpy: 30.00 us in 2 runs.'
}

@test "a recording far longer than its device work names the call that the host was in" {
	trace 'cuda_runtime cudaMalloc 1 900' 'kernel k 1001 10' | findings | tail -n 1 |
		is_tsv 'The recording is much longer, 1.00 ms, and the host spends 900.00 us of it in cudaMalloc.'
}

@test "a step is unusual only past a tenth of the median and past five deviations, and among three" {
	marks() {
		local events=() at=0
		for dur; do events+=("user_annotation iter $((at += 1000)) $dur"); done
		trace "${events[@]}" | trace-report --step iter | awk '/ (slow|fast)$/ { printf "%s %s,", $1, $NF }'
	}
	[ "$(marks 100 100 100 100 110 111 89)" = '6 slow,7 fast,' ]
	[ "$(marks 90 90 100 100 100 110 150 151 90)" = '8 slow,' ]
	[ "$(marks 100 900)" = '' ]
}

@test "a name in a finding stays text: no U+202E, no Latin-1, no blank to fill, and no half character" {
	trace "kernel a${REVERSE}b"$'\xe9'"{count} 1 10" | findings 2>/dev/null | tail -n 1 |
		is_tsv "The kernel that takes most is a\\u202eb$REPLACED{count}: 10.00 us in 1 run."
	trace "app a${REVERSE}b 1 10" "app c${REVERSE}d 2 -1" >in
	findings in 2>/dev/null >found
	grep -F '(the first at 2000: c\u202ed)' found
	grep -F 'most in a\u202eb: 10.00 us' found
	long=$(printf 'k%.0s' {1..66})
	trace "kernel ${long}éééé 1 10" | findings | grep -F "is $long...: 10.00 us"
}

@test "the page shows findings as text, and its warnings as warnings" {
	trace 'app <i>a\\tb 1 10' 'app back 2 -1' | trace-report --html 2>/dev/null | grep '^<li' >items
	grep '^<li class="warning"><b>Warning:</b> negative-length, 1 record' items
	grep -F '<li>The host spends most in &lt;i&gt;a\\tb: 10.00 us.</li>' items
}

@test "the parts of the page fail if their input did" {
	cat >part <<-'END'
		usage=- here=$1
		. "$here/lib/tracepipe.sh"
		. "$here/lib/report-html.sh"
		shift
		"$@"
	END
	tsv 'ts|dur|stack' '1|2|a' >whole
	tsv '\!trace-dump: failed' | cat whole - >failed
	for part in html_timeline html_flame html_section; do
		run -0 sh part "$BUILD/libexec" $part title <whole
		run -2 sh part "$BUILD/libexec" $part title <failed
	done
}
