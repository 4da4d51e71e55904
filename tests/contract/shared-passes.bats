#!/usr/bin/env bats
# The passes that the sections of trace-report, trace-lint and trace-advise share. Each must give
# what the plain pipeline gives.
load ../lib/helpers
load ../lib/events

setup_file() {
	python3 "$TESTS/gen/with_stacks.py" --steps 3 --layers 2 >"$BATS_FILE_TMPDIR/stacks.json"
	trace-dump --model "$BATS_FILE_TMPDIR/stacks.json" >"$BATS_FILE_TMPDIR/all"
}

helper() { "$BUILD/libexec/$1" "${@:2}"; }

@test "sift-records selects, counts and explains gaps as the filters do" {
	all=$BATS_FILE_TMPDIR/all
	helper sift-records --kinds kinds --seconds seconds --gaps gaps --longest 20 --seek 'work()' --found found \
		'has(class)' ts,dur,name "$all" | diff - <(trace-where 'has(class)' "$all" | trace-cut ts,dur,name,args)
	trace-stat --merge kinds | trace-cut -x ts_stddev |
		diff - <(trace-stat -g source,rank,kind,class,model --value ts "$all" | trace-cut -x ts_stddev)
	trace-gaps -g device --longest 20 "$all" | trace-cut wait,host_name,host_parent | diff - gaps
	grep -q '\.py' gaps
	trace-where 'work()' "$all" | sed -n 1,2p | diff - found
	helper keep-first --sum count seconds | trace-cut count | is_tsv count $(($(wc -l <"$all") - 1))
}

@test "sift-records keeps args only where asked, and gives up its copy at the first work with a length" {
	tsv 'ts|dur|device|class|args' '1|1||op|{"a":"\"b"}' '2||0|compute|{"c":1}' >in
	helper sift-records --copy copy --if-no-work --args-of '!has(device)' 'ts > 0' ts in | is_tsv 'ts|args' '1|{"a":"\"b"}' '2|'
	diff in copy
	tsv '3|1|0|compute|' >>in
	helper sift-records --copy copy 'ts > 0' ts in >out
	diff in copy
	helper sift-records --copy copy --if-no-work 'ts > 0' ts in >out
	[ ! -e copy ]
}

@test "sum-path clips slices to their window, and keeps only the frame and the args that matter" {
	tsv 'source|from|to|warm_ts' 'a|10|100|50' 'b|0|9|' >windows
	tsv 'ts|dur|source|op|name|bound|unexplained|stack|args' '0|10|a||x|host|0|main|' '0|5|b||x|host|0|main|' '0|5|c||x|host|0||' \
		'5|15|a||x|host|0|main;load;f|' '20|30|a||x|host|0|load|{"other":1}' '50|20|a|o|m|memory|0||{"bytes":8}' \
		'70|50|a|o|m|memory|0||{"bytes":8}' | helper sum-path --frame '^load$' windows |
		is_tsv 'warm|op|name|bound|unexplained|stack|args|count|total' '0||x|host|0|||1|5' '0||x|host|0|load||2|40' \
			'1|o|m|memory|0||{"bytes":8}|2|50'
}

@test "sum-path loses nothing when the names are too many to hold" {
	tsv 'source|from|to|warm_ts' 'a|0|999999|' >windows
	{ tsv 'ts|dur|source|op|name|bound|unexplained|args' && seq -f $'1\t2\ta\t\t%0900g\thost\t0\t' 6000; } >in
	helper sum-path windows in in >sums
	[ "$(wc -l <sums)" -gt 6001 ]
	helper keep-first --sum count,total sums | trace-cut count,total | is_tsv 'count|total' '12000|24000'
}

@test "add-up takes records or their sums, and a share exactly at the least is enough" {
	tsv 'window|steps' '40|2' >facts
	tsv 'dur|name' '3|a' '7|a' '|a' '5|b' | helper add-up --share-of window facts 'name == "a"' |
		is_tsv 'count|total|window|steps|pct' '2|10|40|2|25'
	tsv 'name|count|total' 'a|4|9' 'a|1|1' 'b|1|1' >sums
	helper add-up --share-of window --at-least 25 facts 'name == "a"' sums | sed 1d | is_tsv '5|10|40|2|25'
	helper add-up --share-of window --at-least 26 facts 'name == "a"' sums | is_tsv 'count|total|window|steps|pct'
	helper add-up --share-of window facts 'name == "b"' sums | sed 1d | is_tsv '1|1|40|2|2.5'
	helper add-up facts 'name == "c"' sums | is_tsv 'count|total|window|steps'
}

@test "a file gives what a pipe gives, also where only a Python frame has a stray time" {
	cp "$BATS_FILE_TMPDIR/stacks.json" sound.json
	{ launch 1 7000000 10 && launch 2 7000100 10 && echo 'python_function lost.py(1):f 0 1'; } | trace_of >stray.json
	trace 'python_function a.py(1):f 1 9' 'python_function a.py(2):g 2 3' >host.json
	for file in sound.json stray.json host.json; do
		trace-report $file >report.$file
		trace-dump --model $file | trace-report | diff - report.$file
	done
	grep -F 'zero-time, 1 record (the first at 0: lost.py(1):f)' report.stray.json
	grep -F 'most in a.py(1):f: 6.00 us' report.host.json
	run -1 trace-lint stray.json
	[[ $output == *'at 0: lost.py(1):f'* ]]
}

@test "Python's short frames are written to no file" {
	{ launch 1 10 5 && launch 2 99000 5 && seq -f 'python_function model/layers/attention/block.py(7):forward %g 1' 20 2 4000; } |
		trace_of >frames.json
	(ulimit -f 50 && trace-report frames.json && trace-lint frames.json && trace-advise frames.json) | grep -c '^slice  *1991$' | is_tsv 1
}

@test "the report's last pipelines give the critical path and the advice" {
	{ echo 'user_annotation iter 0 100' && call 1 1 2 && call 2 4 92 cudaDeviceSynchronize && kernel 1 5 90; } | trace_of >in.json
	trace-report --pipelines --step iter in.json >report
	sh -c "$(sed '1,/^The critical path of/d; /^$/,$d; s/^\$ //' <(sed -n '/^What the trace holds/,$p' report))" | grep '^compute  *90.00 us'
	tail -n 1 report | is_tsv '$ trace-advise --step iter in.json'
}

@test "trace-advise --capture gives the rules the operators of a replayed graph" {
	{
		echo 'cuda_runtime cudaStreamBeginCapture 1 1' && echo 'cpu_op aten::mm 10 5'
		echo 'cuda_runtime cudaLaunchKernel 11 2 "args":{"correlation":1}' && echo 'cuda_runtime cudaStreamEndCapture 20 1'
	} | trace_of >capture.json
	{ call 2 100 2 cudaGraphLaunch && kernel 2 105 50; } | trace_of >run.json
	trace-advise --records run.json | grep -q '^unfused-attention.missing'
	trace-advise --records --capture capture.json run.json >advice
	run -1 grep unfused-attention advice
}
