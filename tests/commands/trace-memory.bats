#!/usr/bin/env bats
load ../lib/helpers

# slice CATEGORY NAME TS DUR
slice() {
	printf '{"ph":"X","cat":"%s","name":"%s","pid":1,"tid":1,"ts":%s,"dur":%s},\n' "$@"
}

# memory TS BYTES ADDRESS TOTAL [DEVICE]; null leaves a figure out.
memory() {
	printf '{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":%s,"args":{"Bytes":%s,"Addr":%s,"Total Allocated":%s,"Device Id":%s,"Device Type":1,"Total Reserved":4194304}},\n' \
		"$1" "$2" "$3" "$4" "${5:-0}"
}

trace() {
	echo '{"traceEvents":[' && cat && echo '{}]}'
}

# `churn` allocates the most, but `linear` holds the most at the peak of 1000 + 300 + 200 + 50.
model() {
	{
		slice user_annotation 'ProfilerStep#3' 0 100
		slice cpu_op churn 1 8 && memory 2 400 1 1400 && memory 3 -400 1 1000 && memory 4 400 1 1400 && memory 5 -400 1 1000
		slice python_function 'nn.Module: Net_0' 9 20
		slice cpu_op linear 10 9 && slice cpu_op empty 11 2 && memory 12 300 1 1300 && memory 14 200 2 1500
		memory 40 50 3 1550 && memory 50 -300 1 1250
	} | trace
}

@test "the owners are those alive at the peak, by outermost operator, and add up to it" {
	model >a.json
	trace-memory --records a.json | is_tsv 'op|count|bytes' '(before the trace)||1000' 'linear|2|500' '(no op)|1|50'
	trace-memory --records --by module <a.json | is_tsv 'module|count|bytes' '(before the trace)||1000' 'Net_0|2|500' '(no module)|1|50'
	run -0 trace-memory -n 2 a.json
	[ "${lines[0]}" = 'Device 0 peaks at 0 MiB (1550 bytes), in step 3.' ]
	[ "${lines[1]}" = 'The allocator had then reserved 4 MiB.' ]
	[[ $output == *'64.52%'*'These are the largest 2 of 3;'* ]]
}

@test "random runs agree with a model that keeps every block" {
	property memory
}

@test "the peak may be where the trace begins" {
	{ memory 1 -700 9 300 && memory 2 100 1 400; } | trace >a.json
	trace-memory --records a.json | is_tsv 'range|count|bytes' '(before the trace)||1000'
	trace-memory a.json | grep -F '(1000 bytes), when the trace begins.'
}

@test "what the allocator's total has beyond the events, or lacks, gets a row of its own" {
	{ memory 1 10 1 110 && memory 2 10 2 170; } | trace | trace-memory --records |
		is_tsv 'range|count|bytes' '(before the trace)||100' '(not recorded)||50' '(no range)|2|20'
	{ memory 1 10 1 10 && memory 2 30 2 30; } | trace | trace-memory --records |
		is_tsv 'range|count|bytes' '(no range)|2|40' '(not recorded)||-10'
}

@test "an address that is given out again ends its earlier block" {
	{ memory 1 10 1 null && memory 2 30 1 null; } | trace | trace-memory --records | is_tsv 'range|count|bytes' '(no range)|1|30'
}

@test "without addresses the owners are marked as a guess, and without totals the peak as partial" {
	{
		slice cpu_op a 1 2 && memory 2 10 null null && slice cpu_op b 4 2 && memory 5 10 null null
		memory 7 -10 null null && memory 8 -3 null null && slice cpu_op c 9 2 && memory 10 40 null null && memory 12 -7 null null
	} | trace >a.json
	trace-memory --records a.json 2>said | is_tsv 'op|count|bytes' 'c|1|40' 'a|1|10' '(before the trace)||7'
	grep -F 'owners are a guess' said
	trace-memory a.json | grep -F 'The trace has no totals'
}

@test "the device with the highest peak is explained, unless another is chosen" {
	{ memory 1 10 1 10 0 && memory 2 30 1 30 1 && memory 3 -10 1 0 0 && memory 4 5 2 35 1; } | trace >a.json
	trace-memory --records a.json | is_tsv 'range|count|bytes' '(no range)|2|35'
	trace-memory --records --device 0 a.json | is_tsv 'range|count|bytes' '(no range)|1|10'
	trace-memory a.json | grep -A 3 'Peaks of all devices' | grep -c a.json | is_tsv 2
	is_trouble 'no allocations where device == 2' trace-memory --device 2 a.json
}

@test "rocprofv3's frees, which have no size or device, are paired by address" {
	printf '%s\n' Kind,Operation,Agent_Id,Allocation_Size,Address,Correlation_Id,Start_Timestamp,End_Timestamp \
		'M,MEMORY_ALLOCATION_ALLOCATE,Agent 2,64,0x10,1,10,11' 'M,MEMORY_ALLOCATION_FREE,,0,0x10,2,20,21' \
		'M,MEMORY_ALLOCATION_FREE,,0,0x99,3,22,23' 'M,MEMORY_ALLOCATION_ALLOCATE,Agent 2,50,0x20,4,30,31' \
		'M,MEMORY_ALLOCATION_ALLOCATE,Agent 2,20,0x30,5,40,41' >1_memory_allocation_trace.csv
	trace-memory --records 1_memory_allocation_trace.csv | is_tsv 'range|count|bytes' '(no range)|2|70'
}

@test "Nsight's allocations get the range of their call, and pinned memory is left out" {
	sqlite3 a.sqlite <<-'EOF'
		CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value); INSERT INTO StringIds VALUES (1, 'cudaMalloc');
		CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid); INSERT INTO NVTX_EVENTS VALUES (1, 15, 59, 'setup', 16777217);
		CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (9, 12, 16777217, 1, 1), (19, 22, 16777217, 2, 1);
		CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start, globalPid, deviceId, address, bytes, memKind, memoryOperationType, correlationId);
		INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (10, 16777216, 0, 64, 500, 2, 0, 1), (20, 16777216, 0, 128, 70, 4, 0, 2),
			(25, 16777216, 0, 256, 9000, 1, 0, 3), (30, 16777216, 0, 64, 500, 2, 1, 4);
	EOF
	trace-memory --records a.sqlite | is_tsv 'range|count|bytes' 'setup|1|500' '(no range)|1|70'
	trace-memory --records --by pool a.sqlite | is_tsv 'pool|count|bytes' 'Device memory|1|500' 'Managed memory|1|70'
}

@test "Ascend's two pools add up, and a block that both tables have counts once" {
	sqlite3 a.db <<-'EOF'
		CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value);
		INSERT INTO STRING_IDS VALUES (1, 'aten::linear'), (2, 'aten::addmm'), (3, 'MatMul'), (4, 'allocate'), (5, 'release');
		CREATE TABLE PYTORCH_API (startNs, endNs, globalTid, name, type);
		INSERT INTO PYTORCH_API VALUES (10, 50, 4294967298, 1, 50001), (15, 45, 4294967298, 2, 50001);
		CREATE TABLE OP_MEMORY (name, size, allocationTime, releaseTime, allocationTotalAllocated, allocationTotalReserved,
			releaseTotalAllocated, releaseTotalReserved, streamPtr, deviceId);
		INSERT INTO OP_MEMORY VALUES (2, 300, 20, 90, 1300, 2000, 1000, 2000, 7, 0), (3, 40, 60, 70, 45, 100, 45, 100, NULL, 0);
		CREATE TABLE NPU_OP_MEM (operatorName, addr, type, size, timestampNs, globalTid, totalAllocate, totalReserve, deviceId);
		INSERT INTO NPU_OP_MEM VALUES (3, 64, 4, 40, 60, 4294967299, 45, 100, 0), (3, 64, 5, 40, 70, 4294967299, 45, 100, 0);
	EOF
	wanted=('op|count|bytes' '(before the trace)||1005' 'aten::linear|1|300' 'MatMul|1|40')
	trace-memory --records a.db 2>&1 | is_tsv "${wanted[@]}"
	sqlite3 a.db 'UPDATE NPU_OP_MEM SET type = 3'
	is_trouble 'type is neither allocate nor release' trace-memory a.db
	sqlite3 a.db 'DROP TABLE NPU_OP_MEM'
	trace-memory --records a.db 2>&1 | is_tsv "${wanted[@]}"
	sqlite3 a.db 'INSERT INTO OP_MEMORY VALUES (NULL, -900, NULL, 5, NULL, NULL, 1000, 2000, 7, 0)'
	trace-memory --records a.db 2>&1 | is_tsv 'op|count|bytes' '(before the trace)||1905'
	sqlite3 a.db 'ALTER TABLE OP_MEMORY RENAME size TO other'
	trace-dump a.db 2>&1 >/dev/null | grep -F 'the table OP_MEMORY are not read'
}

@test "the picture has the totals and the largest owners, whose names stay text" {
	model | sed 's/linear/<b>/' | trace-memory --svg >a.svg
	python3 -c 'import xml.dom.minidom as d; d.parse("a.svg")'
	for plot in 'all allocated' 'all reserved' '&lt;b&gt;'; do grep -qF "$plot" a.svg; done
	run -1 grep churn a.svg
}

@test "the pipelines that are shown give the tables, also with a relative TMPDIR" {
	model >"it's.json"
	TMPDIR=. trace-memory --pipelines "it's.json" >shown
	sed -nE 's/^\$ //p; /^  (trace-|[a-z_]+=)/p' shown >pipelines.sh
	sh -e pipelines.sh >tables
	[ "$(grep -c linear tables)" -eq 3 ]
	run -1 grep -vxFf shown tables
	run -1 compgen -G 'tracepipe.*'
}

@test "a trace with no device allocations, or impossible ones, and a wrong option are refused" {
	memory 1 10 1 10 -1 | trace >host.json
	is_trouble 'profile_memory=True' trace-memory host.json
	memory 1 9000000000000000000 1 null | trace >huge.json
	is_trouble 'more than an exbibyte' trace-memory huge.json
	is_trouble 'expected op, module' trace-memory --by size host.json
	is_trouble 'give only one' trace-memory --svg --records host.json
}
