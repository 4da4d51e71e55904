#!/usr/bin/env bats
load ../lib/helpers

made() {
	python3 "$TESTS/gen/nvidia.py" "$@"
}

@test "cuda_gpu_trace gives the work of the capture that it was made from" {
	python3 "$TESTS/gen/nsight.py" a.sqlite
	made gpu-trace >trace.csv
	for file in a.sqlite trace.csv; do
		trace-dump "$file" 2>err | trace-where 'work()' |
			trace-cut ts,dur,device,track,class,category,name g=args.grid b=args.bytes c=args.collective >"$file.tsv"
		[ ! -s err ]
	done
	diff a.sqlite.tsv trace.csv.tsv
}

@test "cuda_gpu_trace in other units, with each spelling of a copy, and before another report" {
	printf '%s\n' 'Start (sec),Duration (us),CorrId,Bytes (MB),SrcMemKd,Device,Strm,Name' \
		'1.000000001,2.5,1,4.194,Pageable,A (B) (3),7,[CUDA memcpy HtoD]' '2,1,2,,Device,A (B) (3),7,[CUDA memset]' \
		'3,1,,,,A (B) (3),,[CUDA memcpy Unified Device-to-Host]' '4,1,,,,A (B) (3),,[CUDA Unified Memory memcpy HtoD]' \
		'' 'Processing [PRIVATE-CANARY]' 'Time,Name' '5,x' >a.csv
	trace-dump a.csv 2>err | trace-cut ts,dur,device,track,name,args | is_tsv 'ts|dur|device|track|name|args' \
		'1000000001|2500|3|stream 7|Memcpy HtoD|{"bytes":4194000,"srcKind":0,"correlationId":1}' \
		'2000000000|1000|3|stream 7|Memset|{"memKind":2,"correlationId":2}' \
		'3000000000|1000|3|unified memory|Memcpy Unified DtoH|' '4000000000|1000|3|unified memory|Memcpy Unified HtoD|'
	grep 'a.csv:2: warning: the table rounds sizes' err
	grep 'a.csv:7: warning: the text after the table is not read' err
	sed 's/(us)/(ticks)/' a.csv | is_trouble 'Duration (ticks) has no known unit of time' trace-dump
}

@test "Nsight Compute's launches lie end to end on both pages, with a warning" {
	for page in ncu-details ncu-raw; do
		made "$page" --launches 2 | trace-dump 2>err | trace-cut ts,dur,pid,process,device,track,class 'name=short(name)' |
			is_tsv 'ts|dur|pid|process|device|track|class|name' '0|40003|700|train|0|stream 7|compute|gemm' \
				'40003|7001|700|train|0|stream 7|compute|add' '47004|40003|701|train|1|stream 7|compute|gemm' \
				'87007|7001|701|train|1|stream 7|compute|add'
		[ "$(wc -l <err)" -eq 1 ]
		grep 'gaps and overlap mean nothing' err
	done
}

@test "metrics are numbers in base units, and a name that repeats takes its section's" {
	local start='{"ID":0,"Context":1,"CC":"9.0","grid":[64,2,1],"block":[256,1,1],"hardware_counters":true'
	made ncu-details | trace-dump | trace-where 'ts == 0' | trace-cut args |
		is_tsv args "$start"',"Memory Throughput":61.50,"Duration":40003,"Memory: Memory Throughput":1204500000000}'
	made ncu-raw | trace-dump | trace-where 'ts == 0' | trace-cut args |
		is_tsv args "$start"',"dram__bytes_read.sum":50000,"gpu__time_duration.sum":40003,"launch__func_cache_config":"None"}'
}

@test "--model gives the device's name from either table" {
	for form in gpu-trace ncu-raw; do
		made "$form" | trace-dump --model | trace-stat -g device,model | trace-sort -k device | trace-cut device,model |
			is_tsv 'device|model' '0|GPU X' '1|GPU X'
	done
}

@test "spaces, letter case and exponents from a spreadsheet change nothing" {
	printf '%s\n' 'START (ns), DURATION (ns), CORRID, DEVICE, STRM, NAME' '  ' '1, 2, 3, A (0), 7, [CUDA memset]' |
		trace-dump | trace-cut class,name | is_tsv 'class|name' 'memory|Memset'
	made ncu-raw | sed 's/"0.05"/"5E-02"/' | trace-dump | trace-check --count 6 'args["dram__bytes_read.sum"] == 50000'
	made ncu-raw | sed 's/"40.003"/"4E+01"/' | is_trouble "the duration '4E+01' is not a number" trace-dump
}

@test "a duration that is missing is warned of, and one with a decimal comma is refused" {
	made ncu-details | grep -v '"Duration"' | trace-dump 2>err | trace-check --count 6 'dur == 0'
	grep -F 'lacks the metric gpu__time_duration.sum (6 times)' err
	made ncu-raw | sed 's/"40.003"/"40,03"/' | is_trouble "-:5: the duration '40,03' is not a number" trace-dump
	made ncu-raw | sed 4d | is_trouble '-:4: the row of units' trace-dump
}

@test "the text around Nsight Compute's table is skipped and never shown" {
	{ yes 'PRIVATE-CANARY "' | head -n 9000 || :; made ncu-raw; echo '==PROF== Report: /PRIVATE-CANARY'; } >long.log
	trace-dump --from ncu long.log 2>err | trace-check --count 6
	echo PRIVATE-CANARY >>long.log
	run -2 trace-dump --from ncu long.log
	[[ $output = *'long.log:9012: the line is no row of the table'* && $output != *CANARY* ]]
}

@test "the tables of two runs, joined with cat, are all their launches" {
	made ncu-details | sed '1,2d;9,$d' >one.csv
	cat one.csv one.csv | trace-dump | trace-cut ts,dur | is_tsv 'ts|dur' '0|40003' '40003|40003'
}

@test "Nsight Compute's own report and its summary get the command that gives launches" {
	printf 'NVR\0\1\2' >a.ncu-rep
	is_trouble 'ncu --import a.ncu-rep --csv --page raw' trace-dump a.ncu-rep
	echo '"Process ID","Process Name","Host Name","Kernel Name","Invocations"' >summary.csv
	is_trouble 'without --print-summary' trace-dump summary.csv
}

@test "the metrics of one launch have a limit" {
	{
		echo 'ID,Process ID,Process Name,Kernel Name,Metric Name,Metric Unit,Metric Value'
		seq -f "0,1,a,k,m%g,,$(printf '%01000dx' 0)" 9000
	} >a.csv
	is_trouble 'the metrics of one launch take more than 8 MiB' trace-dump a.csv
}

@test "a cut table gives no wrong record in silence, and a changed byte never crashes" {
	property nvidia_damage gpu-trace ncu-details ncu-raw
}
