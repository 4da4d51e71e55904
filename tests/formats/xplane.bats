#!/usr/bin/env bats
# The XPlane files of JAX and TensorFlow, and the JSON beside them.
# shellcheck disable=SC2016 # a Python frame's name starts with a dollar
load ../lib/helpers
load ../lib/chrome

# Writes the bytes of a Python expression, in which `gpu` and `host` are planes.
space() {
	python3 -c "import sys; from xplane import *
gpu, host = Plane('/device:GPU:3'), Plane('/host:CPU')
sys.stdout.buffer.write($1)"
}

@test "a GPU's streams have its work, tied to the calls and steps of the host" {
	python3 "$TESTS/gen/xplane.py" 2 | trace-dump | trace-link | trace-where 'work() && step == 1' |
		trace-cut ts,dur,device,class,api,range,args.hlo_op,args.bytes,args.collective |
		is_tsv 'ts|dur|device|class|api|range|args.hlo_op|args.bytes|args.collective' \
			'1020000|40000|0|memory|cuLaunchKernel|PjitFunction(train_step)||524288|' \
			'1062000|500000|0|compute|cuLaunchKernel|PjitFunction(train_step)|custom-call.3||' \
			'1564000|120000|0|compute|cuLaunchKernel|PjitFunction(train_step)|loop_add_fusion||' \
			'1686000|200000|0|comm|cuLaunchKernel|PjitFunction(train_step)|all-reduce-start.1||all_reduce'
}

@test "a TPU's operations have the class of their category, and the launch of their program" {
	space 'b"".join(tpu())' | trace-dump >out
	trace-where 'device == 1' out | trace-cut ts,dur,class,name,value,link,args.collective |
		is_tsv 'ts|dur|class|name|value|link|args.collective' '5|0||P State|3||' '10|20|range|jit_f||launch<1.7|' \
			'10|2||while.1||launch<1.7|' '12|2|compute|fusion.2||launch<1.7|' '14|2|comm|psum||launch<1.7|all_reduce' \
			'16|2|comm|all-gather-done||launch<1.7|all_gather' '18|2|memory|copy-done.3||launch<1.7|' '90|0|compute|fusion.2|||'
	trace-where 'class == "api"' out | trace-cut link |
		is_tsv link 'launch>0.7,flow>4.18446744073709551615' 'launch>1.7,flow>4.18446744073709551615'
}

@test "only a device's plane has work, and only once" {
	space 'gpu.line(1, "Stream #1", gpu.event("k", 1000, 1000, kernel_details="", correlation_id=0))
		.line(-5, "XLA Ops", gpu.event("k", 2000, 1000, kernel_details="")).bytes()
		+ host.line(-7, None, host.event("k", 3000, 1000, kernel_details="", correlation_id=0),
			host.event(host.kind("a/b:Mul", "Mul"), 4000, 1000), host.event("$f.py:1 f", 5000, 1000),
			host.event("mark", 6000, 0)).bytes()
		+ (other := Plane("/device:CUSTOM:0")).line(1, "a", other.event("x", 7000, 1000), display="b").bytes()' |
		trace-dump | trace-cut kind,tid,device,track,class,link |
		is_tsv 'kind|tid|device|track|class|link' 'slice||3|Stream #1|compute|' 'slice||3|XLA Ops||' 'slice|-7||thread -7|api|' \
			'slice|-7||thread -7|op|' 'slice|-7||thread -7||' 'instant|-7||thread -7||' 'slice|||/device:CUSTOM:0 b||'
}

@test "stats of each type go to args, an event's own win, and private ones stay out" {
	space 'host.line(1, "t", host.event(host.kind("long", "n", a=1, b=2), 0, 1, a=-3, c=0.5, d=Unsigned(2**63),
		e="\t", f=Interned("g"), h=b"x", _i=1, j=float("nan"))).bytes()
		+ (programs := Plane("/host:metadata")).line(1, "t", programs.event("secret", 0, 1)).bytes() + field(4, "secret")' |
		trace-dump >out
	cut -f 14,17 out | is_tsv 'name|args' \
		'n|{"long_name":"long","a":-3,"b":2,"c":0.5,"d":9223372036854775808,"e":"\u0009","f":"g","j":"nan"}'
	run -1 grep secret out
}

@test "times count from a line's base, which may be Unix time, and --epoch adds the profile's start" {
	space 'host.line(1, "t", host.event("a", -1, 1002), base_ns=1700000000 * 10**9).bytes()' | trace-dump | trace-cut ts,dur |
		is_tsv 'ts|dur' '1699999999999999999|2'
	python3 "$TESTS/gen/xplane.py" 1 | trace-dump --epoch | trace-where 'class == "step"' | trace-cut ts,name |
		is_tsv 'ts|name' '1760000000000000000|train#0'
	space 'host.line(1, "t", host.event("a", 2**62, 2**62)).bytes()' >long
	is_trouble "long:byte 22: the time of 'a' does not fit" trace-dump long
}

@test "planes too large to hold in memory read like small ones" {
	python3 "$TESTS/gen/xplane.py" 3000 | gzip -1 | trace-dump | trace-link | trace-where 'work() && has(step)' |
		trace-stat -g class | trace-cut class,count,total |
		is_tsv 'class|count|total' 'compute|6000|1860000000' 'comm|3000|600000000' 'memory|3000|120000000'
}

@test "the profiler's complaints, totals and missing names get warnings" {
	space 'host.line(1, "t", host.event(9, 0, 1), field(4, field(5, 2))).bytes() + field(3, "buffers \x1b full")' |
		trace-dump 2>said | trace-cut kind,name | is_tsv 'kind|name' 'slice|'
	grep -qF 'the profiler said: buffers \u001b full' said
	grep -q 'a total has no time' said
	grep -q 'a name that its plane lacks' said
}

@test "a cut file keeps its whole planes, and a damaged one never crashes" {
	property xplane_cuts
}

@test "input past a limit is refused at once" {
	space 'b"\n\xff\xff\xff\x7f" + field(2, "/host:CPU") + b"\x1a\xff\xff\xff\x3f\x22\x81\x80\x80\x08"' >event
	is_trouble 'an event is longer than 16 MiB' trace-dump event
	space 'b"\n\xff\xff\xff\x7f" + field(2, "/host:CPU") + b"\x22\x81\x80\x80\x08"' >name
	is_trouble 'a name is longer than 16 MiB' trace-dump name
	space 'host.line(1, "t", host.event("a", 0, 1, **{f"s{n}": Interned("x" * 2**20) for n in range(40)})).bytes()' >stats
	is_trouble 'the stats of an event take more than 32 MiB' trace-dump stats
	space 'field(1, field(2, "/host:CPU") + b"\x1a\x7f")' >outgrown
	is_trouble 'longer than what holds it' trace-dump outgrown
}

@test "the JSON gives back the picoseconds that went through a double, and has no pids" {
	chrome_trace "$(named process 3 0 /device:GPU:1)" "$(named thread 3 5 'Stream #5')" "$(named process 701 0 /host:CPU)" \
		"$(slice '' k 3 5 2.0009999999999999 12.789999999999999 "'kernel_details':'','correlation_id':'4'")" \
		"$(slice '' call 701 9 1 1 "'correlation_id':'4'")" "$(slice '' mark 701 9 20 9.9999999999999995e-07)" \
		"$(slice '' train 701 9 1700000000000000.5 1 "'step_num':'6'")" | trace-dump |
		trace-cut kind,ts,dur,pid,tid,device,track,class,name,link |
		is_tsv 'kind|ts|dur|pid|tid|device|track|class|name|link' 'slice|1000|1000||9||thread 9|api|call|launch>4' \
			'slice|2001|12790|||1|Stream #5|compute|k|launch<4' 'instant|20000|0||9||thread 9||mark|' \
			'slice|1700000000000000500|1000||9||thread 9|step|train#6|'
}

@test "a log folder is read once: each host's XPlane file, or else its JSON" {
	mkdir -p logs/run
	for host in a b; do python3 "$TESTS/gen/xplane.py" 1 >logs/run/$host.xplane.pb; done
	for copy in a.trace b.trace c.trace perfetto_trace; do
		chrome_trace "$(slice '' x 1 1 1 1)" | gzip >logs/run/$copy.json.gz
	done
	trace-dump logs 2>said | trace-cut source | sed 1d | sort -u |
		is_tsv logs/run/a.xplane.pb logs/run/b.xplane.pb logs/run/c.trace.json.gz
}
