#!/usr/bin/env bats
load ../lib/helpers

@test "Nsight exports give the expected counts, top kernels and launch delays" {
	need_data
	python3 "$TESTS/real/nsight_expected.py" "$DATA/nsight"
}

@test "the two processes of one capture are two ranks" {
	need_data
	trace-ranks --records "$DATA/nsight/h100-two-process.sqlite.gz" | trace-cut rank,count | is_tsv 'rank|count' '0|2184' '1|2184'
}

@test "reports give the expected figures, start times and records" {
	need_data
	python3 "$TESTS/real/nsight_reports.py" "$DATA/nsys-rep" 2>err
	run -1 grep CANARY err
}

@test "a report gives the processes, sizes and awaited events of its published export" {
	need_data
	for file in nsight/rtx3090-unified-memory.sqlite.gz nsys-rep/rtx3090-unified-memory-2025.5.nsys-rep; do
		trace-dump --args grid,block,bytes,srcKind,dstKind,wait_on_stream,wait_on_cuda_event_record_corr_id "$DATA/$file" |
			trace-where 'dur > 0' | trace-cut -x source | sort >"${file%%/*}"
	done
	diff nsight nsys-rep
	[ "$(grep -c wait_on_stream nsight)" -eq 2 ]
}

@test "Nsight Compute's tables give the expected kernels" {
	need_data
	python3 "$TESTS/real/nsight_reports.py" "$DATA/ncu" 2>err
	run -1 grep CANARY err
}
