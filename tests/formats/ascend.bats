#!/usr/bin/env bats
load ../lib/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" && python3 "$TESTS/gen/ascend.py" a.db a.json a.insight a.csv
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/a.* .
}

@test "every form of an Ascend run has the same work, once, to the nanosecond" {
	for form in a.db a.json a.insight a.csv; do
		trace-dump --epoch $form | trace-where 'work()' | trace-cut ts,dur,device,class,name,c=args.collective |
			is_tsv 'ts|dur|device|class|name|c' \
				'1760000000000010001|40003|1|compute|aclnnMatMul|' \
				'1760000000000060001|7001|1|compute|aclnnAdd|' \
				'1760000000000110001|3002|1|compute|aclnnRelu|' \
				'1760000000000160001|20000|1|comm|hcom_allReduce__586_0_1|all_reduce'
	done
}

@test "work leads back to its operator and step, through the queue or at level 0 directly" {
	python3 "$TESTS/gen/ascend.py" --level 0 level0.json
	for form in a.db a.json a.insight level0.json; do
		trace-dump $form | trace-link | trace-where 'work()' | trace-cut pid,track,op,step,b=args.bytes |
			is_tsv 'pid|track|op|step|b' '900|Stream 2|aten::mm|7|' '900|Stream 2|aten::add|7|' \
				'900|Stream 2|aten::relu|7|' '900|Group 0 Communication|HcclAllreduce|7|4096'
	done
}

@test "a group's name, which holds an address, and the host's name are never printed" {
	trace-dump a.db a.json a.insight >records
	grep -q 'Group 0 Plane 0' records
	run -1 grep -e CANARY -e 192.0.2 records
}

@test "a group has one id on every rank, whatever its string id" {
	python3 "$TESTS/gen/ascend.py" --rank 6 --device 2 b.db
	sqlite3 b.db "UPDATE STRING_IDS SET id = 99 WHERE value LIKE '192%'; UPDATE COMMUNICATION_OP SET groupName = 99"
	trace-dump a.db b.db | trace-where 'class == "comm"' | trace-cut rank,device,g=args.group >groups
	trace-cut rank,device groups | is_tsv 'rank|device' '5|1' '6|2'
	trace-cut g,dur=1 groups | trace-stat -g g | trace-check --count 1 'g != "" && count == 2'
}

@test "a timeline reads the same with its events reversed, wrapped in an object, or in Insight's tables" {
	trace-dump a.json | trace-cut -x source | sort >wanted
	jq -c '{traceEvents: reverse}' a.json | trace-dump | trace-cut -x source,link | sort >reversed
	trace-dump a.json | trace-cut -x source,link | sort | diff - reversed
	trace-dump a.insight | trace-cut -x source | sort | diff - wanted
	sed -E 's/("connection_id": )([0-9]+)/\1"\2"/g' a.json | trace-dump | trace-cut class,link |
		diff - <(trace-dump a.json | trace-cut class,link)
}

@test "counters keep their device and unit" {
	trace-dump a.db a.json | trace-where 'kind == "counter"' | trace-cut source,device,name,value,args |
		is_tsv 'source|device|name|value|args' 'a.db|1|AI Core Freq|1800|' 'a.json|1|AI Core Freq|1800|{"unit":"MHz"}'
	sed 's/{"MHz": 1800}/{"value": 1, "acc_id": "2"}/' a.json | trace-dump | trace-check --any 'name == "Accelerator 2/AI Core Freq"'
}

@test "mstx, copies, steps, system calls, hardware counters and backward links are read" {
	sqlite3 a.db <<-'EOF'
		INSERT INTO STRING_IDS VALUES (70, 'say "a",' || char(10) || x'ff'), (71, 'model'), (72, 'MsTx'),
			(73, 'MEMCPY_ASYNC'), (74, 'read'), (75, 'mac_ratio'), (76, 'MmBackward0');
		CREATE TABLE MSTX_EVENTS (startNs, endNs, eventType, message, globalTid, domainId, connectionId);
		INSERT INTO MSTX_EVENTS VALUES (10, 20, 2, 70, 900 << 32 | 900, 71, 4000000000), (11, 11, 0, 71, 900 << 32 | 900, 71, 4294967295);
		INSERT INTO TASK VALUES (30, 40, 1, 4000000000, 50, 900, 72, 2, 1), (41, 45, 1, 4294967295, 51, 900, 73, 2, 2);
		CREATE TABLE MEMCPY_INFO (globalTaskId, size); INSERT INTO MEMCPY_INFO VALUES (51, 64);
		CREATE TABLE STEP_TIME (id, startNs, endNs); INSERT INTO STEP_TIME VALUES (7, 1, 2), (8, 50, 60);
		CREATE TABLE OSRT_API (name, globalTid, startNs, endNs); INSERT INTO OSRT_API VALUES (74, 900 << 32 | 901, 70, 75);
		CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value); INSERT INTO TASK_PMU_INFO VALUES (0, 75, 0.5);
		INSERT INTO PYTORCH_API VALUES ('90', '95', 900 << 32 | 901, 80, 76, NULL, 50001), ('80', '85', 900 << 32 | 900, 81, 74, NULL, 50001);
		INSERT INTO CONNECTION_IDS VALUES (81, 555), (80, 555);
	EOF
	trace-dump a.db 2>warnings >records
	grep -q 'not UTF-8' warnings
	trace-where 'ts < 100' records | trace-cut kind,dur,rank,device,track,class,name,link,b=args.bytes |
		is_tsv 'kind|dur|rank|device|track|class|name|link|b' \
			'slice|10|5||MSTX model|range|say "a",\n�|launch>4000000000|' \
			'instant|0|5||MSTX model|range|model||' \
			'slice|10|5|1|Stream 2 MSTX model|range|say "a",\n�|launch<4000000000|' \
			'slice|4|5|1|Stream 2|memory|MEMCPY_ASYNC||64' \
			'slice|10|5||Steps|step|Step 8||' \
			'slice|5|5||OS runtime||read||' \
			'slice|5|5||PyTorch|op|read|fwdbwd>555|' \
			'slice|5|5||PyTorch|op|MmBackward0|fwdbwd<555|'
	trace-where 'args.mac_ratio == 0.5' records | trace-cut name | is_tsv name aclnnMatMul
}

@test "tables that a profiling level leaves out are simply absent" {
	sqlite3 a.db 'DROP TABLE PYTORCH_API; DROP TABLE CANN_API; DROP TABLE COMMUNICATION_TASK_INFO; DROP TABLE RANK_DEVICE_MAP; ALTER TABLE COMPUTE_TASK_INFO DROP opType'
	trace-dump a.db | trace-where 'work()' | trace-stat -g rank,class | trace-cut rank,class,total |
		is_tsv 'rank|class|total' '|compute|50006' '|comm|20000'
}

@test "a kernel named after a collective is compute, unless --comm names it" {
	sqlite3 a.db "UPDATE STRING_IDS SET value = 'MatmulAllReduce' WHERE value = 'aclnnMatMul'"
	trace-dump --comm Relu a.db | trace-where 'track == "Stream 2"' | trace-cut name,class |
		is_tsv 'name|class' 'MatmulAllReduce|compute' 'aclnnAdd|compute' 'aclnnRelu|comm'
}

@test "of a folder of runs, the fullest form of each is read, with its rank" {
	for rank in 0 1 2; do
		out=job/r${rank}_ascend_pt/ASCEND_PROFILER_OUTPUT
		mkdir -p $out
		echo "{\"rank_id\": $rank}" >$out/../profiler_info_$rank.json
		cp a.csv $out/kernel_details.csv
		[ $rank -eq 0 ] || gzip <a.json >$out/trace_view.json.gz
	done
	cp a.db "$out"/ascend_pytorch_profiler_5.db
	trace-dump job 2>notes | trace-where 'class == "compute"' | trace-stat -g source,rank | trace-cut source,rank,total | trace-sort -k source |
		is_tsv 'source|rank|total' 'job/r0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv|0|50006' \
			'job/r1_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json.gz|1|50006' \
			'job/r2_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_5.db|5|50006'
	[ ! -s notes ]
	trace-dump "$out"/* 2>/dev/null | trace-where 'class == "compute"' | trace-check --count 3
}

@test "the databases of several ranks in one folder are all read, but only msprof's latest export" {
	mkdir -p ranks PROF_1/host
	cp a.db ranks/ascend_pytorch_profiler_0.db
	cp a.db ranks/ascend_pytorch_profiler_1.db
	cp a.db PROF_1/msprof_20250101000000.db
	cp a.db PROF_1/msprof_20250102000000.db
	trace-dump ranks PROF_1 | trace-stat -g source | trace-cut source | trace-sort -k source |
		is_tsv source PROF_1/msprof_20250102000000.db ranks/ascend_pytorch_profiler_{0,1}.db
}

@test "a kernel table reads the same after a spreadsheet, and under op_summary's names" {
	trace-dump <a.csv >wanted
	sed -E '2,$s/"""4,4"""/SHAPE/; s/,/;/g; s/([0-9])\.([0-9])/\1,\2/g; s/SHAPE/"""4,4"""/; 1s/^/\xef\xbb\xbfKernels\r\n/' a.csv | trace-dump | cmp - wanted
	sed '1s/,Name,Type,Accelerator Core,Start Time(us),/,Op Name,OP Type,Task Type,Task Start Time(us),Task /' a.csv | trace-dump | cmp - wanted
}

@test "bad Ascend input names the file and the cause" {
	sed '3s/1760000000000060.001/1.76E+15/' a.csv >rounded.csv
	is_trouble 'rounded.csv:3: ' trace-dump rounded.csv
	sed '1s/Duration/Length/' a.csv >short.csv
	is_trouble 'Duration(us)' trace-dump short.csv
	printf 'OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CORE,1,2\n' >totals.csv
	is_trouble "totals.csv: holds an Ascend run's totals, not its events; read trace_view.json" trace-dump totals.csv
	sqlite3 analysis.db 'CREATE TABLE StepTraceTime (step)'
	is_trouble "analysis.db: holds an Ascend run's totals" trace-dump analysis.db
	sqlite3 a.insight 'DELETE FROM thread WHERE track_id = 0'
	is_trouble 'a.insight:slice row 1: its track_id is not in the table thread' trace-dump a.insight
	sqlite3 a.db "DELETE FROM STRING_IDS WHERE value = 'aclnnAdd'"
	is_trouble 'a.db:COMPUTE_TASK_INFO row 1: name is the string id' trace-dump a.db
	sqlite3 a.db 'DROP TABLE STRING_IDS'
	is_trouble 'a.db: the table STRING_IDS is missing' trace-dump a.db
}

@test "a Kineto trace whose times are strings is not taken for Ascend's" {
	jq '.traceEvents[] |= if .ts then .ts |= tostring else . end' < <(gzip -dc "$SAMPLE") | trace-dump |
		trace-where 'work()' | trace-stat -g pid,device,track,class >got
	trace-dump "$SAMPLE" | trace-where 'work()' | trace-stat -g pid,device,track,class | diff - got
}

@test "--from ascend-folder reads a run's folder, whose rank may be text but not cut off" {
	mkdir -p run/ASCEND_PROFILER_OUTPUT && cp a.csv run/ASCEND_PROFILER_OUTPUT/kernel_details.csv
	echo '{"rank_id": "12"}' >run/profiler_info_12.json
	trace-dump --from ascend-folder run | trace-check --count 4 'rank == 12'
	printf '{"rank_id": 1' >run/profiler_info_12.json
	trace-dump run | trace-check --count 4 '!has(rank)'
	is_trouble 'a.csv: is not a folder' trace-dump --from ascend-folder a.csv
}

@test "a count of none gives no bytes, and a flow of an unknown type no slice" {
	sqlite3 a.db 'UPDATE COMMUNICATION_OP SET count = 4294967295'
	trace-dump a.db | trace-where 'class == "comm"' | trace-check --count 1 '!has(args.bytes)'
	sqlite3 a.insight "UPDATE flow SET type = 'X' WHERE rowid = 2"
	is_trouble 'a.insight:flow row 2: type is not s, t or f' trace-dump a.insight
}

@test "the counters of networks, links and modules are read, a series a column" {
	sqlite3 a.db <<-'EOF'
		INSERT INTO STRING_IDS VALUES (70, 'OTHERS');
		CREATE TABLE NIC (deviceId, timestampNs, rxByteRate, txByteRate, funcId); INSERT INTO NIC VALUES (1, 1, 10, 11, 0), (1, 2, 12, NULL, 3);
		CREATE TABLE PCIE (deviceId, timestampNs, txPostAvg); INSERT INTO PCIE VALUES (1, 3, 0.5);
		CREATE TABLE HCCS (deviceId, timestampNs, rxThroughput); INSERT INTO HCCS VALUES (1, 4, 13);
		CREATE TABLE QOS (deviceId, eventName, bandwidth, timestampNs, dieId); INSERT INTO QOS VALUES (1, 70, 14, 5, -1), (1, 70, 15, 6, 1);
		CREATE TABLE ENUM_MODULE (id, name); INSERT INTO ENUM_MODULE VALUES (3, 'HCCL');
		CREATE TABLE NPU_MODULE_MEM (moduleId, timestampNs, totalReserved, deviceId); INSERT INTO NPU_MODULE_MEM VALUES (3, 7, 16, 1), (99, 8, 17, 1);
	EOF
	trace-dump a.db 2>warnings | trace-where 'ts < 9 && device == 1 && rank == 5' | trace-cut ts,name,value |
		is_tsv 'ts|name|value' '1|NIC 0/rxByteRate|10' '1|NIC 0/txByteRate|11' '2|NIC 3/rxByteRate|12' '3|PCIe/txPostAvg|0.5' \
			'4|HCCS/rxThroughput|13' '5|QoS OTHERS/Bandwidth|14' '6|QoS OTHERS Die 1/Bandwidth|15' '7|Module HCCL/Reserved|16' '8|Module 99/Reserved|17'
	[ ! -s warnings ]
	sed 's/"AI Core Freq", "pid"/"PCIe_post", "pid"/; s/{"MHz": 1800}/{"Tx": 1, "Rx": 2}/' a.json >trace_view.json
	printf 'Component,Timestamp(us),Total Reserved(MB),Device\nHCCL,0.007\t,1.5,NPU:1\n' >npu_module_mem.csv
	trace-dump trace_view.json | trace-where 'kind == "counter"' | trace-cut device,name,value |
		is_tsv 'device|name|value' '1|Module HCCL/Reserved|1572864' '1|PCIe_post Tx|1' '1|PCIe_post Rx|2'
}

@test "a timeline's kernels get their own rows of the kernel table, in whatever order that is" {
	python3 "$TESTS/gen/ascend.py" --launches 1200 b.json b.csv
	mkdir -p run/ASCEND_PROFILER_OUTPUT PROF_1/mindstudio_profiler_output PROF_2/device_1/{timeline,summary}
	# Each row gets its own duration in place of a counter.
	{ sed 1q b.csv && sed -E '1d; s/,([0-9.]+),("""4,4"""),0.25/,\1,\2,\1/' b.csv | tac; } >rows
	while read -r folder timeline table; do
		cp b.json "$folder/$timeline" && gzip <rows >"$folder/$table.gz"
		trace-dump "${folder%%/*}" | trace-link | trace-where 'class == "compute"' |
			trace-check --count 900 'has(op) && has(args.opType) && int(args.aic_mac_ratio * 1000 + 0.5) == dur'
	done <<-'EOF'
		run/ASCEND_PROFILER_OUTPUT trace_view.json kernel_details.csv
		PROF_1/mindstudio_profiler_output msprof_20250101000000.json op_summary_20250101000001.csv
		PROF_2/device_1 timeline/msprof_1_1.json summary/op_summary_1_1.csv
	EOF
}

@test "a kernel table of another run gives a timeline nothing, and a damaged one a warning" {
	cp a.json trace_view.json
	sed 's/aclnnAdd/other/; s/0110.001/0110.002/' a.csv >kernel_details.csv
	trace-dump trace_view.json | trace-where 'has(args.opType)' | trace-cut name | is_tsv name aclnnMatMul
	sed '3s/,/,,/' a.csv >kernel_details.csv
	trace-dump trace_view.json 2>warnings | trace-where 'class == "compute"' | trace-cut name t=args.opType |
		is_tsv 'name|t' 'aclnnMatMul|MatMul' 'aclnnAdd|' 'aclnnRelu|'
	grep -q 'warning: the timeline was read without the rest of this table: .*kernel_details.csv:3: ' warnings
}
