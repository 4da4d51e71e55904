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

@test "sift-records keeps args only where asked, and copies all records" {
	tsv 'ts|dur|device|class|args' '1|1||op|{"a":"\"b"}' '2||0|compute|{"c":1}' '3|1|||' >in
	helper sift-records --copy copy --args-of '!has(device)' 'has(class)' ts in | is_tsv 'ts|args' '1|{"a":"\"b"}' '2|'
	diff in copy
}

# Records that overlap, start together, have no length or never end, in any order at one time.
tangled() {
	python3 -c 'import random, sys
pick = random.Random(sys.argv[1]).choice
print("kind\tts\tdur\tsource\trank\tpid\ttid\tdevice\ttrack\tclass\tname\tlink\targs")
for ts in sorted(pick(range(300)) for _ in range(400)):
    kind = pick(["op", "op", "api", "api", "compute", "range"])
    place = ("", 0, pick("st")) if kind == "compute" else (pick("12"), "", "")
    print(pick(["slice"] * 9 + ["instant"]), ts, pick([0, 1, 1, 2, 3, 5, 8, 40] * 9 + [""]), pick("ab"), "", 1,
          *place, kind, pick("uvwxyz"), "", "", sep="\t")' "$1"
}

@test "sift-records finds self times, outermost calls and overruns as the filters do" {
	for seed in 1 2 3 4 5; do
		tangled $seed >in
		helper sift-records --calls calls --self self --overruns overruns 'ts < 0' ts in >out
		trace-where 'kind == "slice" && (class == "op" || class == "api")' in | trace-cut -x track >nested
		trace-depth --self nested | trace-where 'class == "op"' | trace-stat -g name --value self,dur 2>warned |
			trace-cut -x self_stddev,stddev | diff - <(trace-stat --merge self | trace-cut -x self_stddev,stddev)
		trace-where 'class == "api"' nested | trace-depth | trace-where 'depth == 0' |
			trace-cut source,rank,pid,ts,dur,name,link | diff - calls
		trace-where 'has(dur)' in | trace-gaps --overrun | trace-where 'overrun > 0 && dur > 0' |
			trace-cut source,ts,dur,name,overrun | diff - overruns
		[ "$(wc -l <self)" -gt 2 ] && [ "$(wc -l <calls)" -gt 2 ] && [ "$(wc -l <overruns)" -gt 2 ]
	done
}

@test "sum-gaps adds up the gaps of trace-gaps, by cause and by launcher" {
	for seed in 1 2 3 4 5; do
		tangled $seed | trace-cut -a 'dur=min(dur, 2)' 'launch_ts=ts % 7 == 0 ? "" : ts - ts % 11' 'delay=ts % 5 == 0 ? "" : ts % 3' \
			'api=ts % 2 == 0 ? "launch" : name' op=name 'range=ts < 150 ? "early" : ""' >in
		helper sum-gaps causes in | trace-stat --merge | trace-cut -x wait_stddev,host_wait_stddev >launchers
		trace-gaps -g device --split in 2>warned | trace-where 'wait > 0' | trace-cut -a 'api=has(launch_ts) ? api : "(no launch)"' |
			trace-stat -g range,op,api --value wait,host_wait | trace-cut -x wait_stddev,host_wait_stddev | diff - launchers
		trace-gaps -g device --parts in 2>warned | trace-stat -g cause --value wait | trace-cut -x wait_stddev |
			diff - <(trace-stat --merge causes | trace-cut -x wait_stddev)
		grep -q '(no launch)' launchers
		[ "$(wc -l <causes)" -eq 6 ]
	done
}

@test "sum-path adds up the slices of trace-path that lie in the window" {
	trace-link "$BATS_FILE_TMPDIR/all" >linked
	trace-where 'class == "step"' linked | trace-stat -g source --value ts |
		trace-cut source 'from=ts_min + 1234' 'to=ts_max + 5678' warm_ts=ts_mean >windows
	keys=warm,op,name,bound,unexplained,stack,args
	helper sum-path --frame '^(load batch|forward)$' windows linked | helper keep-first -g $keys --sum count,total |
		trace-sort -k $keys >sums
	trace-path -q --stack linked | trace-join -k source windows | trace-where 'ts + dur > from && ts < to' |
		trace-cut 'warm=ts >= warm_ts' op,name,bound,unexplained 'stack=match(stack, "(load batch|forward)(;|$)")' \
			args 'dur=min(ts + dur, to) - max(ts, from)' 'sized=has(args.bytes)' >slices
	{ trace-where 'sized == 1' slices && trace-where 'sized == 0' slices | trace-cut -a 'args=""'; } | trace-stat -g $keys |
		trace-cut $keys,count,total | trace-sort -k $keys | diff - sums
	grep -q 'load batch.*"bytes"' sums
	sed -i 's/stacks.json/other.json/' windows
	helper sum-path windows linked | is_tsv 'warm|op|name|bound|unexplained|stack|args|count|total'
}

@test "sum-path loses nothing when the names are too many to hold" {
	tsv 'source|from|to|warm_ts' 'a|0|9999999|' >windows
	{ tsv 'ts|dur|source|device|class|name|link|launch_ts' && seq 120000 | sed 's/.*/&0\t10\ta\t0\tcompute\tk&\t\t/'; } |
		helper sum-path windows | helper keep-first --sum count,total | trace-cut count,total | is_tsv 'count|total' '120000|1200000'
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

@test "sum-calls counts each call once, also where the work of two is interleaved" {
	tsv 'source|rank|device|dur|at|op|name' 'a||0|1|5|mm|x' 'a||0|2|7|mm|y' 'a||0|4|5|mm|y' 'a||1|8|5|mm|y' 'a||0||9|mm|x' \
		'a||0|16|5|add|x' 'b||0|32|5|add|x' 'b||0|64|5|add|z' | helper sum-calls call=at kernel=name op |
		trace-stat --merge | trace-sort -k op,kernel | trace-cut op,kernel,count,total,calls_total |
		is_tsv 'op|kernel|count|total|calls_total' 'add|x|2|48|2' 'add|z|1|64|0' 'mm|x|1|1|1' 'mm|y|3|14|2'
}
