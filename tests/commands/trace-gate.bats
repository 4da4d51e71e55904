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

# Leaves a baseline with the columns and rows that the first release wrote.
as_first_release() {
	grep -v '(step)' "$1" | trace-cut -x margin_ns,mean_ns,stddev_ns,launch_ns,launch_margin_ns >older
	mv older "$1"
}

is_empty() {
	diff /dev/null -
}

@test "a baseline has medians and spreads in order of key, whatever the order of the runs" {
	kernels relu:50 gemm:400 gemm:600 >a
	kernels gemm:1010 relu:60 >b
	kernels gemm:700 gemm:800 relu:40 copy:5 >c
	trace-gate record base a b c
	cut -f 2,11- base | is_tsv 'name|margin_ns|mean_ns|stddev_ns|launch_ns|launch_margin_ns' \
		'copy|0|5000|0|5000|0' 'gemm|10000|1170000|285832|400000|300000' 'relu|10000|50000|10000|40000|10000' \
		'(total)|20000|1221667|280193|283333|77917'
	cut -f -10 base | is_tsv 'class|name|count|count_min|count_max|total|spread_ns|depth_range|sample_kind|samples' \
		'compute|copy|0|0|1|5000|0|0||1' 'compute|gemm|2|1|2|1010000|10000|0||3' \
		'compute|relu|1|1|1|50000|10000|0||3' '|(total)|3|2|4|1070000|20000||work of a run|3'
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

@test "one slow run neither fails nor hides a slowdown, and noise excuses only up to a half" {
	for time in 1000 1010 1020 1100 1110 1200 1300 1600 1700 3000; do kernels "k:$time" >"$time"; done
	trace-gate record base 1000 1010 1000 1010 3000
	verdicts 0 1000 1020 3000 1000 1010 | is_empty
	verdicts 0 1000 1020 3000 | is_tsv 'pass|noisy|k' 'pass|noisy|(total)'
	verdicts 1 1100 1110 1100 1110 1100 | is_tsv 'fail|slower|k' 'fail|slower|(total)'
	verdicts 0 1000 1200 1300 | is_tsv 'pass|noisy|k' 'pass|noisy|(total)'
	verdicts 1 1000 1200 1300 --spread 0 | is_tsv 'fail|slower|k' 'fail|slower|(total)'
	verdicts 1 1100 1600 1700 | is_tsv 'fail|slower|k' 'fail|slower|(total)'
}

@test "samples that cannot decide say how many would, and so many do" {
	for time in 900 1000 1100 1200; do kernels "k:$time" >"$time"; done
	trace-gate record base 900 1000 1100
	run -0 trace-gate check base 1000 1100 1200
	[[ ${lines[1]} =~ ^pass\ +noisy\ +compute\ +k\ .*the\ samples\ cannot\ decide\;\ about\ ([0-9]+)\ runs\ a\ side\ would$ ]]
	[ "${BASH_REMATCH[1]}" -gt 12 ] && [ "${BASH_REMATCH[1]}" -le 30 ]
	old=() new=()
	for ((run = 0; run < BASH_REMATCH[1]; run += 3)); do old+=(900 1000 1100) new+=(1000 1100 1200); done
	trace-gate accept base "${old[@]}"
	verdicts 1 "${new[@]}" | is_tsv 'fail|slower|k' 'fail|slower|(total)'
}

@test "--no-structure fails slower launches although there are fewer of them" {
	trace-gate record base <(kernels a:100 a:100 a:100 a:100 b:200 b:200 b:200 b:200)
	verdicts 0 --no-structure <(kernels a:100 a:100 b:200 b:200) |
		is_tsv 'pass|faster|(total)' 'pass|faster|b' 'pass|faster|a'
	kernels a:110 a:110 b:220 b:220 >fewer
	verdicts 1 --no-structure fewer | is_tsv 'fail|slower|b' 'fail|slower|a' 'pass|faster|(total)'
	grep -q 'each launch 200.00 us -> 220.00 us (+10.00%)$' verdicts.tsv
	as_first_release base
	verdicts 1 --no-structure fewer | is_tsv 'fail|slower|b' 'fail|slower|a' 'pass|faster|(total)'
}

@test "work that all has a length of 0 is a broken recording" {
	trace-gate record base <(kernels a:100 b:0)
	kernels a:0 b:0 >zero
	is_trouble "zero: all work has a length of 0" trace-gate check base zero
	is_trouble "zero: all work has a length of 0" trace-gate accept base zero
	kernels a:0 b:0 copy:5 | sed '$s/compute/memory/' >copies
	is_trouble "copies: every kernel has a length of 0" trace-gate check --no-structure base copies
}

@test "the default key tells templates apart but not the numbers of a run, and one that folds gets a warning" {
	kernels 'f<1>(int):100' 'f<2>(int):2000' hcom_allReduce__210_0_1:50 hcom_allReduce__210_1_1:50 >old
	run -0 trace-gate record base old
	[ -z "$output" ]
	verdicts 1 <(kernels 'f<1>(int):180' 'f<2>(int):2000' hcom_allReduce__865_{2,3}_1:50) | is_tsv 'fail|slower|f<1>(int)'
	for action in record check; do
		run -0 trace-gate $action -k 'name=short(name)' short old
		[[ ${lines[0]} = 'trace-gate: the key folds 4 kernels into 3 rows, where a slowdown can hide in 1 that makes 5% '* ]]
	done
	run -0 trace-gate record -k 'name=short(name)' minor <(kernels 'f<1>(int):1' 'f<2>(int):2000')
	[ -z "$output" ]
}

@test "kernels that took the place of others point to autotuning, unless the total is slower" {
	trace-gate record base <(kernels a:100 b:100 b:100 c:100)
	for run in 'a:100 b:100 b:100 d:100' 'a:100 a:100 b:100 c:100'; do
		# shellcheck disable=SC2086 # a word for each kernel
		run -1 trace-gate check base <(kernels $run)
		[[ ${lines[-2]} = *"see 'Autotuned kernels' in trace-gate(1)" ]]
	done
	for run in 'a:100 b:100 b:100 d:200' 'a:100 b:100 b:100' 'a:150 b:100 b:100 c:50'; do
		# shellcheck disable=SC2086
		run -1 trace-gate check base <(kernels $run)
		[[ $output != *Autotuned* ]]
	done
}

@test "a kernel may have the name of one of the gate's own rows" {
	trace-gate record -k name base <(kernels '(total):100' '(step):100')
	verdicts 1 <(kernels '(total):100' '(step):200') | is_tsv 'fail|slower|\u0028step)' 'fail|slower|(total)'
}

@test "--value gates another figure, which is not shown as a time" {
	counted() {
		kernels a:100 a:100 b:100 | trace-cut -a "args=name == \"b\" ? \"{}\" : \"{\\\"waves\\\":$1}\""
	}
	trace-gate record --value args.waves base <(counted 1.25)
	trace-cut name,count,value base | is_tsv 'name|count|value' 'a|2|2.5' '(total)|2|2.5'
	verdicts 0 <(counted 1.3 | trace-cut -a 'dur=dur * 2') | is_empty
	counted 1.5 >higher
	run -1 trace-gate check base higher
	[[ ${lines[0]} =~ value_base\ +value\ +value_change && ${lines[1]} =~ ^fail\ +slower\ +compute\ +a\ +2.50?\ +3(.00)?\ +\+20.00%$ ]]
	run -1 --separate-stderr trace-gate check -t tap base higher
	[ "${lines[2]}" = '# slower: 2.5 -> 3 (+20.00%)' ]
	verdicts 0 --floor 0.5 higher | is_empty
	is_trouble "no record was selected that has the --value" trace-gate check base <(kernels a:100)
	is_trouble "is below 0" trace-gate check base <(counted -1)
	trace-gate accept base <(counted 0)
	verdicts 1 <(counted 1) | is_tsv 'fail|slower|a' 'fail|slower|(total)'
}

@test "names that came or went and counts fail, unless structure is off" {
	kernels a:100 b:50 b:50 c:2 >old
	kernels a:100 b:100 d:1 >new
	trace-gate record base old
	verdicts 1 new | is_tsv 'fail|gone|c' 'fail|new|d' 'fail|count|b'
	verdicts 0 --no-structure <(kernels a:100 b:30 b:30 b:40 d:1) | is_tsv 'pass|gone|c' 'pass|new|d'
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
	is_trouble "give the same options" trace-gate check base new -k name
}

@test "check and accept apply the options that the baseline remembers, also an older one" {
	kernels warm:100 'f<1>(int):100' 'a --start b:5' 'c\\d:7' g:50 >old
	kernels cold:100 'f<2>(int):200' 'a --start b:500' 'c\\d:700' g:50 >new
	for age in true as_first_release; do
		rm -f base
		trace-gate record --where $'name != "a --start b" &&\n name != "c\\\\d"' -s +100us -k 'name=short(name)' base old
		$age base
		verdicts 1 new | is_tsv 'fail|slower|f' 'fail|slower|(total)'
		verdicts 1 -s +100us new | is_tsv 'fail|slower|f' 'fail|slower|(total)'
		run -1 trace-gate check <(cat base) new
		trace-gate accept base new | grep -c ^slower | is_tsv 2
		trace-cut name,total base | is_tsv 'name|total' 'f|200000' 'g|50000' '(total)|250000'
	done
	trace-gate accept -s 0 base new
	trace-cut name base | is_tsv name cold f g '(total)'
}

@test "an older baseline keeps its plain keys in a check, and gets the stable ones when it is accepted" {
	tsv 'class|name|count|count_min|count_max|total|spread_ns|depth_range|sample_kind|samples' \
		'compute|hcom_send__1_0_1|1|1|1|100000|0|0||1' '|(total)|1|1|1|100000|0||work of a run|1' >base
	verdicts 0 <(kernels hcom_send__1_0_1:100) | is_empty
	kernels hcom_send__2_0_1:100 >new
	verdicts 1 new | is_tsv 'fail|new|hcom_send__2_0_1' 'fail|gone|hcom_send__1_0_1'
	trace-gate accept base new | grep -cE '^(new|gone) ' | is_tsv 2
	verdicts 0 <(kernels hcom_send__3_0_1:100) | is_empty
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
		echo "slice|$ts|900000000|run|1|1||main|step|ProfilerStep#$number||"
		for kernel in $step; do
			printf '%s\n' "slice|$((ts += 10000000))|5|run|1|1||main|api|launch|launch>$((++id))|" \
				"slice|$((ts + 10))|${kernel#*:}000|run|1||0|stream|compute|${kernel%:*}|launch<$id|"
		done
	done | tr '|' '\t'
}

@test "--steps drops the warm-up and partial steps, and compares the medians of the others" {
	steps 'tune:900 a:500 b:50' 'a:100 b:200' 'a:102 b:900' 'a:104 b:200' 'a:5' >old
	trace-gate record --steps base old
	trace-cut name,count,total,samples base |
		is_tsv 'name|count|total|samples' 'a|1|102000|3' 'b|1|200000|3' '(step)|1|900000000|3' '(total)|2|304000|3'
	verdicts 0 --steps <(steps a:900 b:1 'a:100 b:200' 'a:100 b:200' 'a:100 b:800' 'a:100 b:200') | is_empty
	verdicts 1 --steps <(steps a:1 'a:114 b:190' 'a:114 b:190') | is_tsv 'fail|slower|a'
	verdicts 1 --steps <(steps a:1 'a:100 b:200' b:200 'a:100 b:200') | is_tsv 'fail|count|a'
	is_trouble "of 5 steps, no whole one is left" trace-gate accept --steps --warmup 5 base old
	is_trouble "nothing that is gated is in a step" trace-gate check --steps base <(steps a:1 | grep -v Step)
}

# repeat COUNT STEP...: sets $plan to these steps, so many times over.
repeat() {
	plan=()
	for _ in $(seq "$1"); do plan+=("${@:2}"); done
}

@test "--steps fails steps that take longer with the same kernels, unless --where chose the records" {
	steps a:100 a:100 a:100 a:100 >old
	trace-cut -a 'ts=ts * 2' 'dur=work() ? dur : dur * 2' old >new
	trace-gate record --steps base old
	verdicts 1 new | is_tsv 'fail|slower|(step)'
	verdicts 0 --no-time new | is_empty
	as_first_release base
	verdicts 0 new | is_empty
	trace-gate accept base old
	verdicts 1 new | is_tsv 'fail|slower|(step)'
	trace-gate accept --where 'work()' base old
	verdicts 0 new | is_empty
}

@test "--step names the steps" {
	steps a:900 a:100 a:100 | sed 's/step\tProfilerStep#/range\tpass "x" /' >old
	trace-gate record --step '^pass "\w" ' base old
	trace-cut name,total,samples base | is_tsv 'name|total|samples' 'a|100000|2' '(step)|900000000|2' '(total)|100000|2'
	verdicts 1 <(sed 's/100000\t/200000\t/' old) | is_tsv 'fail|slower|a' 'fail|slower|(total)'
	is_trouble "is of a step --step" trace-gate check --step '^pass' base old
}

@test "--steps fails a run in which every third step is slow, in all kernels or in a minor one" {
	repeat 21 'a:100 b:9000'
	trace-gate record --steps base <(steps "${plan[@]}")
	repeat 7 'a:100 b:9000' 'a:100 b:9000' 'a:1000 b:90000'
	verdicts 1 <(steps "${plan[@]}") | is_tsv 'fail|slower|(total)' 'fail|slower|b' 'fail|slower|a'
	grep -q 'mean 9.10 ms -> 37.77 ms (+315.00%)$' verdicts.tsv
	repeat 7 'a:100 b:9000' 'a:100 b:9000' 'a:1000 b:9000'
	verdicts 1 <(steps "${plan[@]}") | is_tsv 'fail|slower|a'
	repeat 7 'a:100 b:9000' 'a:100 b:9000' 'a:120 b:10800'
	verdicts 1 <(steps "${plan[@]}") | grep -qx 'fail.slower.(total)'
}

@test "--steps drops at most one short step at each end, says so, and keeps one that hangs" {
	whole='a:100 comm:50'
	trace-gate record --steps base <(steps "$whole" "$whole" "$whole" "$whole")
	steps "$whole" comm:50 "$whole" "$whole" "$whole" a:100 >short
	run -0 trace-gate check base short
	[ "${lines[0]}" = 'trace-gate: short: step 2 is left out as cut short: it has 1 of the usual 2 records' ]
	[[ ${lines[1]} = 'trace-gate: short: step 6 is left out'* ]]
	repeat 5 "$whole"
	verdicts 1 <(steps "${plan[@]}" a:100 a:100) | is_tsv 'fail|count|comm'
	verdicts 1 <(steps "${plan[@]}" '' '') | grep ^fail | is_tsv 'fail|count|a' 'fail|count|comm'
	verdicts 1 <(steps "${plan[@]}" a:99999) | grep -qx 'fail.slower.(total)'
	verdicts 1 --no-structure <(steps "${plan[@]}" a:777 | sed 's/\t777000\t/\t\t/') | is_tsv 'fail|unended|a'
	verdicts 1 --no-structure <(steps a:777 "${plan[@]}" | sed 's/\t777000\t/\t\t/') | is_tsv 'fail|unended|a'
	trace-gate accept --where 'name == "comm"' base <(steps "${plan[@]}")
	verdicts 1 <(steps "${plan[@]}" a:100 a:100) | grep ^fail | is_tsv 'fail|count|comm'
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
assert suite[0][0].text == suite[0][0].get("message") == "slower: 100.00 us -> 200.00 us (+100.00%)"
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
	done
	is_trouble "no record was selected" trace-gate accept base good.json --where 'name == "x"'
	is_trouble "base: exists" trace-gate record base good.json
	is_trouble "good.json: is not a baseline" trace-gate accept good.json good.json
	is_trouble "good.json: is not a baseline of trace-gate; make one with" trace-gate check good.json good.json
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
	damaged "has lost its row (total)" 2,4d
	{ printf '\xff\xfe' && sed 's/$/\t\r/' good | iconv -t UTF-16LE; } >base
	verdicts 0 run | is_empty
	trace-gate accept base run
	cmp base good
	sed 4d good >base
	run -0 trace-gate accept base run
	[ "$output" = 'trace-gate: base: is damaged, so only the options given here apply' ]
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

@test "the default gate passes each kind of noise, and catches a slower kernel" {
	python3 - <<-'EOF'
		from gate_trials import *
		results = [trials(3, noise, FIVE_RUNS) for noise in ["stalls", "speeds by launch"] + BETWEEN_RUNS]
		results += [trials(6, noise, ONE_BY_STEP) for noise in ["stalls", "speeds by step"]]
		alarms, caught = map(sum, zip(*results))
		assert alarms == 0 and caught >= 23, results
	EOF
}

@test "the trials give the gate's filters what the script gives them" {
	python3 - <<-'EOF' >expected
		from gate_trials import *
		runs = [launches_of("stalls", random.Random(seed)) for seed in range(3)]
		for number, run in enumerate(runs):
		    with open(f"run{number}", "w") as file:
		        print("kind\tts\tdur\tdevice\tclass\tname", file=file)
		        launches = [(place, time) for step in run for place, times in enumerate(step) for time in times]
		        for ts, (place, time) in enumerate(launches):
		            print(f"slice\t{ts * 10**9}\t{time}\t0\tcompute\tk{place:02}", file=file)
		print(baseline_of(runs, False), end="")
	EOF
	trace-gate record -k name base run?
	diff <(trace-cut -x sample_kind expected) <(trace-cut -x sample_kind base)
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

@test "steps are guessed only with --guess-steps, which the baseline remembers and the verdict names" {
	python3 "$TESTS/gen/unmarked.py" solver 200 >old
	is_trouble 'or try --guess-steps' trace-gate record --steps base old
	trace-gate record --guess-steps base old
	trace-where 'name == "halo" || name == "(step)"' base | trace-cut name,total,samples |
		is_tsv 'name|total|samples' 'halo|101000|199' '(step)|338000|198'
	python3 "$TESTS/gen/unmarked.py" solver 250 | verdicts 0 - | is_empty
	grep -qx 'trace-gate: base (with --guess-steps): passed' stderr
	trace-cut -a 'dur=name == "halo" ? dur * 2 : dur' old | verdicts 1 - | grep -qx 'fail.slower.halo'
	trace-gate check -t markdown base old | grep -q 'with .*guess.*steps'
	trace-gate record --steps marked "$SAMPLE"
	is_trouble 'but this is of a step --guess-steps' trace-gate check --guess-steps marked "$SAMPLE"
	is_trouble 'has none to guess' trace-gate check --step x base old
}

@test "--repeats gates a short loop, and a server's decoding can be gated alone" {
	python3 "$TESTS/gen/unmarked.py" solver 9 >loop
	is_trouble '--repeats needs --guess-steps' trace-gate record --repeats base loop
	trace-gate record --guess-steps --repeats --warmup 2 base loop
	verdicts 0 loop | is_empty
	python3 "$TESTS/gen/unmarked.py" server 6 >served
	trace-gate record --guess-steps --warmup 0 --where 'work() && phase == "decode"' decode served
	trace-where 'name ~ "attention|Prefill"' decode | trace-cut name,count,samples |
		is_tsv 'name|count|samples' 'paged_attention|12|5'
}
