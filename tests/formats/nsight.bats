#!/usr/bin/env bats
load ../lib/helpers

setup_file() {
	python3 "$TESTS/gen/nsight.py" "$BATS_FILE_TMPDIR/a.sqlite"
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/a.sqlite" .
}

THREAD=$((1 << 48 | 700 << 24 | 700))

@test "work is linked to the call of its own process, and a sync takes its context's device" {
	trace-dump a.sqlite | trace-link | trace-where 'pid == 701 && has(device)' |
		trace-cut rank,process,device,track,class 'name=short(name)' launch_ts,api,op,step |
		is_tsv 'rank|process|device|track|class|name|launch_ts|api|op|step' \
			'3|train|1|stream 7|compute|gemm|2001|cudaLaunchKernel|aten::mm|3' \
			'3|train|1|stream 7|compute|add|52001|cudaLaunchKernel|aten::add|3' \
			'3|train|1|stream 7|comm|ncclDevKernel_AllReduce_Sum_f32_RING_LL|102001|cudaLaunchKernel|all_reduce|3' \
			'3|train|1|stream 7|memory|Memcpy DtoH|161000|cudaMemcpyAsync||3' \
			'3|train|1|stream 7 (sync)|sync|Sync|164500|cudaStreamSynchronize||3'
}

@test "other columns go to args, --epoch adds the session's start, and other processes stay out" {
	trace-dump --epoch a.sqlite >records
	trace-where 'pid == 700 && work()' records | trace-cut ts g=args.grid r=args.registersPerThread b=args.bytes c=args.collective | sed 2,3d |
		is_tsv 'ts|g|r|b|c' '1760000000000106001|[64,2,1]|32||all_reduce' '1760000000000163001|||4096|'
	run -1 grep CANARY records
}

@test "NVTX marks, unended and start/end ranges, domains and thread names" {
	sqlite3 a.sqlite "DELETE FROM NVTX_EVENTS; INSERT INTO NVTX_EVENTS VALUES
		(1, NULL, 75, 'lib', $THREAD, NULL, 4), (2, NULL, 39, 'main', $THREAD, NULL, 0),
		(3, NULL, 34, 'a, b', $THREAD, NULL, 4), (4, NULL, 59, 'open', $THREAD, NULL, 0),
		(5, 9, 60, 'loose', $THREAD, NULL, 0), (6, 8, 59, 'aten::mul, seq = 2, op_id = 3, sizes = [[1]]', $THREAD, NULL, 0),
		(9, NULL, 76, NULL, $THREAD, NULL, 4)"
	trace-dump a.sqlite | trace-where 'category == "NVTX_EVENTS"' | trace-cut kind,dur,track,class,name,args |
		is_tsv 'kind|dur|track|class|name|args' 'instant|0|main|range|a, b|{"domain":"lib"}' \
			'slice||main|range|open|' 'slice|4|main (ranges)|range|loose|{"event_type":"start/end"}' \
			'slice|2|main|op|aten::mul|{"seq":2,"op_id":3,"inputs":"sizes = [[1]]"}'
	trace-dump a.sqlite | trace-where 'pid == 700' | trace-check 'rank == 2'
}

@test "a backtrace's wrapper has no class or link, and only a version is cut from a name" {
	sqlite3 a.sqlite "INSERT INTO StringIds VALUES (90, 'cuMemAlloc_v2'), (91, 'MPI_Send');
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 40, 67, $THREAD, 9, 90, 0), (20, 30, 1, $THREAD, 9, 90, 0);
		CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, size); INSERT INTO MPI_P2P_EVENTS VALUES (50, 60, $THREAD, 91, 8)"
	trace-dump a.sqlite | trace-where 'ts >= 10 && ts < 100' | trace-cut class,name,link |
		is_tsv 'class|name|link' '|cuMemAlloc_v2|' 'api|cuMemAlloc_v2|launch>700.9' 'range|MPI_Send|'
}

@test "a whole graph is work, with a hint, and a capture without kernels points to its diagnostics" {
	sqlite3 a.sqlite "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; CREATE TABLE DIAGNOSTIC_EVENT (severity, text); INSERT INTO DIAGNOSTIC_EVENT VALUES (1, ''), (2, 'PRIVATE-CANARY')"
	trace-dump a.sqlite 2>&1 >/dev/null | grep -F 'a.sqlite:DIAGNOSTIC_EVENT row 2: warning: no kernels were recorded'
	sqlite3 a.sqlite "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, globalPid, graphId); INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1, 5, 0, 7, $THREAD - 700, 2)"
	trace-dump a.sqlite 2>warning | trace-where 'class == "compute"' | trace-cut name,dur | is_tsv 'name|dur' 'Graph 2|4'
	grep -q -- --cuda-graph-trace=node warning
}

no_stated_ranks() {
	sqlite3 a.sqlite "DELETE FROM ThreadNames; $1"
}

# Prints pid, rank and device for each process's work.
places() {
	trace-dump "$@" | trace-where 'work()' | trace-stat -g pid,rank,device | trace-sort -k pid | trace-cut pid,rank,device
}

@test "processes that communicate and state no rank are numbered by pid, with a warning" {
	no_stated_ranks
	places --warnings warnings a.sqlite 2>err | is_tsv 'pid|rank|device' '700|0|0' '701|1|1'
	grep -F 'a.sqlite: warning: 2 processes state no rank; they were numbered by pid' err
	trace-check --count 1 warnings
	trace-ranks --records a.sqlite | trace-cut rank,comm | is_tsv 'rank|comm' '0|20000' '1|20000'
	trace-collectives --records a.sqlite | trace-cut collective,status,ranks | is_tsv 'collective|status|ranks' 'all_reduce|matched|2'
}

@test "processes that do not communicate get no rank, and a device that they may share is doubted" {
	no_stated_ranks 'DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE correlationId = 3'
	places a.sqlite 2>err | is_tsv 'pid|rank|device' '700||0' '701||1'
	[ ! -s err ]
	sqlite3 a.sqlite 'UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 0'
	trace-dump a.sqlite 2>&1 >/dev/null | grep -F 'several processes work on their device 0'
}

@test "devices keep CUDA's numbers, unless the processes disagree on them" {
	sqlite3 a.sqlite 'CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
		INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (5, 0, 700), (4, 1, 701), (9, 0, 33)'
	places a.sqlite | is_tsv 'pid|rank|device' '700|2|0' '701|3|1'
	for table in CUPTI_ACTIVITY_KIND_KERNEL CUPTI_ACTIVITY_KIND_MEMCPY; do sqlite3 a.sqlite "UPDATE $table SET deviceId = 0"; done
	sqlite3 a.sqlite 'UPDATE TARGET_INFO_CUDA_DEVICE SET cudaId = 0'
	places a.sqlite | is_tsv 'pid|rank|device' '700|2|5' '701|3|4'
	trace-dump a.sqlite | trace-where 'class == "sync"' | trace-cut device | is_tsv device 5 4
}

@test "NCCL's payloads give ranks, and a kernel its group, the group's size and its bytes" {
	rm a.sqlite && python3 "$TESTS/gen/nsight.py" --nccl a.sqlite
	no_stated_ranks
	trace-dump a.sqlite 2>err | trace-where 'class == "comm"' >kernels
	[ ! -s err ]
	trace-cut pid,rank s=args.group_size b=args.bytes kernels | is_tsv 'pid|rank|s|b' '700|5|8|4096' '701|4|8|4096'
	trace-cut dur g=args.group kernels | trace-stat -g g | trace-check --count 1 'has(g)'
	sqlite3 a.sqlite "UPDATE NVTX_EVENTS SET text = 'ncclAllGather' WHERE text = 'ncclAllReduce';
		UPDATE NVTX_EVENTS SET binaryData = substr(binaryData, 1, 39) WHERE text = 'ncclAllGather' AND globalTid = $THREAD"
	trace-dump a.sqlite | trace-where 'class == "comm"' | trace-cut pid b=args.bytes | is_tsv 'pid|b' '700|' '701|32768'
}

@test "an MPI call counts once however many requests it names, and a collective has its group's size" {
	sqlite3 a.sqlite "INSERT INTO StringIds VALUES (90, 'MPI_Waitall'), (91, 'MPI_Bcast');
		CREATE TABLE MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle);
		INSERT INTO MPI_START_WAIT_EVENTS VALUES (10, 20, $THREAD, 90, 1), (10, 20, $THREAD + 1, 90, 1),
			(10, 20, $THREAD, 90, 2), (30, 35, $THREAD, 90, 1);
		CREATE TABLE MPI_RANKS AS SELECT $THREAD globalTid, 6 rank;
		CREATE TABLE MPI_COMMUNICATORS (rank, timestamp, commHandle, size);
		INSERT INTO MPI_COMMUNICATORS VALUES (6, 1, 77, 16), (6, 55, 77, 4), (7, 1, 77, 2);
		CREATE TABLE MPI_COLLECTIVES_EVENTS (start, end, globalTid, textId, commHandle);
		INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (40, 50, $THREAD, 91, 77), (60, 70, $THREAD, 91, 77)"
	trace-dump a.sqlite | trace-where 'category ~ "^MPI"' | trace-cut ts,rank,tid,name s=args.group_size |
		is_tsv 'ts|rank|tid|name|s' '10|6|700|MPI_Waitall|' '10|6|701|MPI_Waitall|' '30|6|700|MPI_Waitall|' \
			'40|6|700|MPI_Bcast|16' '60|6|700|MPI_Bcast|4'
}

@test "--epoch adds nothing to an export whose times are Unix times already" {
	trace-dump --epoch a.sqlite >wanted
	for table in NVTX_EVENTS CUPTI_ACTIVITY_KIND_{KERNEL,MEMCPY,SYNCHRONIZATION,RUNTIME}; do
		sqlite3 a.sqlite "UPDATE $table SET start = start + 1760000000000000001, end = end + 1760000000000000001"
	done
	trace-dump --epoch a.sqlite | cmp - wanted
}

@test "an export without events is empty, and nvprof's database is named" {
	sqlite3 empty.sqlite 'CREATE TABLE StringIds (id, value); CREATE TABLE ThreadNames (nameId, globalTid)'
	trace-dump empty.sqlite | trace-check --count 0
	mkdir run && mv a.sqlite run
	sqlite3 run/old.nvvp 'CREATE TABLE StringTable (_id_, value); CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (_id_, name)'
	is_trouble 'is a database of nvprof' trace-dump run/old.nvvp
	trace-dump run | trace-where 'class == "comm"' | trace-check --count 2
}

@test "a correlation of 0 links nothing" {
	sqlite3 a.sqlite 'UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET correlationId = 0; UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET correlationId = 0'
	trace-dump a.sqlite | trace-where 'has(link)' | trace-stat -g category | trace-cut category | is_tsv category MEMCPY SYNCHRONIZATION
}

@test "each table of events that has rows and is not read is named once" {
	sqlite3 a.sqlite 'CREATE TABLE CUBLAS_EVENTS (start, end); INSERT INTO CUBLAS_EVENTS VALUES (1, 2), (3, 4);
		CREATE TABLE SOC_METRICS AS SELECT 1 timestamp; CREATE TABLE CUDNN_EVENTS (start, end);
		CREATE TABLE ENUM_KINDS AS SELECT 1 id; CREATE TABLE my_notes AS SELECT 1 start'
	trace-dump --warnings warnings a.sqlite 2>&1 >/dev/null | diff - <(
		printf 'trace-dump: a.sqlite: warning: the events of the table %s are not read\n' CUBLAS_EVENTS SOC_METRICS
	)
	trace-check --count 2 'kind ~ "left"' warnings
}

@test "a wait names the stream and the call of its event's last recording in its own process" {
	sqlite3 a.sqlite "DROP TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION;
		CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, streamId, correlationId, globalPid, eventId);
		INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION SELECT column1, column1 + 1, 0, 7, column1, $THREAD - 700, column2
			FROM (VALUES (10, 1), (30, 1), (50, 1), (60, 2), (70, 4294967295));
		CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (timestamp, streamId, correlationId, globalPid, eventId);
		INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (0, 9, 40, $THREAD - 700, 1), (0, 8, 20, $THREAD - 700, 1), (0, 3, 5, 1 << 24, 2)"
	trace-dump a.sqlite 2>err | trace-where 'class == "sync"' |
		trace-cut ts s=args.wait_on_stream c=args.wait_on_cuda_event_record_corr_id |
		is_tsv 'ts|s|c' '10||' '30|8|20' '50|9|40' '60||' '70||'
	[ ! -s err ]
}

@test "GPU metrics are counters on CUDA's device, and allocations add up in time order" {
	sqlite3 a.sqlite "CREATE TABLE TARGET_INFO_GPU_METRICS (typeId, metricId, metricName);
		INSERT INTO TARGET_INFO_GPU_METRICS VALUES (256 + 5, 0, 'SMs Active'), (512 + 6, 0, 'SMs Active');
		CREATE TABLE GPU_METRICS (timestamp, typeId, metricId, value);
		INSERT INTO GPU_METRICS VALUES (1, 256 + 5, 0, 80), (2, 512 + 6, 0, 3), (3, 256 + 5, 1, 7);
		CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 5 gpuId, 0 cudaId, 700 pid;
		CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start, globalPid, deviceId, address, bytes, memKind, memoryOperationType);
		INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS SELECT column1, $THREAD - 700, 0, 64, column2, column3, column4
			FROM (VALUES (30, 100, 2, 1), (10, 100, 2, 0), (20, 50, 2, 0), (25, 8, 1, 0))"
	trace-dump a.sqlite | trace-where 'kind == "counter"' | trace-cut ts,pid,device,track,value b=args.bytes |
		is_tsv 'ts|pid|device|track|value|b' '1||0|SMs Active|80|' '2|||GPU 6 SMs Active|3|' '3||0|metric 1|7|' \
			'10|700|0|Device memory|100|100' '20|700|0|Device memory|150|50' '25|700||Pinned memory|8|8' \
			'30|700|0|Device memory|50|-100'
}
