#!/usr/bin/env bats
load ../lib/helpers

HEADER='ts|dur|source|pid|tid|device|track|class|name|link|args'

# steps COLUMNS [OPTION...]: those columns of the steps found in standard input. Warnings go to said.
steps() {
	trace-steps "${@:2}" 2>said | trace-where 'class == "step"' | trace-cut "$1" | sed 1d
}

# ranges NAME...: a host range for each, 10 ns apart.
ranges() {
	local name ts=0
	tsv "$HEADER"
	for name; do
		tsv "$((ts += 10))|8|run|1|1||main|range|$name||"
	done
}

# kernels CALL...: a call every 100 ns. Each launches the kernels that it names, 10 ns apart.
kernels() {
	local call name id=0 ts
	tsv "$HEADER"
	for call; do
		ts=$((++id * 100))
		tsv "$ts|2|run|1|1||main|api|launch|launch>$id|"
		for name in $call; do
			tsv "$((ts += 10))|5|run|1||0|stream|compute|$name|launch<$id|"
		done
	done | sort -ns
}

unmarked() {
	python3 "$TESTS/gen/unmarked.py" "$@"
}

@test "each server's range gives its phase, tokens and requests, and is no guess" {
	ranges 'execute_context_1(888_788544)_generation_0(0)' 'execute_context_2(30)_generation_3(3)' \
		'execute_32_context_0(sq0sk0sqsq0sqsk0)_generation_32(sq32sk55086sqsq32sqsk55086)' \
		'execute_context_0(0)_generation_0(0)' 'step[EXTEND bs=15 toks=15360]' 'step[DECODE bs=32 g_sk=9]' \
		'step[MIXED bs=7]' 'step[TARGET_VERIFY bs=2]' 'prefill[bs=2 tok=64 ctx=9]' 'decode[bs=117/128]' |
		steps name,ts,dur,args.phase,args.tokens,args.requests,args.inferred |
		is_tsv 'step#1|10|8|prefill|888|1|0' 'step#2|20|8|mixed|33|5|0' 'step#3|30|8|decode|32|32|0' \
			'step#4|40|8||0|0|0' 'step#5|50|8|prefill|15360|15|0' 'step#6|60|8|decode|32|32|0' \
			'step#7|70|8|mixed||7|0' 'step#8|80|8|||2|0' 'step#9|90|8|prefill|64|2|0' 'step#10|100|8|decode|117|117|0'
	[ ! -s said ]
}

@test "a range that only resembles a server's is no step" {
	ranges execute_model 'execute_context_1(2' 'execute_context_1(2)' 'step[3]' 'decode[]' \
		'execute_context_1(9223372036854775807)_generation_1(1)' | steps name >found
	[ ! -s found ]
}

@test "of nested ranges the outer one counts, each process has its own, and one may never end" {
	tsv "$HEADER" '0|20|run|1|1||t|range|execute_context_0(0)_generation_2(2)||' '1|9|run|1|1||t|range|step[DECODE bs=2]||' \
		'2|9|run|2|2||t|range|step[DECODE bs=5]||' '3|9|run|1||0|s|range|step[DECODE bs=9]||' \
		'20||run|1|1||t|range|step[DECODE bs=3]||' | steps pid,name,dur,args.requests |
		is_tsv '1|step#1|20|2' '2|step#1|9|5' '1|step#2||3'
}

@test "a source that marks steps is left alone, even if they come late, but its neighbour is not" {
	{ ranges 'step[DECODE bs=2]' && tsv '50|5|run|1|1||t|step|ProfilerStep#7||' '60|5|other|1|1||t|range|step[DECODE bs=2]||'; } |
		steps source,name | is_tsv 'run|ProfilerStep#7' 'other|step#1'
}

@test "guessed steps run from launch to launch, and their period is the device's" {
	kernels a b b 'a b' b a b b | steps name,ts,dur,tid,track,args.inferred,args.kernels,args.period_ns |
		is_tsv 'guessed step#1|100|300||guessed steps|1|3|300' 'guessed step#2|400|200||guessed steps|1|3|200' \
			'guessed step#3|600|202||guessed steps|1|3|'
	[ ! -s said ]
}

@test "the cycle with the fewest repeats wins, and step 1 begins before its anchor" {
	kernels a b a b loss a b a b a b loss a b | steps ts,args.kernels | is_tsv '100|7' '800|7'
}

@test "a name that changes with each call is still one kernel" {
	kernels hcom_allReduce__210_0_1 a a hcom_allReduce__210_1_1 a a | steps args.kernels | is_tsv 3 3
}

@test "a part of a step at the end is left out, with a warning" {
	kernels a b c d a b c d a b | steps ts,dur | is_tsv '100|400' '500|400'
	grep -q 'run: the last 2 kernels are no whole step' said
	kernels a b c d a b c d a b c d a b | steps ts | is_tsv 100 500 900
	grep -q 'edges of the guessed steps are shifted' said
}

@test "repeats with something at their ends are steps only with --repeats, which leaves the set-up out" {
	kernels fill a b a b a b sum >run.tsv
	trace-steps run.tsv 2>said | cmp - run.tsv
	grep -q '2 kernels repeat 3 times, but may be a model.s layers.*--repeats' said
	steps name,ts,dur,args.basis --repeats <run.tsv |
		is_tsv 'guessed repeat#1|200|200|repeats' 'guessed repeat#2|400|200|repeats' 'guessed repeat#3|600|200|repeats'
}

@test "a long loop is steps in spite of its set-up" {
	[ "$(unmarked solver 200 | steps args.basis,args.kernels | uniq -c | xargs)" = '200 kernels 3' ]
}

@test "a run with nothing that repeats, or no kernels, is passed on with a warning that -q stops" {
	kernels a b c a d e f g >varied.tsv
	ranges load >host.tsv
	for case in 'varied.tsv|nothing repeats.*record three steps' 'host.tsv|no kernels; record the device'; do
		trace-steps "${case%|*}" 2>said | cmp - "${case%|*}"
		grep -q "run: no steps found.*${case#*|}" said
		trace-steps -q "${case%|*}" 2>&1 | cmp - "${case%|*}"
	done
	tsv "$HEADER" | trace-steps 2>&1 | is_tsv "$HEADER"
}

@test "kernels with no name show no steps" {
	kernels a b a b | trace-cut -a 'name=""' | steps name >found
	[ ! -s found ]
	grep -q 'names no kernels' said
}

@test "with no calls, or with several steps in one graph, the steps lie on the device" {
	kernels a b a b | grep -v api | steps device,ts,dur | is_tsv '0|110|200' '0|310|105'
	kernels 'a b a b' | steps device,ts,dur | is_tsv '0|110|20' '0|130|15'
}

@test "a step begins with the operator if a worker thread makes its call" {
	for n in 1 2 3 4; do
		tsv "${n}00|9|run|1|1||main|op|op|flow>$n|" "${n}20|2|run|1|2||worker|api|launch|launch>$n|" \
			"${n}30|5|run|1||0|s|compute|k$((n % 2))|launch<$n,flow<$n|"
	done | cat <(tsv "$HEADER") - | steps ts,args.kernels | is_tsv '100|2' '300|2'
}

@test "a server with no ranges gets its steps and phases, marked as guesses" {
	unmarked server 6 | trace-where 'class != "range"' | steps args.phase,args.inferred,args.tokens | uniq -c | xargs >found
	[ "$(cat found)" = '1 prefill 1 5 decode 1' ]
}

@test "one pass of a server is one step, with the phase that its launches or names show" {
	local layer='qkv kv_cache mlp'
	kernels "embed $layer $layer $layer sample" | steps args.phase,args.kernels | is_tsv 'decode|11'
	kernels embed "$layer" "$layer" "$layer" sample | steps args.phase | is_tsv mixed
	kernels embed q BatchPrefill q BatchPrefill q BatchPrefill sample | steps args.phase | is_tsv prefill
	kernels embed q kv_cache q kv_cache q kv_cache sample | steps name,args.phase | is_tsv 'guessed step#1|'
}

@test "training that replays a graph has no phase" {
	kernels 'a b c' 'a b c' | steps name,args.phase | is_tsv 'guessed step#1|' 'guessed step#2|'
}

@test "records out of order, a bad link and a missing column are errors" {
	tsv "$HEADER" '5|1|run|1|1||t|api|a||' '4|1|run|1|1||t|api|a||' | is_trouble '-:3:' trace-steps
	tsv "$HEADER" '5|1|run|1|1||t|api|a|launch|' | is_trouble "link 'launch'" trace-steps
	tsv 'ts|dur|name' | is_trouble class trace-steps
}

@test "the steps are those of the simulated runs, whatever the memory, and nothing else changes" {
	property steps
}
