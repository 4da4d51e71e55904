#!/usr/bin/env bats
load ../lib/helpers

# pass FOLDER ROW...: rows of dispatch, kernel, counter, value, start and end.
pass() {
	mkdir -p "$1"
	printf '%s\n' Agent_Id,VGPR_Count,Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp \
		"${@:2}" | sed '2,$s/^/1,32,/' >"$1/1_counter_collection.csv"
}

two_passes() {
	pass run/pass_1 1,relu,WAVES,4,0,10 1,relu,BUSY,1,0,10 2,gemm,WAVES,10,20,120 2,gemm,BUSY,1,20,120 3,gemm,WAVES,21,200,300 3,gemm,BUSY,2,200,300
	pass run/pass_2 1,relu,FETCH,0.5,5,35 1,relu,BUSY,3,5,35 2,gemm,FETCH,7,40,180 2,gemm,BUSY,4,40,180 3,gemm,FETCH,9,200,340 3,gemm,BUSY,5,200,340
}

@test "passes are joined by kernel, and a launch counts once though each pass repeats it" {
	two_passes
	trace-counters --records run 2>&1 | is_tsv 'name|count|mean|WAVES|BUSY|FETCH' 'gemm|2|120|15.5|3|8' 'relu|1|20|4|2|0.5'
}

@test "recordings with the same counters add their launches, and uneven passes get a warning" {
	pass a 1,gemm,WAVES,10,0,10 && pass b 1,gemm,WAVES,20,0,10 && pass c 1,gemm,FETCH,5,0,10
	trace-counters --records a b 2>&1 | is_tsv 'name|count|mean|WAVES' 'gemm|2|10|15'
	trace-counters a b c 2>&1 | grep -c 'for 1 of 1 kernels the passes differ' | is_tsv 1
}

@test "--value picks by name or wildcard, and only a whole name picks what is no counter" {
	two_passes
	trace-counters --records --value 'F*,vgpr' run | trace-cut name,count,FETCH,vgpr | is_tsv 'name|count|FETCH|vgpr' 'gemm|2|8|32' 'relu|1|0.5|32'
	trace-counters --records --value '*' run | head -n 1 | is_tsv 'name|count|mean|WAVES|BUSY|FETCH'
	is_trouble "no kernel has a counter 'it's \$(x)'" trace-counters --value "WAVES,it's \$(x)" run
}

@test "Ascend's tables and database give their counters, and not their ids" {
	printf '%s\n' 'Name,Accelerator Core,Start Time(us),Duration(us),Block Dim,aicore_time(us),aic_mac_ratio' \
		'mm,AI_CORE,1,2,20,1.5,0.25' 'mm,AI_CORE,5,4,20,3.5,0.75' 'cpu,AI_CPU,10,9,1,N/A,N/A' >kernel_details.csv
	trace-counters --records kernel_details.csv | is_tsv 'name|count|mean|aicore_time(us)|aic_mac_ratio' 'mm|2|3000|2.5|0.5'
	sqlite3 a.db <<-'EOF'
		CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value); INSERT INTO STRING_IDS VALUES (1, 'mm'), (2, 'AI_CORE'), (3, 'aic_mac_ratio');
		CREATE TABLE TASK (startNs, endNs, deviceId, connectionId, globalTaskId, globalPid, taskType, streamId, taskId);
		INSERT INTO TASK VALUES (10, 30, 0, 1, 1, 5, 2, 2, 77);
		CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockDim, taskType); INSERT INTO COMPUTE_TASK_INFO VALUES (1, 1, 20, 2);
		CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value); INSERT INTO TASK_PMU_INFO VALUES (1, 3, 0.25);
	EOF
	trace-counters --records a.db | is_tsv 'name|count|mean|aic_mac_ratio' 'mm|1|20|0.25'
}

@test "Nsight Compute's metrics are counters, but for those that are text" {
	printf '%s\n' '"ID","Process ID","Process Name","Kernel Name","gpu__time_duration.sum","config","count"' '"","","","","us","",""' \
		'"0","7","app","scale","2","None","1,000"' '"1","7","app","scale","4","None","3,000"' >raw.csv
	trace-counters --records raw.csv | is_tsv 'name|count|mean|gpu__time_duration.sum|counter_count' 'scale|2|3000|3000|2000'
}

@test "the table rounds, lists many counters below each other, and is what its pipeline gives" {
	pass a 1,gemm,A,0.123456,0,10 1,gemm,B,1234567.8,0,10 2,relu,A,1,20,21
	pass b 1,gemm,{A,B,C,D,E,F,G},1,0,10
	trace-counters -n 1 a | tr -s ' ' | tail -n 3 |
		is_tsv 'name count mean A B' 'gemm 1 10 ns 0.1235 1234568' 'These are the first 1 of 2 kernels; -n shows more.'
	trace-counters b | grep -cE '^ +[B-G] +1$' | is_tsv 6
	for folder in a b; do
		trace-counters --pipelines $folder | sed -n '/^\$/,/tx-format$/p' | sed 's/^\$//' | sh >table
		trace-counters $folder | sed '1d; /^There are/d' | diff - table
	done
}

@test "a trace with no counters is told what to record" {
	is_trouble 'record them with rocprofv3 --pmc' trace-counters "$SAMPLE"
}
