#!/usr/bin/env bats
load ../lib/helpers

SET=_0000c0de_0000_7000_8000_000000004100
CALLS='"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"'
KERNELS=Kind,Agent_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp
TIMES=Start_Timestamp,End_Timestamp

rocm() {
	python3 "$TESTS/gen/rocm.py" "$@"
}

# sql FILE STATEMENTS, in which @ is the suffix of a rocpd table.
sql() {
	python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])' "$1" "${2//@/$SET}"
}

lines() {
	printf '%s\n' "$@"
}

@test "a run reads as its model says in each AMD format, whatever the order of its rows" {
	property amd_readers formats
}

@test "a kernel CSV reads alike however a spreadsheet saved it" {
	property amd_readers spellings
}

@test "a cut-off CSV or database gives whole events only, and fails" {
	property amd_readers cuts
}

@test "a rocpd kernel has its track, link and args; private fields are never printed" {
	rocm rocpd-counters run.db 1
	sql run.db "INSERT INTO rocpd_arg@ (event_id, type, name, value) VALUES (1, 'char const*', 'fname', 'PRIVATE-CANARY')"
	trace-dump run.db >all
	run -1 grep PRIVATE all
	trace-where 'class == "comm"' all | trace-cut track,link,args.collective,args.workgroup,args.tid,args.vgpr |
		sed 1d | is_tsv 'Stream 0 / Queue 1|launch<9|all_reduce|[256,1,1]|4101|64'
}

@test "a sample with readings is a counter, also without a thread" {
	rocm rocpd run.db 0
	sql run.db "INSERT INTO rocpd_track@ (id, pid) VALUES (1, 1); INSERT INTO rocpd_event@ (id) VALUES (1);
		INSERT INTO rocpd_sample@ (track_id, event_id, timestamp) VALUES (1, 1, 50);
		INSERT INTO rocpd_pmc_event@ (event_id, pmc_id, value) VALUES (1, 1, 387.2)"
	trace-dump run.db | trace-cut kind,ts,device,name,value | sed 1d | is_tsv 'counter|50|0|SQ_WAVES|387.2'
	page=$(sqlite3 run.db "SELECT rootpage - 1 FROM sqlite_master WHERE name = 'rocpd_pmc_event$SET'")
	dd if=/dev/zero of=run.db bs=4096 seek="$page" count=1 conv=notrunc 2>/dev/null
	trace-dump --salvage run.db | trace-check --count 0
}

@test "the JSON of a marker is mended as a trace's is" {
	rocm rocpd run.db 1
	marker() {
		sqlite3 run.db "UPDATE rocpd_event$SET SET extdata = $1 WHERE id = 20"
		trace-dump run.db 2>warnings | trace-where 'class == "range" && dur > 0' | trace-cut name,args | sed 1d
	}
	marker "'{\"message\":\"a\",\"lo\\\"ss\":nan,}'" | is_tsv 'a|{"lo\u0022ss":"nan"}'
	[ "$(wc -l <warnings)" -eq 2 ]
	marker "'{\"message\":\"a\\\"' || x'ff' || '\"}'" | is_tsv 'a"�|'
	marker "'{\"message\":\"C:\\users\\new\"}'" | is_tsv 'C:\\users\\new|'
	marker "'{\"message\":\"say \"a\", twice\"}'" | is_tsv 'say "a", twice|'
	marker "'{\"message\":\"cut'" | is_tsv 'roctxThreadRangeA|'
	grep -q 'extdata is no JSON object' warnings
}

@test "merged processes keep their links apart, and a table's name is never SQL" {
	python3 -c 'import rocm
rocm.write_rocpd("merged.db", rocm.run(1), pid=1)
rocm.write_rocpd("merged.db", rocm.run(1), pid=2, suffix="\"; DROP TABLE x; --%s`")'
	trace-dump merged.db | trace-where 'class == "comm"' | trace-cut pid,link | sed 1d |
		is_tsv '1|launch<1.9' '2|launch<2.9'
}

@test "an unknown shape of rocpd is refused with its version, and a lost row is trouble" {
	rocm rocpd run.db 1
	cp run.db table.db && cp run.db column.db
	sql table.db "UPDATE rocpd_metadata@ SET value = '5.1'; DROP TABLE rocpd_region@"
	is_trouble 'version 5.1 in an unknown shape: no table rocpd_region' trace-dump table.db
	sql column.db 'ALTER TABLE rocpd_memory_copy@ RENAME start TO began'
	is_trouble 'version 3 in an unknown shape: no column start in table rocpd_memory_copy' trace-dump column.db
	sql run.db 'DELETE FROM rocpd_event@ WHERE id = 2'
	is_trouble 'row 1: there is no event with id 2' trace-dump run.db
	[ "$(trace-dump --salvage run.db | wc -l)" -eq 21 ]
}

@test "a database reads alike compressed, on standard input and in WAL mode, and nothing is made beside it" {
	rocm rocpd in/run.db 2
	trace-dump in/run.db | trace-cut -x source >plain
	gzip <in/run.db | trace-dump | trace-cut -x source | cmp - plain
	sql in/run.db 'PRAGMA journal_mode = WAL'
	trace-dump in/run.db | trace-cut -x source | cmp - plain
	[ "$(echo in/*)" = in/run.db ]
}

@test "rocprof's CSV and database agree, and beside each other are read once" {
	rocm v1-csv out/results.csv 1 && rocm v1-db out/results.db 1
	trace-dump out/results.csv | trace-cut -x source >csv
	trace-dump out 2>notes | trace-cut -x source | cmp - csv
	[ "$(cat notes)" = 'trace-dump: out/results.csv: the same run as out/results.db; skipped' ]
	[ "$(trace-where 'args.SQ_WAVES == args.grid_size / 128 + 1' csv | wc -l)" -eq 9 ]
	mv out/results.db out/results_a.db && mv out/results.csv out/results_a.csv && gzip -k out/results_a.csv
	trace-dump out | trace-check --count 8
	trace-dump out/*.csv* | trace-check --count 8
}

@test "the CSVs of a run are one source, in a folder or as operands, and the rest is noted" {
	rocm csv out/7 1 && rocm csv out/8 1
	gzip -k out/7_kernel_trace.csv
	tsv 'name|count' 'gemm|1' >out/baseline.tsv
	trace-dump out 2>notes | tee all | trace-stat -g source --value ts | cut -f 1,2 | sort |
		is_tsv 'out/7|21' 'out/8|21' 'source|count'
	grep '; skipped, with 5 more files' notes
	trace-dump out/7*.csv ./out/8_k*.csv out/8_[ahm]* | trace-cut -x source | cmp - <(trace-cut -x source all)
	is_trouble statistics trace-dump out/7_kernel_stats.csv
}

@test "a run's database replaces its CSVs and exports, but no unrelated file" {
	rocm csv out/7 1 && rocm rocpd out/7_results.db 1
	echo '[{"ph":"X","name":"a","ts":1,"dur":1}]' | tee out/7_results.json >out/7.json
	trace-dump out | trace-stat -g source | cut -f 1 | is_tsv source out/7_results.db out/7.json
}

@test "a damaged file in a folder fails the run" {
	rocm csv out/7 1
	for length in 0 8 400; do
		rocm csv whole/7 1 && head -c $length whole/7_kernel_trace.csv >out/7_kernel_trace.csv
		run -2 trace-dump out
		[[ $output == *out/7_kernel_trace.csv* ]]
		[ "$(trace-dump --salvage out | grep -c hipLaunchKernel)" -eq 8 ]
	done
	head -c 4096 /dev/zero >whole/7_results.db
	run -2 trace-dump whole
}

@test "2,000 files need few descriptors" {
	mkdir out
	for run in $(seq 1000); do
		echo "$KERNELS"$'\nK,1,k,1,5,6' >"out/${run}_kernel_trace.csv"
		echo "$CALLS"$'\nHIP_RUNTIME_API,f,1,1,1,1,2' >"out/${run}_hip_api_trace.csv"
	done
	[ "$(ulimit -n 64 && trace-dump out | trace-stat -g source | wc -l)" -eq 1001 ]
}

@test "a marker whose quotes were not doubled reads as written" {
	lines "$CALLS" '"MARKER_CORE_API","say "hi", twice",1,2,3,10,20' '"MARKER_CORE_API","5"",1,2,4,30,30' \
		'"MARKER_CORE_API","two "a"' 'lines",1,2,5,40,50' | trace-dump | trace-cut kind,class,name | sed 1d |
		is_tsv 'slice|range|say "hi", twice' 'instant|range|5"' 'slice|range|two "a"\nlines'
}

@test "a bad CSV gets its line and cause" {
	is_trouble ':1: no column End_Timestamp' trace-dump < <(lines "${KERNELS%,*}" K,1,k,1,5)
	is_trouble ":2: Start_Timestamp '1,55E+15' was rounded to scientific notation" \
		trace-dump < <(lines "${KERNELS//,/;}" 'K;1;k;1;1,55E+15;1,55E+15')
	lines "$KERNELS" K,1,k,1,1.551E+03,1552.0 | trace-dump | trace-cut ts,dur | is_tsv 'ts|dur' '1551|1'
	is_trouble 'thousands separator' trace-dump < <(lines "$KERNELS" K,1,k,1,1.000,2.000)
	is_trouble ':4: the row has 7 cells, and the header 6' trace-dump < <(lines "$KERNELS" 'K,1,"k' 'k",1,5,6' K,1,k,x,1,5,6)
	is_trouble 'the row has 8 cells' trace-dump < <(lines "$CALLS" '"D","f","1","2","3","4","5","6"')
	is_trouble ':2: End_Timestamp is empty' trace-dump < <(lines "$KERNELS" K,1,k,1,5,)
	is_trouble "'9223372036854775808' is too large" trace-dump < <(lines "$KERNELS" K,1,k,1,5,9223372036854775808)
	is_trouble 'two columns are named Agent_Id' trace-dump < <(lines "$KERNELS,agent_id" K,1,k,1,5,6,2)
	is_trouble 'longer than 8 MiB' trace-dump < <(lines "$KERNELS" && head -c 9000000 /dev/zero | tr '\0' x)
	is_trouble 'more than 4096 cells' trace-dump < <(lines "$KERNELS" && seq -s , 5000)
}

@test "counters without times join their kernels, and alone are refused" {
	lines "$KERNELS" K,1,k,7,5,6 >1_kernel_trace.csv
	lines Correlation_Id,Dispatch_Id,Agent_Id,Process_Id,Kernel_Name,Counter_Name,Counter_Value \
		7,1,1,99,k,A,6.25e-01 7,1,1,99,k,A,2 >1_counter_collection.csv
	trace-dump 1_*.csv | trace-cut pid,args | sed 1d | is_tsv '99|{"hardware_counters":true,"A":2.625}'
	is_trouble 'no column Start_Timestamp' trace-dump 1_counter_collection.csv
}

@test "trace-report and trace-gate take a database and a folder of CSVs" {
	rocm rocpd run.db && rocm csv out/7
	for input in run.db out; do
		trace-report $input >report
		grep -q gemm_tiled report
	done
	trace-gate record base.tsv run.db
	trace-gate check base.tsv out
	sql run.db 'UPDATE rocpd_kernel_dispatch@ SET "end" = start + 100 * ("end" - start)'
	run -1 trace-gate check base.tsv run.db
}

@test "rocpd convert's CSVs give calls, frees, graphs and events, and each recording its own GPUs and counters" {
	lines Guid,Node_Id,Logical_Node_Id,Agent_Type a,0,0,CPU a,1,1,GPU a,2,2,GPU b,0,0,CPU b,1,1,CPU b,2,2,GPU >out_agent_info.csv
	lines "Guid,$CALLS" a,HIP_RUNTIME_API,call,7,7,1,1,2 b,HIP_RUNTIME_API,call,7,7,1,3,4 >out_regions_trace.csv
	lines "Guid,Dispatch_Id,$KERNELS" 'a,1,K,Agent 2,k,1,5,6' 'b,1,K,Agent 2,k,1,7,8' >out_kernel_trace.csv
	lines Guid,Dispatch_Id,Agent_Id,Process_Id,Kernel_Name,Counter_Name,Counter_Value,$TIMES \
		'a,1,Agent 2,7,k,N,10,5,6' 'b,1,Agent 2,7,k,N,20,7,8' >out_counter_collection.csv
	lines Guid,Kind,Operation,Agent_Id,$TIMES 'a,M,FREE,"""",9,10' >out_memory_allocation_trace.csv
	lines Guid,Kind,Agent_Id,Queue_Id,Correlation_Id,$TIMES,Kernel_Dispatch_Count 'a,G,Agent 1,3,1,11,12,5' >out_graph_launch_trace.csv
	lines Guid,Kind,Operation,Agent_Id,Queue_Id,Event_Handle,Correlation_Id,$TIMES 'a,E,WAIT,Agent 1,3,16,0,13,14' >out_hip_event_trace.csv
	trace-dump . | trace-cut name,pid,device,class,link,args | sed 1d | is_tsv 'call|7||api|launch>1.1|' 'call|7||api|launch>2.1|' \
		'k|7|1|compute|launch<1.1|{"dispatch_id":1,"hardware_counters":true,"N":10}' 'k|7|0|compute|launch<2.1|{"dispatch_id":1,"hardware_counters":true,"N":20}' 'FREE|7||||' \
		'graph launch|7|0||launch<1.1|{"kernels":5}' 'WAIT|7|0|sync||{"event":"0x10"}'
	rocm rocpd out_results.db 1
	trace-dump . | trace-stat -g source | cut -f 1 | is_tsv source ./out_results.db
}

@test "where GPUs are masked, the agents in use tell logical ids from nodes" {
	lines Node_Id,Logical_Node_Id,Agent_Type 0,0,CPU 2,1,GPU 3,2,GPU >1_agent_info.csv
	for agents in '2 1|1|0' '2 3|0|1' '2 2|1|1'; do
		lines "$KERNELS" "K,${agents:0:1},k,1,5,6" "K,Agent ${agents:2:1},k,2,7,8" >1_kernel_trace.csv
		trace-dump . | trace-cut device | is_tsv device "${agents:4:1}" "${agents:6:1}"
	done
}

@test "a package gives the databases that its index lists, wherever they are" {
	rocm rocpd 'runs/a b.db' 1 && rocm rocpd runs/c.db 1 && rocm rocpd job.rpdb/unlisted.db 1
	index() {
		lines 'rocprofiler-sdk:' '  rocpd:' "$@" '    path: .' >job.rpdb/index.yaml
	}
	for files in $'\n    - ../runs/a b.db # first\n\n    - "../runs/c.db"' " ['../runs/a b.db', ../runs/c.db]" ' ../runs/*.db'; do
		index "    files:$files"
		trace-dump job.rpdb | trace-cut source | sort -u | is_tsv 'job.rpdb/../runs/a b.db' job.rpdb/../runs/c.db source
	done
	index '    files: gone.db'
	is_trouble 'index.yaml: lists gone.db, which does not exist' trace-dump job.rpdb
	index '    files: []'
	is_trouble 'index.yaml: no database is listed' trace-dump job.rpdb
	head -c 5000000 /dev/zero | tr '\0' x >job.rpdb/index.yaml
	is_trouble 'longer than 4 MiB' trace-dump job.rpdb
}

@test "the CSVs of a rocprof v2 run are one source, and no work counts twice" {
	lines Domain,Function,$TIMES,Correlation_ID '' 'HIP_API_DOMAIN,"hipLaunchKernel",1,2,7' >hip_api_trace_40.csv
	lines Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID '' \
		'HIP_OPS_DOMAIN,"KernelExecution","k",3,4,7' 'HIP_OPS_DOMAIN,"CopyDeviceToHost",,5,6,0' >hcc_ops_trace_40.csv
	lines Domain,Operation,Start_Timestamp,Stop_Timestamp,Correlation_ID 'HSA_OPS_DOMAIN,"COPY",5,6,9' >async_copy_trace_40.csv
	lines Domain,ROCTX_ID,Message,Timestamp 'ROCTX_DOMAIN,0,"go",7' ROCTX_DOMAIN,0,,8 >roctx_trace_40.csv
	lines a,b 1,2 >results_mine.csv
	trace-dump . 2>said | trace-cut name,device,class,link | sed 1d |
		is_tsv 'hipLaunchKernel||api|launch>7' 'k|0|compute|launch<7' 'CopyDeviceToHost|0|memory|' 'go||range|'
	grep -q 'names no GPU' said && grep -q 'left out the ends of ranges' said
	lines Dispatch_ID,GPU_ID,Grid_Size,Kernel_Name,$TIMES,Correlation_ID,XCC_Index,N 1,2,64,k,3,4,7,0,5 1,2,64,k,3,4,7,1,6 >results_40.csv
	trace-dump . 2>said | trace-where 'work()' | trace-cut name,device,link,args | sed 1d |
		is_tsv 'k|2|launch<7|{"dispatch_id":1,"grid_size":64,"XCC_Index":0,"N":5}' 'CopyDeviceToHost|2||'
	grep -q 'further XCCs' said
}

@test "a workload of rocprofiler-compute is read once, from its joined table in either shape" {
	lines name mine >sysinfo.csv
	lines Dispatch_ID,GPU_ID,Kernel_Name,A,B,$TIMES 0,2,k,1.0,2,1248227792617386.5,1248227792617390.25 | tee pmc_perf.csv >timestamps.csv
	trace-dump . | trace-cut ts,dur,device,args.B | sed 1d | is_tsv '1248227792617386|4|2|2'
	lines GPU_ID,Dispatch_ID,Arch_VGPR,Kernel_Name,$TIMES,Counter_Name,Counter_Value 2,1,4,k,5,7,A,1.0 2,1,4,k,15,19,B,2.0 >pmc_perf.csv
	trace-dump . | trace-cut ts,dur,device,args | sed '1d; s/"hardware_counters":true,//' | is_tsv '5|2|2|{"dispatch_id":1,"vgpr":4,"A":1,"B":2}'
}

@test "merged processes have the ranks that their launcher gave them, or else ranks by pid" {
	python3 -c 'import rocm
rocm.write_rocpd("job.db", rocm.run(1), pid=9, suffix="_a")
rocm.write_rocpd("job.db", rocm.run(1), pid=8, suffix="_b")'
	trace-dump job.db 2>said | trace-cut pid,rank | sort -u | is_tsv '8|0' '9|1' 'pid|rank'
	grep -q '2 processes state no rank; they were numbered by pid' said
	sql job.db "UPDATE rocpd_info_process_a SET environment = json_object('SLURM_PROCID', '0', 'SLURM_STEP_NUM_TASKS', '2', 'RANK', '4', 'WORLD_SIZE', '8');
		UPDATE rocpd_info_process_b SET environment = json_object('RANK', '0', 'WORLD_SIZE', '1', 'PMI_RANK', '5', 'PMI_SIZE', '8')"
	trace-dump job.db 2>said | tee all | trace-cut pid,rank | sort -u | is_tsv '8|5' '9|4' 'pid|rank'
	[ ! -s said ]
	trace-link all | trace-where 'work() && range == "step 0"' | trace-check --count 18
}

@test "a table of events that is not read gets one warning in each database, unless it is empty" {
	for format in rocpd rpd v1-db; do
		rocm $format $format.db 1
		sql $format.db 'CREATE TABLE rocpd_faults@ (start); CREATE TABLE rocpd_faults_0123abcd_1 (start); CREATE TABLE empty (BeginNs);
			CREATE TABLE notes (text); INSERT INTO notes VALUES (1); INSERT INTO rocpd_faults@ VALUES (1); INSERT INTO rocpd_faults_0123abcd_1 VALUES (1)'
		trace-dump $format.db 2>said >/dev/null
		[ "$(cat said)" = "trace-dump: $format.db: warning: the events of the table rocpd_faults are not read" ]
	done
}
