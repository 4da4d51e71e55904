#!/usr/bin/env bats
# What differs between releases of CANN, profiling levels and the tools that merge timelines.
load ../lib/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" && python3 "$TESTS/gen/ascend.py" a.db a.json a.insight a.csv
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/a.* .
}

sizes() {
	trace-dump --args bytes,group_size "$1" | trace-where 'class == "comm"' | trace-cut b=args.bytes n=args.group_size | sed 1d | tr '\t' '|'
}

work() {
	trace-dump "$@" | trace-where 'work()' | trace-stat -g class | trace-sort -k class | trace-cut class,count,total
}

# A timeline of 2023, given the pids of its hardware and of its calls.
timeline_of_2023() {
	jq -n --argjson npu "$1" --argjson acl "$2" '
		def named(what; pid; tid; name): {ph: "M", name: what, pid: pid, tid: tid, args: {name: name}};
		def slice(pid; tid; ts; dur; name): {ph: "X", name: name, pid: pid, tid: tid, ts: ts, dur: dur};
		def flow(ph; pid; tid; ts): {ph: ph, name: "acl_to_npu", cat: "async_acl_npu", id: 7, bp: "e", pid: pid, tid: tid, ts: ts};
		[named("process_name"; $npu; 0; "Ascend Hardware"), named("process_name"; $acl; 0; "AscendCL"),
		 named("process_name"; 70013; 0; "HCCL"), named("thread_name"; 70013; 0; "Plane 0"),
		 named("thread_name"; 70013; 70000; "Communication Kernel"), named("process_name"; 70014; 0; "Overlap Analysis"),
		 slice($acl; 701; 1; 2; "AscendCL@aclopExecute"), flow("s"; $acl; 701; 1), flow("f"; $npu; 5; 10),
		 slice($npu; 5; 10; 20; "Conv2D-op1") + {args: {"Task Type": "AI_CORE", "Stream Id": 5}},
		 slice(70013; 0; 30; 39; "Notify_Wait"), slice(70013; 70000; 30; 40; "AllGather-op2"),
		 slice(70014; 0; 10; 20; "Computing")]'
}

@test "bytes are the whole buffer, in every data type and for each kind of collective" {
	sqlite3 a.db 'ALTER TABLE COMMUNICATION_OP ADD rankSize DEFAULT 4'
	while read -r call number type wanted; do
		sqlite3 a.db "UPDATE STRING_IDS SET value = 'hcom_${call}__586_0_1' WHERE value LIKE 'hcom%586%'; UPDATE COMMUNICATION_OP SET dataType = $number"
		sed "s/allReduce__/${call}__/g; s/\"FP32\"/\"$type\", \"rank_size\": 4/" a.json >b.json
		[ "$(sizes a.db) $(sizes b.json)" = "$wanted $wanted" ]
	done <<-'EOF'
		allReduce 4 FP32 4096|4
		broadcast 14 HIF8 1024|4
		allGather 15 FP8E4M3 4096|4
		reduceScatter 11 BFP16 8192|4
		alltoall 16 FP8E5M2 4096|4
		scatter 17 FP8E8M0 4096|4
		alltoallv 3 FP16 2048|4
		allGatherV 3 FP16 |4
		allReduce 13 RESERVED |4
	EOF
}

@test "a group's size comes from the run's metadata, and without one a share is not given as the whole" {
	sqlite3 a.db "UPDATE STRING_IDS SET value = replace(value, 'allReduce', 'allGather')"
	sed -i s/allReduce/allGather/g a.json
	[ "$(sizes a.db) $(sizes a.json)" = '| |' ]
	groups='{"other": {"global_ranks": [5]}, "192.0.2.7%PRIVATE-CANARY_60000_0": {"global_ranks": [1, 5, 9]}}'
	sqlite3 a.db "CREATE TABLE META_DATA (name, value); INSERT INTO META_DATA VALUES ('parallel_group_info', '$groups')"
	echo "{\"parallel_group_info\": $groups}" >profiler_metadata.json
	[ "$(sizes a.db) $(sizes a.json)" = '12288|3 12288|3' ]
}

@test "a collective's steps tell its group's size only in a whole mesh within one server" {
	sqlite3 a.db "INSERT INTO STRING_IDS VALUES (90, ''); ALTER TABLE COMMUNICATION_OP ADD algType DEFAULT 90;
		UPDATE COMMUNICATION_TASK_INFO SET srcRank = 0; ALTER TABLE COMMUNICATION_TASK_INFO ADD transportType"
	while read -r algorithm peer number transport wanted; do
		sqlite3 a.db "UPDATE STRING_IDS SET value = '$algorithm' WHERE id = 90; UPDATE COMMUNICATION_TASK_INFO SET dstRank = $peer, transportType = $number"
		jq "map(if .name == \"Memcpy\" then .args = {\"src rank\": 0, \"dst rank\": $peer, \"transport type\": \"$transport\"} else . end)" a.json |
			sed "s/MESH/$algorithm/" >b.json
		[ "$(sizes a.db) $(sizes b.json)" = "$wanted $wanted" ]
	done <<-'EOF'
		MESH-RING 1 0 SDMA 4096|2
		MESH-RING 2 0 SDMA 4096|
		MESH-RING 1 1 RDMA 4096|
		RING-HD 1 0 SDMA 4096|
	EOF
}

@test "level 0's task types are kernels, but not that of a collective's own task" {
	sed 's/"AI_CORE"/"KERNEL_AICORE"/g; s/"AI_VECTOR_CORE"/"KERNEL_AIVEC"/g' a.json >b.json
	work b.json | is_tsv 'class|count|total' 'comm|1|20000' 'compute|3|50006'
}

@test "HCCL's kernels are never compute, and are the collective only where it has no row" {
	for name in AivKernel allreduceAicpuKernel; do
		cp a.db b.db
		sqlite3 b.db "UPDATE STRING_IDS SET value = '$name' WHERE value = 'aclnnRelu'"
		sed "s/aclnnRelu/$name/" a.json >b.json
		sed "s/aclnnRelu,Relu,AI_VECTOR_CORE/$name,hcom_allReduce_,COMMUNICATION/" a.csv >b.csv
		for form in b.db b.json b.csv; do
			work $form | is_tsv 'class|count|total' 'comm|1|20000' 'compute|2|47004'
		done
	done
	sqlite3 a.db "UPDATE STRING_IDS SET value = 'AivKernel' WHERE value = 'aclnnRelu'; DELETE FROM COMMUNICATION_OP"
	jq 'map(select(.name != "wrapper" and (.args.alg_type or .pid == 922081 | not)))' a.json | sed s/aclnnRelu/AivKernel/ >b.json
	sed '/hcom_/d; s/aclnnRelu/AivKernel/' a.csv >b.csv
	for form in a.db b.json b.csv; do
		work $form | is_tsv 'class|count|total' 'comm|1|3002' 'compute|2|47004'
	done
}

@test "a timeline of 2023 has one device, its collectives and its launches" {
	timeline_of_2023 3 700 | trace-dump | trace-link | trace-where 'has(device)' | trace-cut device,class,name,api,c=args.collective |
		is_tsv 'device|class|name|api|c' '0|compute|Conv2D-op1|AscendCL@aclopExecute|' '0||Computing||' \
			'0|comm|AllGather-op2||all_gather' '0||Notify_Wait||'
	timeline_of_2023 '"3_6"' '"2_700"' | trace-dump | trace-where 'has(class)' | trace-cut pid,device,class |
		is_tsv 'pid|device|class' '700||api' '|6|compute' '|6|comm'
}

@test "a folder of 2023 gives each device's work once, however it is named" {
	for device in 2 3; do
		mkdir -p PROF_1/device_$device/{timeline,summary}
		timeline_of_2023 3 700 >PROF_1/device_$device/timeline/msprof_${device}_1.json
		timeline_of_2023 3 700 | jq 'map(select(.ph == "X" and .pid == 3))' >PROF_1/device_$device/timeline/task_time_${device}_1.json
		cp a.csv PROF_1/device_$device/summary/op_summary_${device}_1.csv
	done
	trace-dump PROF_1 | trace-where 'class == "compute"' | trace-cut device,dur | is_tsv 'device|dur' '2|20000' '3|20000'
	for operand in PROF_1/device_2{,/timeline,/timeline/task_time_2_1.json}; do
		trace-dump "$operand" | trace-where 'class == "compute"' | trace-cut device,dur | is_tsv 'device|dur' '2|20000'
	done
	mkdir PROF_1/timeline && cp a.json PROF_1/timeline/msprof_20231201000000.json
	work PROF_1 | is_tsv 'class|count|total' 'comm|1|20000' 'compute|3|50006'
}

@test "all slices of msprof's latest table are read, though each has its own time" {
	mkdir mindstudio_profiler_output && cd mindstudio_profiler_output
	for name in 20240101000000 slice_0_20240102000000 slice_0_20240103000000 slice_1_20240103000001; do cp ../a.csv op_summary_$name.csv; done
	trace-dump "$PWD" | trace-stat -g source | trace-cut source | sed 's|.*/||' | sort |
		is_tsv op_summary_slice_0_20240103000000.csv op_summary_slice_1_20240103000001.csv source
}

@test "the ranks of a merged timeline keep their own links" {
	# The second process is later by 100 ns, and its ids are the same but for that of its collective.
	jq 'map(.pid += (if .pid == 900 then 1 else 1024 end) | if .ts then .ts |= sub("[.]001$"; ".101") else . end |
		if .cat == "async_npu" then .id = "b\(.id)" else . end |
		if .args.connection_id then .args.connection_id |= 5 - . else . end)' a.json >b.json
	jq -s add a.json b.json >joined.json
	jq -s '[to_entries[] | (.key + 8) as $rank | .value[] | if .name == "process_name" then .args.name += "_\($rank)" else . end]' a.json b.json >named.json
	jq -s '[to_entries[] | (.key + 9) as $rank | .value[] | .pid = ("\(.pid)\($rank)" | tonumber) |
		if .name == "process_name" then .args.name += " rank\($rank)" else . end]' a.json b.json >digits.json
	for file in joined:0 named:8 digits:9; do
		first=${file#*:}
		trace-dump "${file%:*}.json" 2>>warnings | trace-link | trace-where 'work()' | trace-cut -a 'lag=ts - launch_ts' |
			trace-where 'lag == 4000 && step == 7 && has(op)' | trace-stat -g rank,pid,device | trace-sort -k rank | trace-cut rank,pid,device,count |
			is_tsv 'rank|pid|device|count' "$first|900|1|4" "$((first + 1))|901|1|4"
	done
	is_tsv 'trace-dump: joined.json: warning: 2 processes state no rank; they were numbered by pid' <warnings
}

@test "a connection id of 0 is a link, and -1 is none" {
	for id in 0 -1; do
		cp a.db b.db
		sqlite3 b.db "UPDATE TASK SET connectionId = $id WHERE connectionId = 1; UPDATE CANN_API SET connectionId = $id WHERE connectionId = 1"
		sed "s/\"connection_id\": 1}/\"connection_id\": $id}/g" a.json >b.json
		for form in b.db b.json; do
			trace-dump $form | trace-link | trace-where 'name == "aclnnMatMul"' | trace-check --count 1 "has(api) == ($id == 0)"
		done
	done
}

@test "each table of events that has rows and is not read gets one warning" {
	for form in a.db a.insight; do
		sqlite3 $form 'CREATE TABLE CCU (startNs, endNs); INSERT INTO CCU VALUES (1, 2), (3, 4); CREATE TABLE DPU_TASK (startNs, endNs);
			CREATE TABLE NPU_INFO (id); INSERT INTO NPU_INFO VALUES (0); CREATE TABLE kernel_detail (start_time); INSERT INTO kernel_detail VALUES (1)'
		trace-dump --warnings kept $form 2>&1 >/dev/null | is_tsv "trace-dump: $form: warning: the events of the table CCU are not read"
		trace-check --count 1 'kind == "left-out"' kept
	done
}
