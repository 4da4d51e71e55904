#!/usr/bin/env bats
load ../lib/helpers

SET=_0000c0de_0000_7000_8000_000000004100
CALLS='"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"'
KERNELS=Kind,Agent_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp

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
	trace-dump 1_*.csv | trace-cut pid,args | sed 1d | is_tsv '99|{"A":2.625}'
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
