#!/usr/bin/env bats
load ../lib/helpers

HEADER='ts|dur|pid|tid|device|track|class|name|link|args'

# path COLUMNS RECORD...: those columns of the path. Times are microseconds.
path() {
	tsv "$HEADER" "${@:2}" | trace-cut -a 'ts=ts * 1000' 'dur=dur * 1000' | trace-link |
		trace-path -q --stack | trace-cut -a 'ts=ts / 1000' 'dur=dur / 1000' | trace-cut "$1" | sed 1d
}

@test "the path goes from the host through a launch and two kernels, and back through the sync" {
	path ts,dur,bound,op,name,inferred '0|10|1|1||t|op|mm||' '2|4|1|1||t|api|cudaLaunchKernel|launch>1|' \
		'9|30|1||0|s|compute|gemm|launch<1|' '12|3|1|1||t|api|cudaLaunchKernel|launch>2|' \
		'20|45|1|1||t|api|cudaDeviceSynchronize||' '21|43|1|1||t|api|hsa_signal_wait||' \
		'40|20|1||0|s|comm|nccl|launch<2|' '70|5|1|1||t|op|item||' |
		is_tsv '0|2|host|mm|mm|0' '2|4|host|mm|cudaLaunchKernel|0' '6|3|launch|mm|gemm|0' '9|30|compute|mm|gemm|0' \
			'39|1|gap||nccl|0' '40|20|comm||nccl|0' '60|5|sync||cudaDeviceSynchronize|0' '65|5|untraced|||0' '70|5|host|item|item|0'
}

@test "the longest kernel is off the path if nothing waits for it" {
	path bound,name '0|5|1|1||t|api|cudaLaunchKernel|launch>1|' '5|200|1|1||t|op|load||' \
		'8|150|1||0|s|compute|gemm|launch<1|' | is_tsv 'host|cudaLaunchKernel' 'host|load'
}

@test "a copy blocks its call if it is pageable or the call is not Async, but never within a device" {
	for case in 'cudaMemcpyAsync|DtoH (Pageable)|memory' 'cudaMemcpy|DtoH|memory' 'cudaMemcpyAsync|DtoH|' 'cudaMemcpy|DtoD|'; do
		IFS='|' read -r call copy wanted <<<"$case"
		got=$(path bound "0|50|1|1||t|api|$call|launch>1|" "5|40|1||0|s|memory|Memcpy $copy|launch<1|" | grep memory || true)
		[ "$got" = "$wanted" ]
	done
}

@test "a stream sync that names no stream waits for the last launch's, and is marked as inferred" {
	path bound,name,inferred '0|2|1|1||t|api|hipLaunchKernel|launch>1|' '3|50|1|1||t|api|hipStreamSynchronize||' \
		'4|46|1||0|s|compute|k|launch<1|' | tail -n 2 | is_tsv 'compute|k|0' 'sync|hipStreamSynchronize|1'
}

@test "the autograd thread takes turns with the main one, and Python's frames name what is untraced" {
	path dur,bound,name,stack '0|100|1|1||t|step|Step#1||' '1|90|1|1||t||train.py(7): main||' '2|3|1|1||t|op|loss||' \
		'10|70|1|2||u|op|autograd::engine::evaluate_function: MmBackward0||' | sed 's/autograd[^	]*/back/g' |
		is_tsv '2|untraced|Step#1|Step#1' '3|host|loss|Step#1;train.py(7): main;loss' '5|untraced|train.py(7): main|Step#1;train.py(7): main' \
			'70|host|back|Step#1;train.py(7): main;back' '20|untraced|Step#1|Step#1'
}

@test "a dequeue waits for its enqueue" {
	path ts,bound,name '0|9|1|1||t|op|add||' '1|2|1|1||t||Enqueue|queue>5|' '8|20|1|2||u||Dequeue|queue<5|' |
		is_tsv '0|host|add' '1|host|Enqueue' '3|launch|Dequeue' '8|host|Dequeue'
}

@test "a launch that blocks on a full queue waits for the device" {
	{
		for n in {1..600}; do echo "$((2 * n))|1|1|1||t|api|cudaLaunchKernel|launch>$n|"; done
		echo '1300|1800|1|1||t|api|cudaLaunchKernel|launch>601|'
		echo '3100|9000|1|1||t|op|after||'
		echo '4|3090|1||0|s|compute|long|launch<1|'
		for n in {2..601}; do echo "$((3100 + n))|1|1||0|s|compute|short|launch<$n|"; done
	} | sort -n >in
	mapfile -t records <in
	path dur,bound,inferred "${records[@]}" | tail -n 3 | is_tsv '3090|compute|0' '6|sync|1' '9000|host|0'
}

@test "the unexplained and unknown shares are told, with what to record if work or launches are missing" {
	tsv "$HEADER" '0|1000|1|1||t|api|call|launch>1|' '301000|699000|1||0|s|compute|k|launch<1|' | trace-link |
		trace-path 2>said | trace-cut bound,unexplained | is_tsv 'bound|unexplained' 'host|0' 'launch|1' 'compute|0'
	is_tsv 'trace-path: 30.0% of the path is unexplained, and 0.0% unknown' <said
	tsv "$HEADER" '0|1|1|1||t|op|mm||' '25|75|1||0|s|compute|k||' | trace-link | trace-path 2>said >/dev/null
	grep "no work is linked to a launch.*record the runtime's calls" said
	grep '25.0% unknown' said
	tsv "$HEADER" '0|1|1|1||t|op|mm||' | trace-link | trace-path 2>&1 | grep 'no device work'
	trace-dump "$SAMPLE" >all
	is_trouble "no column 'launch_ts'; trace-link adds it" trace-path all
}

@test "the path is the simulator's, for one rank and across the collectives of three" {
	property graph path
}

@test "skewed clocks and lost events leave a path that tiles the span, and a replay that moves nothing" {
	property graph damaged 12
}

@test "a sync finds its event's recording where launch ids also name the process" {
	for form in '700.\1' '\1.2'; do
		tsv 'kind|ts|dur|source|rank|pid|tid|device|track|class|name|link|args' \
			'slice|0|10|a||1|1||t|api|cudaLaunchKernel|launch>#1|' \
			'slice|20|10|a||1|1||t|api|cudaEventRecord|launch>#2|' \
			'slice|25|1000|a||1||0|stream 7|compute|gemm|launch<#1|' \
			'slice|40|1000|a||1|1||t|api|cudaEventSynchronize|launch>#3|' \
			'slice|45|990|a||1||0|sync|sync|Sync|launch<#3|{"correlation":3,"wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2}' |
			sed "s/#\(.\)/$form/" | trace-link | trace-path | trace-where 'bound == "sync"' |
			trace-check --count 1 '!has(inferred) || inferred == 0'
	done
}
