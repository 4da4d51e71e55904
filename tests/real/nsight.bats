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
