#!/usr/bin/env bats
load ../lib/helpers
load ../lib/gate

# verdicts STATUS ARGUMENT...: the rows that moved when checked against ./base.
verdicts() {
	local status=0
	trace-gate check --records base "${@:2}" >verdicts.tsv 2>stderr || status=$?
	[ "$status" = "$1" ] || echo "status $status: $(cat stderr)"
	moved result,verdict,name <verdicts.tsv | sed 1d
}

is_empty() {
	diff /dev/null -
}

@test "a baseline has medians and spreads in order of key, whatever the order of the runs" {
	kernels relu:50 gemm:400 gemm:600 >a
	kernels gemm:1010 relu:60 >b
	kernels gemm:700 gemm:800 relu:40 copy:5 >c
	trace-gate record base a b c
	is_tsv 'class|name|count|count_min|count_max|total|spread_ns|depth_range|sample_kind|samples' \
		'compute|copy|0|0|1|5000|0|0||1' 'compute|gemm|2|1|2|1010000|10000|0||3' \
		'compute|relu|1|1|1|50000|10000|0||3' '|(total)|3|2|4|1070000|20000||work of a run|3' <base
	trace-gate record other c a b
	cmp base other
}

@test "time fails only past both the threshold and the floor, and the worst comes first" {
	trace-gate record base <(kernels a:1000 b:100 c:2000 d:20000)
	verdicts 0 <(kernels a:1050 b:110 c:2000 d:20000) | is_empty
	kernels a:1051 b:111 c:2400 d:18000 >new
	verdicts 1 new | is_tsv 'fail|slower|c' 'fail|slower|a' 'fail|slower|b' 'pass|faster|d' 'pass|faster|(total)'
	verdicts 1 new --floor 0.051ms --threshold=10.5% | is_tsv 'fail|slower|c'
	verdicts 1 new --share 0.2 | is_tsv 'fail|slower|c' 'fail|slower|a' 'pass|faster|d' 'pass|faster|(total)'
	verdicts 0 new --no-time | is_empty
	run -1 trace-gate check base new
	[[ ${lines[1]} =~ ^fail\ +slower\ +compute\ +c\ +2.00\ ms\ +2.40\ ms\ +\+20.00%$ ]]
}

@test "a failure fails the pipeline that reads its records, without pipefail" {
	kernels a:100 >old
	kernels a:200 >new
	trace-gate record base old
	sh -c 'trace-gate check --records base old | tx-format'
	run -1 sh -c 'trace-gate check --records base new | tx-format'
	run -2 sh -c 'trace-gate check --records base gone | tx-format'
}

@test "the total fails when many changes are each below the floor" {
	trace-gate record base <(kernels a:10 b:10 c:10)
	verdicts 1 <(kernels a:15 b:15 c:15) | is_tsv 'fail|slower|(total)'
}

@test "medians ignore one slow run, and spread excuses a change only up to a half" {
	for time in 1000 1010 1020 1100 1200 1300 1600 3000; do kernels "k:$time" >"$time"; done
	trace-gate record base 1000 1010 3000
	verdicts 0 1000 1020 3000 | is_empty
	verdicts 1 1100 1100 1000 | is_tsv 'fail|slower|k' 'fail|slower|(total)'
	verdicts 0 1100 1200 1300 | is_tsv 'pass|noisy|k' 'pass|noisy|(total)'
	verdicts 1 1100 1200 1300 --spread 0 | is_tsv 'fail|slower|k' 'fail|slower|(total)'
	verdicts 1 1000 1600 3000 | is_tsv 'fail|slower|k' 'fail|slower|(total)'
}

@test "names that came or went and counts fail, unless structure is off" {
	kernels a:100 b:50 b:50 c:2 >old
	kernels a:100 b:100 d:1 >new
	trace-gate record base old
	verdicts 1 new | is_tsv 'fail|gone|c' 'fail|new|d' 'fail|count|b'
	verdicts 0 --no-structure new | is_tsv 'pass|gone|c' 'pass|new|d'
	verdicts 1 old old <(kernels a:100 b:100 c:2) | is_tsv 'fail|count|b'
	trace-gate accept base old <(kernels a:100 b:100 c:2)
	verdicts 0 old | is_empty
	verdicts 1 <(kernels a:100 b:30 b:30 b:40 c:2) | is_tsv 'fail|count|b'
}

@test "a trace without work is gated on its slices, with their depths" {
	header='kind|ts|dur|class|name'
	tsv "$header" 'slice|0|100|op|outer' 'slice|10|20|op|inner' >old
	trace-gate record base old
	verdicts 1 <(tsv "$header" 'slice|0|100|op|outer' 'slice|100|20|op|inner') | is_tsv 'fail|depth|inner'
	verdicts 1 --no-structure <(tsv "$header" 'slice|0||op|outer' 'slice|10|20|op|inner') |
		is_tsv 'fail|unended|outer'
	kernels a:1 >work
	is_trouble "some of the traces have work" trace-gate check base old work
	trace-gate accept base work
	is_trouble "is of 'work of a run', but this is 'slices of a run'" trace-gate check --no-structure base old
}

@test "an expression, a window and keys choose what is gated, and must stay the same" {
	options=(--where 'name !~ "skip"' -s +100us -k 'kernel=short(name)')
	trace-gate record "${options[@]}" base <(kernels warm:100 'f<1>(int):100' 'f<2>(int):100' skip:5)
	trace-cut kernel,count,total base | is_tsv 'kernel|count|total' 'f|2|200000' '(total)|2|200000'
	kernels cold:100 'f<3>(int):150' 'f<4>(int):50' skip:500 >new
	trace-gate check base new "${options[@]}"
	is_trouble "give the same options" trace-gate check base new "${options[@]}" -s +200us
	is_trouble "the baseline has other columns" trace-gate check base new
}

@test "a folder is one run" {
	mkdir job
	for rank in 0 1; do python3 "$TESTS/gen/pytorch.py" --steps 1 --layers 1 --rank $rank >job/$rank.json; done
	trace-gate record -k rank,class base job
	trace-where 'class != "memory"' base | trace-cut rank,class,count,samples |
		is_tsv 'rank|class|count|samples' '0|comm|1|1' '0|compute|13|1' '1|comm|1|1' '1|compute|13|1' '|(total)|30|1'
}

# steps 'KERNEL ...' ...: a run with these kernels in each step, launched as the step starts.
steps() {
	local step kernel number=0 id=0 ts
	tsv 'kind|ts|dur|source|pid|tid|device|track|class|name|link|args'
	for step; do
		ts=$((++number * 1000000000))
		tsv "slice|$ts|900000000|run|1|1||main|step|ProfilerStep#$number||"
		for kernel in $step; do
			tsv "slice|$((ts += 10000000))|5|run|1|1||main|api|launch|launch>$((++id))|" \
				"slice|$((ts + 10))|${kernel#*:}000|run|1||0|stream|compute|${kernel%:*}|launch<$id|"
		done
	done
}

@test "--steps drops the warm-up and partial steps, and compares the medians of the others" {
	steps 'tune:900 a:500 b:50' 'a:100 b:200' 'a:102 b:900' 'a:104 b:200' 'a:5' >old
	trace-gate record --steps base old
	trace-cut name,count,total,samples base |
		is_tsv 'name|count|total|samples' 'a|1|102000|3' 'b|1|200000|3' '(total)|2|304000|3'
	verdicts 0 --steps <(steps a:900 b:1 'a:100 b:200' 'a:100 b:200' 'a:100 b:800' 'a:100 b:200') | is_empty
	verdicts 1 --steps <(steps a:1 'a:114 b:190' 'a:114 b:190') | is_tsv 'fail|slower|a'
	verdicts 1 --steps <(steps a:1 'a:100 b:200' b:200 'a:100 b:200') | is_tsv 'fail|count|a'
	is_trouble "is of 'work of a step', but this is 'work of a run'" trace-gate check base old
	is_trouble "of 5 steps, no whole one is left" trace-gate accept --steps --warmup 5 base old
	is_trouble "nothing that is gated is in a step" trace-gate check --steps base <(steps a:1 | grep -v Step)
}

@test "--steps gates a kernel that runs only in some steps" {
	trace-gate record --steps base <(steps a:9 a:900 a:900 'a:900 update:100' a:900 a:900)
	verdicts 1 --steps <(steps a:9 a:900 'a:900 update:200' a:900 a:900) | is_tsv 'fail|slower|update'
	verdicts 1 --steps <(steps a:9 a:900 a:900) | is_tsv 'fail|gone|update'
	verdicts 1 --steps <(steps a:9 'a:900 update:1' 'a:900 update:1') | is_tsv 'fail|faster,count|update'
}

@test "keys may come from trace-link and trace-depth" {
	trace-gate record -k op --where 'work() && op ~ "mm"' base "$SAMPLE"
	trace-cut op,count base | is_tsv 'op|count' 'aten::mm|72' '(total)|72'
	trace-gate accept -k parent --where 'name == "aten::item" || name == "aten::copy_"' base "$SAMPLE"
	trace-where 'parent == "load batch"' base | trace-cut count | is_tsv count 6
}

@test "TAP, JUnit and Markdown keep a name as text, and so does the baseline" {
	name='=f<a&b> "q" | *x* \\ # TODO'
	trace-gate record base <(kernels "$name:100" '"a,b":10000')
	kernels "$name:200" '"a,b":10000' >new
	run -1 --separate-stderr trace-gate check -t tap base new
	[ "${lines[0]}" = 1..3 ]
	[ "${lines[3]}" = 'ok 2 - compute \\u0022a,b"' ]
	[ "${lines[1]}" = 'not ok 1 - compute \\u003df<a&b> "q" | *x* \\\\ \# TODO' ]
	[ "${lines[2]}" = '# slower: 100.00 us -> 200.00 us (+100.00%)' ]
	run -1 --separate-stderr trace-gate check -t markdown base new
	[ "${lines[0]}" = '**Failed**: 1 of 3 rows of base' ]
	[[ ${lines[3]} = '| fail | slower | compute | '*'f&lt;a&amp;b&gt; "q" \| \*x\*'*'| 100.00 us | 200.00 us | +100.00% |'* ]]
	run -1 --separate-stderr trace-gate check --to junit base new
	python3 -c 'import sys, xml.etree.ElementTree as xml
suite = xml.parse(sys.stdin).getroot()
print(suite.get("tests"), suite.get("failures"), *[case.get("name") for case in suite if len(case)])' \
		<<<"$output" | diff - <(printf '%s\n' "3 1 compute \\u003d${name#=}")
}

@test "a missing, empty or cut-off trace, or an empty selection, neither passes nor replaces a baseline" {
	gzip -dc "$SAMPLE" >good.json
	trace-gate record base good.json
	cp base kept
	head -c -300 good.json >cut.json
	: >empty.json
	echo '{"traceEvents": []}' >none.json
	for action in check accept; do
		for bad in gone.json cut.json empty.json none.json; do
			is_trouble "$bad" trace-gate $action base good.json $bad
		done
		is_trouble "no record was selected" trace-gate $action base good.json --where 'name == "x"'
	done
	is_trouble "base: exists" trace-gate record base good.json
	is_trouble "good.json: is not a baseline" trace-gate accept good.json good.json
	is_trouble "no such baseline" trace-gate check other good.json
	cmp base kept
	[ "$(echo base* other*)" = 'base other*' ]
}

@test "a damaged baseline is trouble, and one from Windows is not" {
	kernels a:1000 b:1000 >run
	trace-gate record good run
	damaged() {
		sed "$2" good >base
		is_trouble "$1" trace-gate check --no-structure base run
	}
	damaged "has lost its row (total)" 4d
	damaged "the key 'compute,a' is repeated" 2p
	damaged "other columns" '1s/total/time/'
	damaged "total_base is '', not a whole number" '2s/1000000//'
	damaged "total_base is 'inf'" '2s/1000000/inf/'
	damaged "rounded by a spreadsheet" '2s/1000000/1E+06/'
	damaged "has no records" 2,4d
	{ printf '\xff\xfe' && sed 's/$/\t\r/' good | iconv -t UTF-16LE; } >base
	verdicts 0 run | is_empty
	trace-gate accept base run
	cmp base good
}

@test "faulty options are trouble" {
	is_trouble "expected record, check or accept" trace-gate base run
	is_trouble "at least one trace" trace-gate check base
	is_trouble "--threshold: expected a number" trace-gate check base run --threshold -5
	is_trouble "--floor: expected a number" trace-gate check base run --floor 5min
	is_trouble "--where needs a value" trace-gate check base run --where ''
	is_trouble "unknown option --tresh" trace-gate check base run --tresh
	is_trouble "nothing to gate" trace-gate check base run --no-time --no-structure
}

@test "the default gate passes noise and catches a slower kernel" {
	python3 "$TESTS/lib/gate_trials.py" 3 | is_tsv "0 false alarms, 3 caught"
}

@test "no report has a mark that reorders text, and a Latin-1 baseline name leaves JUnit well-formed" {
	mark=$'\xe2\x80\xae' base=$'caf\xe9\xe2\x80\xae.tsv'
	trace-gate record "$base" <(kernels "a${mark}b:100")
	kernels "a${mark}b:200" >new
	for format in tap markdown junit; do
		run -1 --separate-stderr trace-gate check -t $format "$base" new
		[[ $output = *u202eb* && $output != *"$mark"* ]]
		iconv -f UTF-8 -t UTF-8 <<<"$output" >report
	done
	python3 -c 'import xml.etree.ElementTree as xml
assert xml.parse("report").getroot().get("name") == "caf\ufffd\\u202e.tsv"'
}

@test "a baseline keeps every digit of a time that a double would round" {
	trace-gate record base <(tsv 'kind|ts|dur|class|name' 'slice|0|9007199254740993|compute|a')
	trace-cut name,total base | is_tsv 'name|total' 'a|9007199254740993' '(total)|9007199254740993'
}
