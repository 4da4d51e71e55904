#!/usr/bin/env bats
load ../lib/helpers

@test "of two PyTorch ranks that lost events, only the collectives that ran together are matched" {
	need_data
	trace-collectives --records "$DATA"/kineto/two-rank-[01].json.gz >found
	trace-where 'status == "matched"' found | trace-cut step,index,wait |
		is_tsv 'step|index|wait' '551|3|3357000' '551|5|248000' '552|4|22320000' '552|5|1481000'
	[ "$(grep -c 'times differ' found)" -eq 4 ]
}

@test "the all-reduces of two Ascend ranks are timed" {
	need_data
	trace-collectives --records "$DATA"/ascend/l1r[01].db | trace-cut collective 'timed=transfer > 0 && algbw > 0' | uniq -c |
		grep -qE '^ *4 all_reduce\s1$'
}
