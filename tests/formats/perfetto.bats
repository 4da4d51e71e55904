#!/usr/bin/env bats
load ../lib/helpers

# Writes the packets that a Python expression lists, with tests/gen/protobuf.py's names.
packets() {
	python3 -c "import sys, zlib; from protobuf import *; sys.stdout.buffer.write(b''.join([$1]))"
}

dump() {
	packets "$2" | trace-dump 2>said | trace-cut "$1"
}

@test "tracks take their process and thread from descriptors, which may come last" {
	dump name,pid,process,tid,track "
		event(1, INSTANT, 2, 'a'), event(2, INSTANT, 3, 'b'), event(3, INSTANT, 4, 'c'), event(4, INSTANT, 5, 'd'),
		event(5, INSTANT, 6, 'e'), track(3, name='q', parent=1), track(4, name='q', parent=1), track(5, parent=2),
		track(6, parent=6), thread(2, 10, 11, 'main'), process(1, 10, 'app')" |
		is_tsv 'name|pid|process|tid|track' 'a|10|app|11|main' 'b|10|app||q' 'c|10|app||q #2' 'd|10|app|11|d' 'e||||e'
}

@test "slices pair after sorting; an end out of turn cuts those above it short" {
	dump name,dur,depth "
		event(2, BEGIN, 1, 'inner'), event(3, END, 1), event(1, BEGIN, 1, 'outer'), event(4, END, 1), event(5, END, 1),
		event(10, BEGIN, 1, 'a'), event(12, BEGIN, 1, 'b'), event(15, END, 1, 'a'), event(20, BEGIN, 1, 'open')" |
		is_tsv 'name|dur|depth' 'outer|3|0' 'inner|1|1' 'a|5|0' 'b|3|1' 'open||0'
}

@test "slices that are paired as they are read are those that sorting gives" {
	property early_pairs
}

@test "interned names and defaults belong to a sequence, and lost state drops what needs it" {
	dump name,track "
		packet(field(13, 1), field(12, field(2, field(1, 1) + field(2, 'one'))), field(59, field(11, field(11, 7)))),
		packet(field(13, 1), field(12, field(2, field(1, 1) + field(2, 'two'))), sequence=2), track(7, name='t'),
		event(1, INSTANT, None, None, field(10, 1)), event(2, INSTANT, 8, None, field(10, 1), sequence=2),
		packet(field(42, 1)), event(3, INSTANT, 7, None, field(10, 1), around=field(13, 2))" |
		is_tsv 'name|track' 'one|t' 'two|two'
	grep -q 'left out packets that depend on lost ones (1)' said
}

@test "clocks convert through snapshots, incremental ones in two hops, and --epoch uses real time" {
	packets "
		packet(field(6, field(1, field(1, 6) + field(2, 9000)) + field(1, field(1, 3) + field(2, 1000)) +
			field(1, field(1, 1) + field(2, 1700000000000009000)))),
		packet(field(6, field(1, field(1, 3) + field(2, 2000)) +
			field(1, field(1, 64) + field(2, 5) + field(3, 1) + field(4, 1000)))),
		event(1500, INSTANT, 1, 'mono', around=field(58, 3)), event(2, INSTANT, 1, 'delta', around=field(58, 64)),
		event(1, INSTANT, 1, 'again', around=field(58, 64)), event(0, INSTANT, 1, 'us', field(16, 7)),
		event(5, INSTANT, 1, 'nowhere', around=field(58, 5)), event(-5000, INSTANT, 1, 'wrapped')" >in
	trace-dump in 2>said | cut -f 2,14 | is_tsv 'ts|name' '9500|mono' '12000|delta' '13000|again' '15000|us'
	grep -q "no time on the trace's clock (1)" said
	grep -q 'past what 64 signed bits hold was dropped (1 time)' said
	trace-dump --epoch in 2>said | sed -n 2p | cut -f 2 | is_tsv 1700000000000009500
}

@test "counters are multiplied, summed if incremental, and dropped on a track that is none" {
	dump kind,name,value "
		track(2, field(8, field(5, 1)), name='summed'), event(1, COUNTER, 1, None, field(30, 2)),
		event(2, COUNTER, 2, None, field(30, 5)), event(3, COUNTER, 2, None, field(44, -1.5)),
		event(4, COUNTER, 3, None, field(30, 1)), event(5, COUNTER, 1, None, field(44, float('nan'))),
		event(6, INSTANT, 3, 'i', field(31, 1), field(12, 3)), track(1, field(8, field(4, 1024)), name='scaled')" |
		is_tsv 'kind|name|value' 'counter|scaled|2048' 'counter|summed|5' 'counter|summed|3.5' 'counter|scaled|' \
			'instant|i|' 'counter|scaled|3072'
}

@test "annotations are flattened, an end's join its begin's, and of a repeated key the last stays" {
	dump args "
		event(1, BEGIN, 1, 'a', annotation('a.b', 1), annotation('twice', 1), annotation('twice', b'\\xff'),
			field(4, field(10, 'd') + field(11, field(10, 'k') + field(12, field(3, 2**64 - 1)))),
			field(4, field(10, 'j') + field(9, '{\"p\": [true]}')), field(4, field(10, 'p') + field(7, 255))),
		event(2, END, 1, None, annotation('a.b', -0.5))" |
		is_tsv args '{"debug.a_b":-0.5,"debug.twice":"�","debug.d.k[0]":18446744073709551615,"debug.j.p[0]":true,"debug.p":"0xff"}'
}

@test "a flow is a chain by time, and a terminating id frees it" {
	dump name,link "
		event(2, INSTANT, 2, 'b', fixed(47, 9)), event(1, INSTANT, 1, 'a', fixed(47, 9)), event(3, BEGIN, 1, 'c'),
		event(4, END, 1, None, fixed(48, 9)), event(5, INSTANT, 1, 'stray', fixed(48, 9)), event(6, INSTANT, 1, 'new', fixed(47, 9))" |
		is_tsv 'name|link' 'a|flow>9' 'b|flow<9,flow>9#2' 'c|flow<9#2' 'stray|' 'new|flow>9#3'
}

@test "legacy events mean what they do in JSON" {
	dump name,dur,tid,track "thread(1, 10, 11, 'main'),
		event(1, None, 0, 'x', field(6, field(2, ord('X')) + field(3, 2))),
		event(2, None, None, 'async', field(6, field(2, ord('b')) + field(6, 5))),
		event(7, None, None, 'async', field(6, field(2, ord('e')) + field(6, 5))),
		event(8, None, None, 'mark', field(6, field(2, ord('R')) + field(19, 12)))" |
		is_tsv 'name|dur|tid|track' 'x|2000|11|main' 'async|5||async' 'mark|0|12|thread 12'
}

@test "compressed packets take their place in the stream, and a stray NUL is skipped" {
	packets "event(2, END, 1)" | zstd -q >packed
	dump name,dur "event(0, INSTANT, 1, 'i'), b'\\0', packet(field(50, zlib.compress(event(1, BEGIN, 1, 'a')))),
		packet(field(133, open('packed', 'rb').read()))" | is_tsv 'name|dur' 'i|0' 'a|1'
}

@test "atrace markers give slices, async slices, instants and counters" {
	packets "packet(field(1, b''.join(field(2, field(1, ts) + field(2, 11) + field(3, field(2, text + '\\n'))) for ts, text in
		enumerate(['B|10|a:b', 'S|10|load|7', 'I|10|i', 'E', 'C|10|heap|5', 'F|10|load|7', 'G|10|t|g|1', 'H|10|t|1', 'other']))))" >in
	trace-dump in 2>said | trace-cut name,dur,pid,tid,track,value | is_tsv 'name|dur|pid|tid|track|value' \
		'a:b|3|10|11|thread 11|' 'load|4|10||load|' 'i|0|10|11|thread 11|' 'heap|0|10||heap|5' 'g|1|10||t|'
	grep -q 'no atrace markers (1)' said
}

@test "ROCm's categories give class, device and launch links, whichever clock is ahead" {
	dump name,tid,device,class,link,args.bytes "process(1, 10, 'app'), track(2, name='THREAD 1 (11)', parent=1),
		track(3, name='COPY to AGENT [0] THREAD [0] (CPU)', parent=1), track(4, name='GPU Kernel Dispatch [2] Queue 1', parent=1),
		event(2, BEGIN, 2, 'hipMemcpy', fixed(47, 2**63 + 1), category='hip_api'),
		event(1, BEGIN, 3, 'MEMORY_COPY_DEVICE_TO_HOST', fixed(47, 2**63 + 1), annotation('src_agent', 'Agent-4'),
			annotation('dst_agent', 0), annotation('copy_bytes', 64), category='memory_copy'),
		event(3, BEGIN, 4, 'ncclKernel', category='rocm_kernel_dispatch')" |
		is_tsv 'name|tid|device|class|link|args.bytes' 'MEMORY_COPY_DEVICE_TO_HOST||4|memory|launch<9223372036854775809|64' \
			'hipMemcpy|11||api|launch>9223372036854775809|' 'ncclKernel||2|comm||'
}

@test "packets of other kinds are left out with one warning" {
	dump name "packet(field(7, b'')), packet(field(7, b'')), packet(field(39, b'')), event(1, INSTANT, 1, 'a')" | is_tsv name a
	[ "$(cat said)" = 'trace-dump: -: warning: left out packets with TracePacket field 7 (2), packets with TracePacket field 39 (1)' ]
}

@test "a first packet that starts like JSON is still Perfetto, and a corrupt one is trouble" {
	dump dur "event(1, INSTANT, 1, 'x' * 110)" | is_tsv dur 0
	packets "event(1, INSTANT, 1, 'x' * 110)[1:2]" | grep -q '{'
	packets "event(1, INSTANT, 1, 'a'), packet(field(11, b'\\x22\\x7f'))" >in
	is_trouble "in:byte 16: the packet is corrupt" trace-dump in
}

@test "shuffled, nested slices come back with their lengths and depths, also through disk" {
	property pairing
}

@test "kernels of two GPUs on one track keep their own lengths, and a correlation of 0 is no link" {
	dump name,dur,depth,device,link "track(1, name='STREAM [0]'), *(event(ts, BEGIN, 1, name, fixed(47, 64 ^ id), annotation('corr_id', id),
			annotation('delta_ns', dur), annotation('agent', agent), category='kernel_dispatch') + event(ts + dur, END, 1, category='kernel_dispatch')
		for ts, dur, name, agent, id in [(1, 10, 'a', 'GPU-0', 1), (6, 15, 'b', 'GPU-1', 0)])" |
		is_tsv 'name|dur|depth|device|link' 'a|10|0|0|launch<65' 'b|15|0|1|'
}

@test "each machine has its own processes, tracks, interned names and links" {
	dump name,rank,pid,process,link "*(packet(field(98, machine), body) for machine, name in [(None, 'host'), (7, 'guest')] for body in [
			field(13, 1) + field(12, field(2, field(1, 1) + field(2, 'nccl_' + name))) + field(60, field(1, 1) + field(3, field(1, 42) + field(6, name)))]),
		*(event(1, INSTANT, 1, None, field(10, 1), fixed(47, 3), category='kernel_dispatch', around=field(98, machine)) for machine in [None, 7])" |
		is_tsv 'name|rank|pid|process|link' 'nccl_host|0|42|host|launch<3' 'nccl_guest|1|42|guest|launch<7.3'
	grep -q 'several machines' said
}

@test "PyTorch's export gives operators, calls, kernels, copies, ranges and counters" {
	packets '*pytorch_export()' | trace-dump 2>said >all
	[ ! -s said ]
	trace-cut name,dur,pid,device,track,class,value,link all | sed 1d | is_tsv 'ProfilerStep#1|800|10||main|step||' \
		'aten::mm|90|10||main|op||' 'cudaLaunchKernel|30|10||main|api||launch>2' 'forward|300|10|1|[7] stream 7 ranges|range||' \
		'gemm|50|10|1|[7] stream 7|compute||launch<2' 'Memcpy|60|10|1|[7] stream 7|memory||' \
		'ncclDevKernel|70|10|1|[7] stream 7|comm||' 'HostNode|5|10|1|[7] stream 7|||' 'Power (W)|0||1|Power (W)||71.5|'
	trace-link all | trace-where 'work()' | trace-cut op,args.grid,args.registers,args.bytes,args.collective,args.group_size |
		sed 1d | is_tsv 'aten::mm|[4,2,1]|96|||' '|||64||' '|||32|all_reduce|4'
	trace-where 'class == "op"' all | trace-cut 'dims=args["Input Dims"]' | is_tsv dims '[[8,4],[]]'
}

@test "a driver's listed queues, stages and counters are named, and an event links to the stages that it lists" {
	dump name,pid,device,track,class,value,link "
		packet(field(53, field(7, field(1, field(1, 99) + field(2, 10)) + field(2, field(1, 'gfx')) + field(3, field(1, 'pass')) + field(3, field(1, 'compute'))))),
		packet(field(52, field(1, interned(1, 5, field(2, 'busy'))))), event(1, INSTANT, 1, 'submit', field(3000, field(1, 8))),
		stage(2, 9, field(1, 7), field(3, 0), field(4, 0), field(5, 99)), stage(3, 1, field(1, 8), field(3, 1), field(4, 1)),
		packet(field(8, 4), field(52, field(3, 2) + field(2, field(1, 5) + field(2, -3)) + field(2, field(1, 6) + field(2, 1))))" | sed 1d |
		is_tsv 'submit|||submit|api||launch>8' 'pass|10|0|gfx|||' 'compute||0|queue 1|compute||launch<8' 'busy||2|busy||-3|' \
			'GPU counter 6||2|GPU counter 6||1|'
}
