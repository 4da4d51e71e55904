#!/usr/bin/env bats
load ../lib/helpers

HEADER='ts|dur|tid|device|track|class|name|link|args'

# link 'OPTIONS' COLUMNS RECORD...: those columns of the device records.
link() {
	eval "tsv \"\$HEADER\" \"\${@:3}\" | trace-link $1" | trace-where 'has(device)' | trace-cut "$2"
}

@test "work gets its call, operator, range and step; the outer call is the api" {
	link '' launch_ts,delay,api,op,range,step '0|100|1||t|step|ProfilerStep#7||' '1|90|1||t|range|fwd||' \
		'2|50|1||t|op|linear||' '3|20|1||t|op|mm||' '4|9|1||t|api|hipLaunch||' '5|2|1||t|api|hsa_signal|launch>1|' \
		'6|1||0|s|compute|early|launch<1|' '200|5||0|s|compute|late|launch<1|' '300|5||0|s|compute|lost|launch<2|' |
		is_tsv 'launch_ts|delay|api|op|range|step' '5|-1|hipLaunch|mm|fwd|7' '5|193|hipLaunch|mm|fwd|7' '|||||'
}

@test "a device clock that lags gives a negative delay" {
	link '' delay '0|5||0|s|compute|k|launch<1|' '100|10|1||t|api|call|launch>1|' | is_tsv delay -110
}

@test "a thread with no range borrows one, and host records get op, range and step" {
	tsv "$HEADER" '0|50|1||t|step|warm up||' '1|20|1||t|range|backward||' '2|5|2||u|op|MmBackward||' '60|9|1||t|step|again||' |
		trace-link | trace-cut op,range,step | is_tsv 'op|range|step' '||1' '|backward|1' 'MmBackward|backward|1' '||2'
}

@test "--step names the ranges that are steps" {
	link '--step ^iter' step,range '0|9|1||t|range|iter 12||' '1|1|1||t|api|call|launch>1|' '20|1||0|s|compute|k|launch<1|' |
		is_tsv 'step|range' '12|'
}

@test "a --step that names no slice gets a warning" {
	tsv "$HEADER" '0|9|1||t|range|iter 12||' >in
	trace-link --step '^Iter' in 2>&1 >/dev/null | is_tsv 'trace-link: warning: --step matches the name of no host slice'
	[ -z "$(trace-link --step '^iter' in 2>&1 >/dev/null)" ]
}

@test "the operator is found through a queue, or through a flow straight to the work" {
	link --stack name,op,step,stack '0|10|1||p|step|s1||' '1|5|1||p|op|add||' '2|1|1||p||Enqueue|queue>1|' '7|2|1||p|op|mul|flow>9|' \
		'20|9|2||p||Dequeue|queue<1|' '21|1|2||c|api|launch|launch>5|' '30|1||0|s|compute|queued|launch<5|' \
		'40|1||0|s|compute|direct|launch<6,flow<9|' |
		is_tsv 'name|op|step|stack' 'queued|add|1|s1;add;Enqueue;Dequeue;launch' 'direct|mul|1|s1;mul'
}

@test "--carry hands a column from the operator to its work, and --forward credits backward work" {
	link "--stack --forward --carry 'n=args.dims[0] * 2' --carry args.dims" op,forward_op,stack,n,args.dims \
		'0|20|1||t||Module: a;b||' '1|9|1||t|op|mm|fwdbwd>1|{"dims":[4]}' '2|1|1||t|api|call|launch>1|' \
		'5|1||0|s|compute|k|launch<1|' '30|9|2||u|op|MmBackward|fwdbwd<1|' '31|5|2||u|op|mm||{"dims":[8]}' \
		'32|1|2||u|api|call|launch>2|' '40|1||0|s|compute|k|launch<2|' |
		is_tsv 'op|forward_op|stack|n|args.dims' 'mm||Module: a:b;mm;call|8|[4]' 'mm|mm|Module: a:b;mm|16|[8]'
}

@test "--pairs lists both ends of each link that has them" {
	tsv "$HEADER" '1|2|1||t|api|call|launch>1,flow>1|' '5|1||0|s|compute|a|launch<1|' '7|1||0|s|compute|b|launch<1|' \
		'9|1||0|s|compute|c|launch<2|' | trace-link --pairs launch | trace-cut id,from_name,from_ts,from_tid,to_name,to_dur,to_track |
		is_tsv 'id|from_name|from_ts|from_tid|to_name|to_dur|to_track' '1|call|1|1|a|1|s' '1|call|1|1|b|1|s'
}

@test "a malformed link, or a --carry that would overwrite a column, is trouble" {
	tsv "$HEADER" '1|2|1||t|api|call|launch|' >in
	is_trouble "in:2: link 'launch' is neither" trace-link in
	is_trouble "--carry would overwrite 'name'" trace-link --carry name in
	is_trouble "--carry would overwrite 'op'" trace-link --carry op=1 in
}

@test "links agree with a naive model, also on disk, and time by shape or stack adds up" {
	property link
}

@test "a trace without shapes or stacks gets the profiler's option to turn on" {
	options=(--stack --carry 'shape=args["Input Dims"]')
	tsv "$HEADER" '1|2|1||t|op|mm||' | trace-link "${options[@]}" 2>said >/dev/null
	grep -q 'record_shapes=True' said
	grep -q 'with_stack=True' said
	trace-dump "$SAMPLE" | trace-link "${options[@]}" 2>said >/dev/null
	[ ! -s said ]
}

@test "a helper thread takes the main thread's range, never that of a loader beside it" {
	tsv 'ts|dur|pid|tid|device|class|name|link' '0|5|7|8||range|early load|' '1|20|7|7||range|backward|' \
		'6|90|7|8||range|load|' '7|1|7|9||op|MmBackward|' '30|1|7|9||op|AddBackward|' '40|1|7|7||op|item|' |
		trace-link | trace-where 'class == "op"' | trace-cut op,range | is_tsv 'op|range' 'MmBackward|backward' 'AddBackward|' 'item|'
}

@test "--forward leaves recomputed forward work its own stack" {
	link '--forward --stack 2>/dev/null' name,forward_op,stack '0|5|1||t|op|relu|fwdbwd>1|' \
		'10|50|2||u|op|ReluBackward|fwdbwd<1|{"Sequence number":4,"Fwd thread id":1}' \
		'11|9|2||u|op|conv2d||{"Sequence number":9,"Fwd thread id":0}' '12|5|2||u|op|cudnn||' '13|1|2||u|api|call|launch>1|' \
		'30|9|2||u|op|threshold||{"Sequence number":-1,"Fwd thread id":0}' '31|1|2||u|api|call|launch>2|' \
		'70|1||0|s|compute|again|launch<1|' '80|1||0|s|compute|gradient|launch<2|' |
		is_tsv 'name|forward_op|stack' 'again||ReluBackward;conv2d;cudnn;call' 'gradient|relu|relu'
}

@test "--top gives the operator that the model called, past wrappers, and --carry-top computes on it" {
	link "--carry-top n=args.n --carry m=args.n" name,op,top_op,top_op_ts,n,m \
		'0|50|1||t|op|Torch-Compiled Region: 0/0||' '1|40|1||t|op|CompiledFunction||' '2|9|1||t|op|aten::linear||{"n":1}' \
		'3|5|1||t|op|aten::mm||{"n":2}' '4|1|1||t|api|call|launch>1|' '20|9|1||t|op|aten::linear||{"n":3}' \
		'21|1|1||t|api|call|launch>2|' '35|1|1||t|api|call|launch>3|' '60|1|1||t|api|call|launch>4|' \
		'70|1||0|s|compute|a|launch<1|' '71|1||0|s|compute|b|launch<2|' '72|1||0|s|compute|c|launch<3|' '73|1||0|s|compute|d|launch<4|' |
		is_tsv 'name|op|top_op|top_op_ts|n|m' 'a|aten::mm|aten::linear|2|1|2' 'b|aten::linear|aten::linear|20|3|3' \
			'c|CompiledFunction|CompiledFunction|1||' 'd|||||'
}

@test "--top, --module and --phase reach work through a queue" {
	link '--top --module --phase' op,top_op,module,phase '0|10|1||p|step|s1||{"phase":"decode"}' '1|8|1||p||nn.Module: Net_0||' \
		'2|6|1||p||nn.Module: Linear_3||' '3|4|1||p|op|linear||' '4|1|1||p||Enqueue|queue>1|' '15|20|1||p|step|s2||{"phase":"prefill"}' \
		'20|9|2||p||Dequeue|queue<1|' '21|5|2||c|op|aclnnMm||' '22|1|2||c|api|launch|launch>5|' '30|1||0|s|compute|k|launch<5|' |
		is_tsv 'op|top_op|module|phase' 'aclnnMm|linear|Net_0/Linear_3|decode'
}

@test "with --forward, backward work has the module and top operator of its forward operator" {
	link '--module --forward --top' module,forward_top_op '0|20|1||t||nn.Module: Net_0||' '1|2|1||t||nn.Module: Ended_0||' \
		'4|11|1||t|op|linear||' '5|9|1||t|op|mm|fwdbwd>1|' \
		'30|9|2||u|op|MmBackward|fwdbwd<1|' '32|1|2||u|api|call|launch>2|' '40|1||0|s|compute|k|launch<2|' | is_tsv 'module|forward_top_op' 'Net_0|linear'
}

@test "a trace without modules or phases gets a warning that says how to have them" {
	tsv "$HEADER" '1|2|1||t|step|s1||' | trace-link --module --phase 2>said >/dev/null
	grep -q 'no modules.*with_stack=True' said
	grep -q 'no step has a phase; trace-steps' said
}

@test "--work writes what a selection of the work would keep, also through a queue" {
	trace-dump "$SAMPLE" >sample
	tsv "$HEADER" '1|5|1||p|op|add||' '2|1|1||p||Enqueue|queue>1|' '20|9|2||p||Dequeue|queue<1|' '21|1|2||c|api|launch|launch>5|' \
		'30|1||0|s|compute|queued|launch<5|' '31|1||0|s|sync|wait|launch<5|' >queued
	for file in sample queued; do
		trace-link --work --top --forward $file | cmp - <(trace-link --top --forward $file | trace-where 'work()')
	done
}

# captured START OP:KERNEL:SIZE...: the records of one capture, an operator for each launch.
captured() {
	local ts=$1 op kernel size
	shift
	echo "$ts|1|1||t|api|hipStreamBeginCapture||"
	for node; do
		IFS=: read -r op kernel size <<<"$node"
		ts=$((ts + 10))
		echo "$ts|5|1||t|op|$op||{\"size\":${size:-1},\"type\":\"half\"}"
		echo "$((ts + 1))|2|1||t|api|hipLaunchKernel|launch>$ts|${kernel:+{\"kernel\":\"$kernel\"\}}"
	done
	echo "$((ts + 9))|1|1||t|api|hipStreamEndCapture||"
}

# replayed START KERNEL[:STREAM]...
replayed() {
	local start=$1 ts=$1 kernel stream
	shift
	echo "$ts|1|1||t|api|hipGraphLaunch|launch>$start|"
	for node; do
		IFS=: read -r kernel stream <<<"$node"
		ts=$((ts + 10))
		echo "$ts|5||0|${stream:-s}|compute|$kernel|launch<$start|"
	done
}

with_header() {
	tsv "$HEADER" && tr '|' '\t'
}

# The columns of the work in `run`, linked with the graphs in `capture`.
through_capture() {
	trace-link --capture capture --carry args.size,args.type "${@:2}" run 2>said | trace-where 'work()' | trace-cut "$1"
}

@test "--capture gives each replay the operators of the graph that it fits, and keeps its step" {
	{ captured 0 mm:gemm:8 mm:gemm:16 add:plus && captured 100 relu:max; } | with_header >capture
	{ echo '990|999|1||t|step|s7||' && replayed 1000 gemm gemm plus && replayed 1100 max && replayed 1200 gemm gemm plus; } | with_header >run
	through_capture op,args.size,top_op_ts,step,api --top | is_tsv 'op|args.size|top_op_ts|step|api' \
		'mm|8|1010|7|hipGraphLaunch' 'mm|16|1020|7|hipGraphLaunch' 'add|1|1030|7|hipGraphLaunch' 'relu|1|1110|7|hipGraphLaunch' \
		'mm|8|1210|7|hipGraphLaunch' 'mm|16|1220|7|hipGraphLaunch' 'add|1|1230|7|hipGraphLaunch'
	[ ! -s said ]
}

@test "--capture takes a trace, a pipe of records, or - for the input itself" {
	captured 0 mm:gemm | with_header >capture
	replayed 1000 gemm | with_header >run
	trace-link --capture capture run >wanted
	grep -qw mm wanted
	tx-format -t jsonl capture | gzip >capture.gz
	trace-link --capture capture.gz run | cmp - wanted
	trace-link --capture <(cat capture) run | cmp - wanted
	trace-link --capture - capture run | tail -n 1 | cmp - <(tail -n 1 wanted)
}

@test "--capture gives nothing to a replay whose kernels differ, and says how they do" {
	captured 0 mm:gemm add:plus | with_header >capture
	{ replayed 1000 gemm minus && replayed 1100 gemm && replayed 1200 plus gemm && replayed 1300 gemm plus; } | with_header >run
	through_capture name,op | is_tsv 'name|op' 'gemm|' 'minus|' 'gemm|' 'plus|' 'gemm|' 'gemm|mm' 'plus|add'
	grep -q "3 of 4 replays fit no captured graph.* kernel 2 is 'minus' in place of 'plus'; record the capture with" said
}

@test "a replay that fits several graphs gets what they agree on" {
	{ captured 0 mm:gemm:8 add:plus && captured 100 mm:gemm:16 sum:plus; } | with_header >capture
	replayed 1000 gemm plus | with_header >run
	through_capture op,args.size,args.type | is_tsv 'op|args.size|args.type' 'mm||half' '||'
	grep -q 'fit several captured graphs' said
}

@test "branches of a graph may start in any order, but racing kernels of one name get nothing" {
	captured 0 mm:gemm add:plus sum:plus relu:max pool:max | with_header >capture
	replayed 1000 plus:a gemm:b plus:a max:a max:b | with_header >run
	through_capture name,op | is_tsv 'name|op' 'plus|add' 'gemm|mm' 'plus|sum' 'max|' 'max|'
	grep -q 'several streams in an unknown order' said
}

@test "a capture that names no kernels is matched by their number on one stream, with a warning" {
	captured 0 mm add | with_header >capture
	{ replayed 1000 x y && replayed 1100 x y z && replayed 1200 x:a y:b; } | with_header >run
	through_capture name,op | is_tsv 'name|op' 'x|mm' 'y|add' 'x|' 'y|' 'z|' 'x|' 'y|'
	grep -q 'does not name its kernels' said
}

@test "a graph has the copies and backward work of its capture, and no inner call or work that ran" {
	tsv "$HEADER" '0|1|1||t|api|cudaStreamBeginCapture||' '1|9|1||t||nn.Module: Net_0||' '2|7|1||t|op|mm|fwdbwd>1|' \
		'3|2|1||t|api|cudaLaunchKernel|launch>1|' '4|1|1||t|api|cuLaunchKernel||' '6|1|1||t|api|cudaMemsetAsync|launch>2|' \
		'11|1|3||v|api|cudaLaunchKernel|launch>3|' '12|1||0|s|compute|beside|launch<3|' '20|9|2||u|op|MmBackward|fwdbwd<1|' \
		'21|1|2||u|api|cudaLaunchKernel|launch>4|' '30|1|1||t|api|cudaStreamEndCapture||' >capture
	{ replayed 1000 x y && echo '1030|1||0|s|memory|Memset|launch<1000|'; } | with_header >run
	through_capture op,top_op_ts,forward_op,module,stack --top --forward --module --stack | is_tsv 'op|top_op_ts|forward_op|module|stack' \
		'mm|1010||Net_0|nn.Module: Net_0;mm;cudaLaunchKernel' 'MmBackward|1020|mm|Net_0|nn.Module: Net_0;mm' \
		'mm|1010||Net_0|nn.Module: Net_0;mm;cudaMemsetAsync'
}

@test "--capture says what to record if a file holds no whole capture, or nothing is replayed" {
	captured 0 mm:gemm | with_header >capture
	replayed 1000 gemm | with_header >run
	sed '$d' capture >unended
	is_trouble 'unended: holds no capture of a graph; profile the host while' trace-link --capture unended run
	is_trouble 'absent: No such file' trace-link --capture absent run
	tx-format -t chrome capture | head -c 400 >cut.json
	is_trouble cut.json trace-link --capture cut.json run
	trace-link --capture - run 2>&1 >/dev/null | grep -q 'the trace holds no capture'
	trace-link --capture capture capture 2>&1 >/dev/null | grep -q 'replays no graph'
}

@test "many replays of many graphs agree with a naive model, also on disk" {
	property capture
}
