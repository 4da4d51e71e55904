#!/usr/bin/env bats
# trace-dump --model.
load ../lib/helpers

kernel_on() {
	printf '{"ph":"X","cat":"kernel","name":"k","pid":%s,"tid":7,"ts":%s,"dur":1,"args":{"device":%s}}' "$1" "$1" "$1"
}

@test "--model names each device of a PyTorch trace, and describes one that has no name" {
	local facts='"computeMajor":9,"computeMinor":4,"numSms":304,"totalGlobalMem":206141652992'
	cat >t.json <<-EOF
		{"traceEvents":[$(kernel_on 0),$(kernel_on 1),$(kernel_on 2),$(kernel_on 3),
		{"ph":"X","cat":"cpu_op","name":"op","pid":0,"tid":1,"ts":9,"dur":1}],
		"deviceProperties":[{"id":1,"name":"",$facts},{"id":0,"name":"A\tB",$facts},
		{"id":2,"name":"AMD Radeon Graphics",$facts}]}
	EOF
	trace-dump --model t.json | trace-cut device,model | is_tsv 'device|model' '0|A\tB' \
		'1|(version 9.4, 304 units, 192 GiB)' '2|AMD Radeon Graphics (version 9.4, 304 units, 192 GiB)' '3|' '|'
	trace-dump --model t.json | cut -f 1-16,18 | diff - <(trace-dump t.json)
}

@test "--model takes an unlisted device for the model of the listed ones, if they agree" {
	echo "{\"deviceProperties\":[{\"id\":0,\"name\":\"X\"}],\"traceEvents\":[$(kernel_on 5)]}" |
		trace-dump --model | trace-cut device,model | is_tsv 'device|model' '5|X'
}

@test "--model keeps the column of records that have it, and adds an empty one to others" {
	tsv 'ts|model|args' '1|X|{}' | trace-dump --model | is_tsv 'ts|model|args' '1|X|{}'
	tsv 'ts|args' '1|{"a":1,"b":2}' | trace-dump --model --args b | is_tsv 'ts|model|args' '1||{"b":2}'
	tsv 'ts|name' '1|a' | trace-dump --model | is_tsv 'ts|name|model' '1|a|'
}

@test "--model reads rocprofv3's agents" {
	printf '%s\n' Node_Id,Logical_Node_Id,Agent_Type,Name,Product_Name 0,0,CPU,cpu,EPYC \
		'1,1,GPU,gfx942,AMD Instinct MI300X' '2,2,GPU,gfx1250,AMD Radeon Graphics' >1_agent_info.csv
	printf '%s\n' Kind,Agent_Id,Queue_Id,Thread_Id,Dispatch_Id,Kernel_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp \
		KERNEL_DISPATCH,1,1,1,1,1,a,1,10,20 KERNEL_DISPATCH,2,1,1,2,1,a,2,30,40 >1_kernel_trace.csv
	trace-dump -q --model . | trace-cut device,model |
		is_tsv 'device|model' '0|AMD Instinct MI300X' '1|AMD Radeon Graphics (gfx1250)'
}
