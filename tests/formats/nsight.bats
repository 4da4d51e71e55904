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

@test "an .nsys-rep file gets the command that exports it" {
	printf 'NVIDIA Tegra Profiler Report 2024\n\1\2' >run.nsys-rep
	is_trouble 'export it first: nsys export --type sqlite -o run.sqlite run.nsys-rep' trace-dump run.nsys-rep
}
