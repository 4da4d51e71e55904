#!/usr/bin/env bats
# Leaving out the short Python frames, the fwdbwd links and the allocations of a PyTorch trace.
load ../lib/helpers
load ../lib/events

@test "--min-frame leaves out only short Python frames, on any number of threads, and counts them" {
	python3 "$TESTS/gen/with_stacks.py" --steps 3 --layers 28 >in.json
	short='category == "python_function" && dur < 15us'
	trace-dump in.json >all
	for threads in 1 3; do
		trace-dump -j $threads --min-frame 15us --warnings warnings in.json 2>said >kept
		[ ! -s said ]
		trace-where "!($short)" kept | cmp - <(trace-where "!($short)" all)
		trace-where "$short" kept | wc -l | is_tsv 2
		trace-cut source,kind,count warnings | is_tsv 'source|kind|count' "in.json|short-frames|$(($(wc -l <all) - $(wc -l <kept)))"
	done
}

@test "--min-frame keeps a frame that has a fault or a flow, and one in each half second" {
	trace 'python_function first 100 1' 'python_function dropped 102 1' 'python_function long 104 2' 'python_function lost 0 1' \
		'python_function backwards 110 -1' 'python_function tied 120 1 "bind_id":1,"flow_out":true' 'cpu_op op 130 1' \
		'python_function dropped 500099 1' 'python_function later 500100 1' >in.json
	trace-dump --min-frame 2us in.json 2>said | trace-cut name | is_tsv name lost first long backwards tied op later
}

@test "--no-fwdbwd leaves out those links and nothing else" {
	python3 "$TESTS/gen/pytorch.py" --steps 10 >in.json
	trace-dump in.json >all
	grep -q 'fwdbwd<' all
	sed -E 's/fwdbwd[<>][0-9]+//' all >wanted
	for threads in 1 3; do
		trace-dump -j $threads --no-fwdbwd in.json | cmp - wanted
	done
}

@test "--no-allocations leaves out only those instants, and a report counts them all the same" {
	python3 "$TESTS/gen/pytorch.py" --steps 20 --layers 28 >in.json
	trace-dump in.json >all
	for threads in 1 3; do
		trace-dump -j $threads --no-allocations --warnings warnings in.json >kept
		grep -vF '[memory]' kept | cmp - <(grep -vF '[memory]' all)
		grep -cF '[memory]' kept | is_tsv 2
		trace-cut kind,count warnings | is_tsv 'kind|count' "allocations|$(($(wc -l <all) - $(wc -l <kept)))"
	done
	trace-report in.json >report
	grep "^instant  *$(grep -c ^instant all)$" report
	run -1 grep warning report
}
