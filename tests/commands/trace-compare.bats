#!/usr/bin/env bats
load ../lib/helpers

# Makes a trace of records that are written as for `tsv`, after the header.
trace_of() {
	tsv 'kind|ts|dur|pid|tid|device|track|class|name|link|args' "$@" | trace-cut -a 'source="run"' rank=0
}

# run_of STEPS PERIOD OP:KERNEL:DUR[:CLASS]...: a trace whose steps each call these operators. One
# that is written +OP launches its kernel within the call before. The work starts 500 ns into a step.
run_of() {
	local steps=$1 period=$2 step ts at op kernel dur class records=(${EARLIER:+"$EARLIER"})
	shift 2
	for ((step = 1; step <= steps; step++)); do
		ts=$((step * period)) at=$((step * period + 500))
		records+=("slice|$ts|$period|1|1||t|${STEP_CLASS-step}|Step#$step||{\"phase\":\"decode\"}" "slice|$ts|400|1|1||t||nn.Module: Net_0||")
		for call; do
			IFS=: read -r op kernel dur class <<<"$call"
			if [[ $op == +* ]]; then ts=$((ts + 2)); else ts=$((ts + 20)); fi
			[[ ! $op =~ ^[^+] ]] || records+=("slice|$ts|10|1|1||t|op|$op||{\"Input Dims\":[[${SIZE:-8}]]}")
			records+=("slice|$((ts + 1))|1|1|1||t|api|launch|launch>$ts|" "slice|$at|$dur|1||0|s|${class:-compute}|$kernel|launch<$ts|")
			at=$((at + dur))
		done
	done
	trace_of "${records[@]}"
}

figures() {
	trace-compare --records "${@:2}" | trace-cut "$1"
}

@test "calls are counted, not kernels, and divided by steps; the largest change comes first" {
	run_of 2 10000 linear:sm90_gemm:100 relu:max:50 add:plus:7 >base
	run_of 4 10000 linear:Cijk:60 +linear:bias:10 gelu:erf:90 add:plus:7 >new
	figures op,status,count_base,count,total_base,total,total_delta,mean_change base new | is_tsv \
		'op|status|count_base|count|total_base|total|total_delta|mean_change' 'gelu|new|0|1|0|90|90|inf' \
		'relu|gone|1|0|50|0|-50|-100.00' 'linear|both|1|1|100|70|-30|-30.00' 'add|both|1|1|7|7|0|0.00'
	trace-compare base new >out
	grep -qx "Matched by operator, 31.8% of the base's work is gone, and 53.9% of the new run's is new." out
	grep -qE '^linear +sm90_gemm +1 +0 +100 ns +0 ns$' out
	grep -qE '^linear +Cijk +0 +1 +0 ns +60 ns$' out
}

@test "it opens with the change of the step, divided into parts that add up" {
	run_of 3 10000 mm:gemm:1000 reduce:ring:2000:comm to:copy:300:memory >base
	run_of 3 6000 mm:gemm:1500 reduce:ring:1000:comm to:copy:300:memory >new
	trace-compare base new >out
	head -n 2 out | is_tsv 'A step went from 10.00 us to 6.00 us: 4.00 us less (-40.0%).' \
		'The largest part of that is idle time, which fell by 3.50 us.'
	grep -A 5 ^part out | tr -s ' ' | is_tsv 'part total_base total total_delta total_change' \
		'all 10.00 us 6.00 us -4.00 us -40.00%' 'compute 1.00 us 1.50 us 500 ns +50.00%' \
		'communication 2.00 us 1.00 us -1.00 us -50.00%' 'copies 300 ns 300 ns 0 ns 0.00%' 'idle 6.70 us 3.20 us -3.50 us -52.24%'
	trace-compare base base >out
	grep -qx 'A step takes 10.00 us in both runs.' out
}

@test "a change within the spread of the steps is not explained, but a steady part's is told" {
	run_of 5 10000 mm:gemm:1000 >base
	run_of 5 10000 mm:gemm:1200 | trace-cut -a 'ts=ts >= 40000 ? ts + 3000 : ts' >new
	trace-compare base new >out
	grep -q 'may be chance' out
	grep '^But' out | is_tsv 'But compute grew by 200 ns, which is more than its own spread.'
	run -1 grep 'largest part' out
}

@test "ranks that move in step are no more samples than one of them" {
	ranks() { for rank in 0 1 2 3 4 5 6 7; do trace-cut -a "rank=$rank" "source=\"r$rank\"" "$1" >"$1s/$rank"; done; }
	mkdir bases news ones
	run_of 5 10000 mm:gemm:1000 >base
	trace-cut -a 'ts=ts >= 40000 ? ts + 3000 : ts' base >new
	run_of 1 10000 mm:gemm:1000 >one
	for run in base new one; do ranks $run; done
	trace-compare <(trace-dump bases/*) <(trace-dump news/*) >out
	grep -q 'the base has 8 and the new run 8' out
	grep -q 'may be chance' out
	trace-compare base <(trace-dump ones/*) | grep '^One step cannot show'
}

@test "work that got faster in a step that did not is said to have become idle time" {
	run_of 3 10000 mm:gemm:3000 >base
	run_of 3 10000 mm:gemm:1000 >new
	trace-compare base new | sed -n 1,2p | is_tsv 'A step takes 10.00 us in both runs.' \
		'The device is busy for 2.00 us less but idle for 2.00 us more, so its own work does not set the pace.'
}

@test "--by takes shapes, modules, kernels and phases" {
	run_of 1 10000 mm:gemm:100 +mm:bias:10 add:plus:5 >base
	SIZE=16 run_of 1 10000 mm:gemm:300 add:plus:5 >new
	figures op,shape,total_delta --by shape base new |
		is_tsv 'op|shape|total_delta' 'mm|[[16]]|300' 'mm|[[8]]|-110' 'add|[[16]]|5' 'add|[[8]]|-5'
	figures module,count_base,count,total_delta --by module base new | is_tsv 'module|count_base|count|total_delta' 'Net_0|2|2|190'
	figures name,total_delta --by kernel base new | is_tsv 'name|total_delta' 'gemm|200' 'bias|-10' 'plus|0'
	figures phase,count,mean_base,mean --by phase base new | is_tsv 'phase|count|mean_base|mean' 'decode|1|115|305'
	for key in shape module kernel phase; do trace-compare --by $key base new | grep 'What moved most'; done
}

@test "work outside the steps has a row of its own, and work without an operator goes by its kernel" {
	EARLIER='slice|5|60|1||0|s|compute|earlier||' run_of 1 10000 :'void add<int>(int)':40 mm:gemm:100 >base
	run_of 1 10000 :'void add<float>(float)':50 mm:gemm:100 >new
	figures op,total_base,total base new | is_tsv 'op|total_base|total' '(outside the steps)|60|0' '(no operator) add|40|50' 'mm|100|100'
	trace-compare base new >out
	grep -q 'all of that work is in both runs' out
	grep -q 'no recorded step launched: 30.0% of the base and 0.0% of the new run' out
	grep -q 'give --capture' out
}

@test "work that never ended is left out, with a warning" {
	run_of 2 10000 mm:gemm:100 >base
	trace-cut -a 'dur=ts == 20500 ? "" : dur' base >new
	figures count,total,mean base new 2>said | is_tsv 'count|total|mean' '1|100|100'
	grep -q 'left out 1 slice.* never ended' said
}

@test "backward work goes by its forward operator, whatever the vendor calls it" {
	for vendor in Cudnn Miopen; do
		trace_of 'slice|0|9|1|1||t|op|batch_norm||' "slice|1|5|1|1||t|op|$vendor|fwdbwd>1|" \
			"slice|20|9|1|2||u|op|${vendor}Backward|fwdbwd<1|" 'slice|21|1|1|2||u|api|launch|launch>2|' \
			'slice|30|5|1||0|s|compute|k|launch<2|' >$vendor
	done
	figures op,status Cudnn Miopen | is_tsv 'op|status' 'batch_norm (backward)|both'
}

@test "without operators it goes by kernel, and several devices are averaged" {
	trace_of 'slice|0|10|1||0|s|compute|k||' >base
	trace_of 'slice|0|20|1||0|s|compute|k||' 'slice|0|40|1||1|s|compute|k||' >new
	figures name,count,total_delta base new | is_tsv 'name|count|total_delta' 'k|1|20'
	trace-compare base new | grep 'means for one device; the base has 1 and the new run 2'
}

@test "devices with unequal work are said to make the means unfit, in the run that has them" {
	trace_of 'slice|0|20|1||0|s|compute|k||' 'slice|0|40|1||1|s|compute|k||' >base
	trace_of 'slice|0|5|1||0|s|memory|copy||' 'slice|0|40|1||1|s|compute|k||' >new
	trace-compare base new | grep '^The devices' | cut -d , -f 1 |
		is_tsv 'The devices of the new run are busy for 5 ns to 40 ns'
}

@test "a recording that lost work gets a warning, on the page too, and a sound one gets none" {
	run_of 4 10000 mm:gemm:100 add:plus:20 | sed 's/\tapi\tlaunch\t/\tapi\tcudaLaunchKernel\t/' >base
	trace-where '!(work() && ts > 20000 && ts < 40000)' base >new
	trace-compare --html base new >page.html 2>said
	is_tsv 'trace-compare: warning: new: lost-work: 4 of 8 launches have no work in the trace, so device time is too low, and idle time too high; run trace-lint on it' <said
	grep -q 'new: lost-work: 4 of 8' page.html
}

@test "a step is never compared with a whole run, and --step names the steps" {
	run_of 2 10000 mm:gemm:100 >base
	STEP_CLASS=range run_of 1 10000 mm:gemm:100 >new
	figures total_base,total base new 2>said | is_tsv 'total_base|total' '200|100'
	grep -q 'new has no steps, so both traces are compared whole' said
	figures total_base,total --step '^Step#' base new | is_tsv 'total_base|total' '100|100'
}

@test "a trace that marks no steps gets them from trace-steps, also through a pipe, and a guess is marked" {
	run_of 3 10000 mm:gemm:100 add:plus:20 relu:max:5 >base
	STEP_CLASS=range run_of 5 8000 mm:gemm:70 add:plus:20 relu:max:5 >new
	trace-compare base new >out 2>said
	sed -n 1p out | is_tsv 'A guessed step went from 10.00 us to 8.00 us: 2.00 us less (-20.0%).'
	is_tsv 'trace-compare: warning: the steps of new are guessed from the kernels; see trace-steps(1)' <said
	trace-compare <(cat base) - <new | cmp - out
}

@test "--capture gives replays their operators, and each replay counts as a call" {
	trace_of 'slice|0|1|1|1||t|api|hipStreamBeginCapture||' 'slice|2|5|1|1||t|op|mm||' \
		'slice|3|1|1|1||t|api|hipLaunchKernel||{"kernel":"gemm"}' 'slice|9|1|1|1||t|api|hipStreamEndCapture||' >capture
	trace_of 'slice|0|50|1|1||t|step|s1||' 'slice|1|1|1|1||t|api|hipGraphLaunch|launch>1|' 'slice|5|9|1||0|s|compute|gemm|launch<1|' \
		'slice|20|1|1|1||t|api|hipGraphLaunch|launch>2|' 'slice|25|9|1||0|s|compute|gemm|launch<2|' >new
	figures op,count,total --capture capture new new | is_tsv 'op|count|total' 'mm|2|18'
}

@test "the pipelines that are shown give the tables that are shown" {
	run_of 3 10000 mm:gemm:100 >"it's base"
	run_of 3 9000 mm:other:300 >./-new
	trace-compare --pipelines --by shape -- "it's base" -new >out
	awk '/^\$ / { on = 1; print substr($0, 3); next } on && /^  / { print; next } { on = 0 }' out >commands
	sh -e commands >again
	[ "$(wc -l <again)" -eq 11 ]
	run -1 grep -vxFf out again
}

@test "Markdown and the flame graph keep a name as text" {
	run_of 1 10000 '<b>*x*':gemm:100 >base
	run_of 1 10000 '<b>*x*':gemm:300 >new
	trace-compare -t markdown base new | grep -F '| &lt;b&gt;\*x\* | 1 | 1 | 100 ns | 300 ns | 200 ns | +200.00% |'
	trace-compare -t flame base new >flame.svg
	python3 -c 'import xml.etree.ElementTree as tree; print(*tree.parse("flame.svg").getroot().itertext())' | tr -d '\n' |
		grep -q 'Net_N.*<b>\*x\*.*100 ns to 300 ns, +200.00%'
}

@test "a side with no work, or without what --by needs, gets a message that says what to record" {
	run_of 1 10000 mm:gemm:100 >base
	trace-where '!has(device)' base >host
	trace-where 'has(device)' base >device
	is_trouble 'host: has no device work to compare; record the activity of the device too' trace-compare base host
	is_trouble 'device: no work has an operator; record the activity of the host too' trace-compare --by op device device
	is_trouble 'absent: No such file' trace-compare base absent
	is_trouble 'give two traces' trace-compare base
	is_trouble "--by 'layer': expected op," trace-compare --by layer base base
	is_trouble 'base: holds no capture' trace-compare --capture base base base
	run -2 trace-compare --by module device device
	[[ $output == *'device: no work has a module; profile with with_stack=True'* ]]
}
