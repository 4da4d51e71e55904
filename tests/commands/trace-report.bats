#!/usr/bin/env bats
# trace-report: its findings, its sections and its page.
load ../lib/helpers
load ../lib/events

@test "the report opens with the path, device time and the slow step, and has every section" {
	trace-report "$SAMPLE" >report
	head -n 2 report | grep -q '^The critical path, .* takes [0-9.]* ms: [0-9]*% compute, .* is unexplained.$'
	grep -q 'device time is 59.38 ms on 1 device: 77% compute' report
	grep -q '^Step 4 is unusually slow' report
	[ "$(grep -c ' slow$' report)" -eq 1 ]
	for title in 'Where device' 'Top kernels' 'Device time by' 'Idle time' 'What the device' 'What the host' Launch Copies Steps 'Top host op' 'Top API'; do
		grep -q "^$title" report
	done
}

@test "the report fits 80 columns, reads standard input and records, and is quiet on a closed pipe" {
	COLUMNS=80 trace-report "$SAMPLE" >report 2>said
	[ "$(sed '1,/^$/d; s/…/./g' report | awk 'length > 80' | wc -l)" -eq 0 ]
	trace-dump --model "$SAMPLE" | COLUMNS=80 trace-report | diff - report
	{ trace-report <"$SAMPLE" 2>>said || true; } | head -n 1 >/dev/null
	[ ! -s said ]
}

@test "each pipeline that the report prints gives the table below it" {
	cp "$SAMPLE" "./-it's here.gz"
	trace-report --pipelines -n 3 -- "-it's here.gz" >report
	awk '/^\$ / { n++; sub(/^\$ /, ""); going = shown = 1 } going { print >("pipeline" n); going = /\|$/; next }
		/^$/ { shown = 0 } shown { print >("table" n) }' report
	[ -e pipeline12 ]
	for n in {1..12}; do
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

# The findings but for those on the path and on what is missing.
findings() {
	trace-report "$@" | sed -E '/^$/,$d; /^(The trace marks no steps|No device work is linked)/d
		/^(The critical path|No call on the path|Advice|Gains are|No rule of)/d; s/^Counting the work off that path too, d/D/'
}

# Gives records on standard input the columns of trace-dump that they lack.
completed() {
	local columns=kind,ts,dur,source,rank,pid,process,tid,device,track,depth,class,category,name,value,link,args
	cat >partial
	tr , '\n' <<<$columns | grep -vxFf <(head -n 1 partial | tr '\t' '\n') | paste -s >lacking
	trace-join -k '' lacking partial | trace-cut $columns
}

# table TITLE: the rows under the title that starts so, with bars between their cells.
table() {
	sed -n "/^$1/,/^\$/p" | sed '1,2d; /^$/d; s/^ *//; s/   */\t/g'
}

@test "the largest cost is explained first, and then each other one that is notable" {
	mapfile -t events < <(launch 1 10 20 && launch 2 100 10)
	trace "${events[@]}" 'user_annotation load 90 9' | findings | is_tsv \
		'Device time is 100.00 us on 1 device: 30% compute, 70% idle time.' \
		'Of the idle time, 94% is waiting for the host to launch more work: 1 gap, 66.00 us on average.' \
		"The device waits most, 70.00 us in 1 gap, before the work of op2 in 'load'." \
		'In 1 of the longest gaps, 70.00 us in all, the host is in no one recorded slice. Record stacks, or mark ranges, to see what it does.' \
		'The kernel that takes most is k1: 20.00 us in 1 run.'
	trace 'kernel k 10 20' 'kernel ncclAllReduce 30 50' 'gpu_memcpy Memcpy 80 15' 'gpu_memcpy Memcpy 95 15' | findings | is_tsv \
		'Device time is 100.00 us on 1 device: 20% compute, 50% exposed communication, 30% memory copies.' \
		'Compute hides 0% of communication; the most goes to ncclAllReduce: 50.00 us in 1 run.' \
		'The copy that takes most is Memcpy: 30.00 us in 2 runs.'
}

@test "a recording far longer than its device work names the call that the host was in" {
	trace 'cuda_runtime cudaMalloc 1 900' 'kernel k 1001 10' | findings | tail -n 1 |
		is_tsv 'The recording is much longer, 1.00 ms, and the host spends 900.00 us of it in cudaMalloc.'
	trace 'cuda_runtime cudaMalloc 1 90' 'kernel k 1001 10' | findings | tail -n 1 | grep '^The kernel'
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
	long=$(printf 'k%.0s' {1..76})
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

@test "a share is of all device time, and work with no operator has rows of its own" {
	{
		launch 1 10 3 && call 2 11 1 cudaGraphLaunch && kernel 2 13 70 replayed
		call 3 14 1 && kernel 3 83 15 && echo 'gpu_memcpy Memcpy 98 12'
	} | trace_of | trace-report >report
	table 'Device time by' <report | cut -f 1,4 |
		is_tsv '(graph replay)|70.00%' '(no operator)|15.00%' '(no launch)|12.00%' 'op1|3.00%'
	table 'Top kernels' <report | cut -f 2,5 | is_tsv 'replayed|70.00%' 'k3|15.00%' 'k1|3.00%'
}

@test "the host is not blamed once it has launched the work, and is for a slow launch call" {
	{ launch 1 10 10 && call 2 21 1 && kernel 2 1020 10; } | trace_of | trace-report >report
	grep '^Of the idle time, 100% is long gaps before work that was already launched' report
	table 'Idle time by' <report | cut -f 1,3 | is_tsv 'launched, long|998.00 us' 'before launch|1.00 us' 'in launch call|1.00 us'
	{ launch 1 10 10 && call 2 15 1000 && kernel 2 1020 10; } | trace_of | findings | sed -n 2p |
		is_tsv 'Of the idle time, 100% passes inside launch calls, before they return.'
}

@test "the longest gaps name what the host was doing, and the user's own line of Python" {
	{
		launch 1 10 10 && launch 2 1020 10 && launch 3 2030 10
		echo 'python_function train.py(7):main 0 3000'
		for at in 30 1040; do
			echo "python_function torch/data.py(9):next $at 900"
			echo "python_function PIL/Image.py(3):decode $((at + 1)) 600"
		done
	} | trace_of | trace-report >report
	grep -Fx 'In 2 of the longest gaps, 2.00 ms in all, the host is mostly in PIL/Image.py(3):decode, within train.py(7):main.' report
	table 'What the host' <report | is_tsv 'PIL/Image.py(3):decode|train.py(7):main|2|2.00 ms|1.00 ms'
}

@test "an operator's self time leaves out its runtime calls, on any track of the thread" {
	tsv 'kind|ts|dur|pid|tid|track|class|name' 'slice|0|100|1|1|torch|op|item' 'slice|5|90|1|1|runtime|api|sync' \
		'slice|6|80|1|1|driver|api|wait' | completed | trace-report >report
	table 'Top host operators' <report | cut -f 1,3,6 | is_tsv 'item|10 ns|100 ns'
	table 'Top API' <report | cut -f 1,3 | is_tsv 'sync|90 ns'
}

@test "the top kernel is that of the table, apart from others of its template" {
	arguments=$(printf 'Buffer<double>,%.0s' {1..9})
	tsv 'kind|ts|dur|device|class|name' \
		"slice|0|30|0|compute|void run<f(${arguments}int)::[lambda(int) (instance 2)]>(T1)" \
		"slice|30|20|0|compute|void run<f(${arguments}int)::[lambda(int) (instance 1)]>(T1)" \
		'slice|50|9|0|comm|hcom_allReduce__210_0_1' 'slice|59|9|0|comm|hcom_allReduce__210_1_1' | completed | trace-report >report
	grep -F 'takes most is run<f[lambda (instance 2)]>: 30 ns in 1 run.' report
	grep -F 'the most goes to hcom_allReduce: 18 ns in 2 runs.' report
	table 'Top kernels' <report | cut -f 2-4 |
		is_tsv 'run<f[lambda (instance 2)]>|1|30 ns' 'run<f[lambda (instance 1)]>|1|20 ns' 'hcom_allReduce|2|18 ns'
}

@test "no wait is called the most beside a longer one whose launch is missing" {
	{ launch 1 10 10 && launch 2 40 10 && echo 'kernel late 1050 10'; } | trace_of | trace-report >report
	run -1 grep -E 'waits most|^In . of the longest' report
	grep '^Of the idle time, 98% comes before work whose launch was not recorded' report
	table 'What the device' <report | sed -n 1p | is_tsv '(no launch)|1|1.00 ms|1.00 ms'
}

@test "recordings are devices of one job only if they name different ranks" {
	run_of() { tsv 'kind|ts|dur|source|rank|device|class|name' "slice|0|10|$1|$2|0|compute|k" | completed >"$1.tsv"; }
	run_of a 0 && run_of b 1 && run_of c 1 && run_of d '' && run_of e ''
	findings a.tsv b.tsv | sed -n 1p | is_tsv 'Device time is 20 ns on 2 devices: 100% compute.'
	for pair in 'b.tsv c.tsv' 'd.tsv e.tsv' 'a.tsv d.tsv'; do
		# shellcheck disable=SC2086 # two files
		findings $pair | sed 's/, and nothing.*//; 3d' |
			is_tsv 'These are 2 recordings' 'Device time is 20 ns in all recordings: 100% compute.'
	done
}

@test "the ranks of one file have their own devices, gaps and steps" {
	{
		tsv 'kind|ts|dur|rank|pid|device|class|name|link'
		for step in 1 2 3 4; do
			for rank in 0 1; do
				length=$((rank == 1 && step == 4 ? 900 : 100))
				tsv "slice|${step}000|$length|$rank|1$rank||step|step $step|" \
					"slice|${step}001|1|$rank|1$rank||api|call|launch>$rank$step" \
					"slice|${step}0${rank}5|10|$rank|1$rank|0|compute|k|launch<$rank$step"
			done
		done
	} | completed | trace-report >report
	grep 'device time is 6.02 us on 2 devices: 1% compute, 99% idle time' report
	grep -x 'Step 4 of rank 1 is unusually slow: 900 ns, against a median of 100 ns.' report
	table 'Where device' <report | cut -f 1-4 | is_tsv '0|0|3.01 us|40 ns' '1|0|3.01 us|40 ns'
	table 'What the device' <report | cut -f 2,3 | is_tsv '6|5.94 us'
	[ "$(table Steps <report | wc -l)" -eq 8 ]
}

@test "a step is as long as its work, though the host runs ahead of it or waits for earlier work" {
	# steps HOST_DUR:KERNEL_DUR...: the host and the device each run their part without a pause.
	steps() {
		local host=10 device=20 id=0
		for step; do
			echo "user_annotation ProfilerStep#$((++id)) $host ${step%:*}"
			call $id $((host + 1)) 1 && kernel $id $device "${step#*:}"
			host=$((host + ${step%:*})) device=$((device + ${step#*:}))
		done | trace_of | trace-report | table Steps | awk -F '\t' '{ print $1 "\t" $2 "\t" $8 }'
	}
	steps 10:100 100:100 100:100 100:100 190:100 |
		is_tsv '1|100.00 us|' '2|100.00 us|' '3|100.00 us|' '4|100.00 us|' '5|100.00 us|'
	steps 10:100 10:100 10:300 10:100 | is_tsv '1|100.00 us|' '2|100.00 us|' '3|300.00 us|slow' '4|100.00 us|'
}

@test "work that is in no step is not a step's idle time" {
	{ echo 'user_annotation ProfilerStep#1 0 100' && launch 1 10 10 && echo 'kernel other 20 30' && launch 2 55 10; } |
		trace_of | trace-report | table Steps | cut -f 7 | is_tsv '5.00 us'
}

@test "a fault that falsifies device time stops its explanation, and a trifle is not shown" {
	trace 'kernel lost 0 1' 'kernel a 7000000 10' | findings | cut -c 1-52 |
		is_tsv 'warning: zero-time, 1 record (the first at 0: lost):' 'The fault makes the split of device time unreliable,'
	trace 'kernel a 1 0' 'kernel a 9 0' | findings | sed 1d | is_tsv 'No device work has a length, so there is no device time to explain.'
	trace 'kernel a 1 100' 'kernel b 100 100' | findings | sed -n 1p | grep '^Device time is'
	trace 'kernel a 1 100' 'kernel b 90 100' | findings | sed -n 1p | grep '^warning: overrun'
}

@test "the idle time of a graph's capture is explained" {
	{
		launch 1 10 10 && echo 'cuda_runtime cudaStreamBeginCapture 20 1' && call 2 30 1
		echo 'cuda_runtime cudaStreamEndCapture 90 1' && launch 3 100 10
	} | trace_of | findings | sed -n 2p | is_tsv 'The host captures 1 graph. While it does, its launches give the device no work.'
}

@test "of an unknown producer, the report lists tracks like a device's, and its command marks them" {
	tsv 'kind|ts|dur|pid|tid|track|name' 'slice|0|90|1|1|upstream reader|read' 'slice|10|30|2|5|NPU 0 queue|matmul' \
		'slice|50|10|2|5|NPU 0 queue|relu' | completed >'new one.tsv'
	trace-report 'new one.tsv' >report
	head -n 1 report | grep '^No device was recognised'
	table 'Tracks that look' <report | is_tsv 'NPU 0 queue|2|40 ns'
	sh -c "$(sed -n 3p report)" | sed -n 's/^Counting the work off that path too, d/D/p' |
		is_tsv 'Device time is 50 ns on 1 device: 80% compute, 20% idle time.'
}

@test "a pipeline shows any file's name safely, and still reads that file" {
	for name in "a${REVERSE}b" $'\e[2J\xc2\x9b' $'latin\xe9%s\\n\'' "é\$(false)'"; do
		trace 'kernel k 1 10' >"$name"
		trace-report --pipelines "$name" >report
		iconv -f UTF-8 -t UTF-8 report >/dev/null
		run -1 grep -e "$REVERSE" -e $'\e' -e $'\xc2\x9b' report
		sh -c "$(grep -m 1 '^\$ ' report | sed 's/^..//; s/|$//')" | trace-cut name | is_tsv name k
	done
	grep -F "trace-dump 'é" report
}

@test "the page of a trace with deep stacks needs no file much larger than the trace" {
	{
		seq -f 'python_function model/layers/attention/block.py(%g):forward 0 9000' 100
		for id in {1..300}; do launch "$id" $((10 * id)) 5; done
	} | trace_of >deep.json
	(ulimit -f $((2 * $(wc -c <deep.json) / 1024)) && trace-report --html deep.json) | grep -c '<svg' | is_tsv 2
}

@test "a kernel of under a twentieth of compute is not made to stand out" {
	for id in {10..30}; do echo "kernel k$id ${id}0 10"; done | trace_of | findings | tail -n 1 |
		is_tsv 'No kernel stands out. The one that takes most is k10: 10.00 us in 1 run.'
}

@test "the advice and its gains are the first three of trace-advise, from a file or a pipe" {
	for id in {1..40}; do
		echo "user_annotation DataLoader $((id * 100)) 20"
		call "$id" $((id * 100 + 60)) 2 && kernel "$id" $((id * 100 + 63)) 5 elementwise
	done | trace_of >in.json
	trace-report in.json >report
	trace-advise --records in.json | trace-where 'status == "fires" && rule != "short-kernels"' | trace-cut rule 'gain=int(gain_pct + 0.5)' |
		sed 1d >advised
	cut -f 1 advised | is_tsv host-bound slow-loader
	sed -n 's/^Advice (\(.*\), gain \([0-9]*\)%).*/\1\t\2/p' report | diff - advised
	grep '^Advice (host-bound.*launched one by one. Capture a graph' report
	grep '^No call on the path is known to wait' report
	diff <(trace-report <in.json | grep ^Advice) <(grep ^Advice report)
}

@test "the device is named, after the faults, and a false split of time gets no advice" {
	tsv 'kind|ts|dur|device|class|name|model' 'slice|0|1|0|compute|lost|X 1' 'slice|7000000000|10|0|compute|k|X 1' >in
	completed <in | paste - <(tsv model "X 1" "X 1") | trace-report | sed '/^$/,$d' >report
	sed -n 2p report | is_tsv 'The device is X 1.'
	run -1 grep -E '^(Advice|The critical path)' report
}

@test "a plain program gets its iterations, marked as guessed" {
	{
		call 1 1 1 && kernel 1 3 5 setup
		for id in {10..39}; do call "$id" "${id}0" 1 && kernel "$id" "${id}2" 5 "k$((id % 3))"; done
	} | trace_of | trace-report >report
	grep '^The trace marks no steps, so 10 were guessed' report
	grep '^The median guessed step takes 30.00 us' report
	grep '^Steps, guessed' report
}

@test "a server's prefill is apart from its decode, and is no slow step" {
	{
		echo 'user_annotation execute_context_1(9)_generation_0(0) 0 10' && launch 1 10 500
		for id in 2 3 4 5; do
			echo "user_annotation execute_context_0(0)_generation_1(1) $((310 + id * 100 - 10)) 10" && launch $id $((310 + id * 100)) 100
		done
	} | trace_of >in.json
	trace-report --pipelines in.json >report
	grep -x 'The prefill phase takes 500.00 us, 56% of device time, in one step.' report
	grep '^The decode phase takes 400.00 us, .* median time per token is 100.00 us, .* in 4 steps' report
	run -1 grep -e 'unusually slow' -e guessed report
	sed -n '/^Steps by phase/,/^$/p' report | sed '1d; $d' >section
	sh -c "$(sed 's/^\$ //; /tx-format/q' section)" | diff - <(sed '1,/tx-format/d' section)
}

@test "a step's pattern may hold a semicolon" {
	trace 'user_annotation a;b 0 10' 'kernel k 1 1' | trace-report --step 'a;b' | grep '^Steps'
}

@test "a host thread that is named after the GPU does not look like a device" {
	tsv 'kind|ts|dur|pid|process|tid|track|category|name' 'slice|0|9|1|GPU Process|1|main|gpu|a' 'slice|0|9|2|app|2|GPU completion|gpu|b' |
		completed | trace-report | sed -n 1p | is_tsv 'The trace has no device work, so this covers the host only.'
}
