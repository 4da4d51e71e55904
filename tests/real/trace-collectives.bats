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

@test "two of eight Ascend ranks are partial, with a warning" {
	need_data
	trace-collectives --records "$DATA"/ascend/l1r[01].db 2>said | trace-cut status | is_tsv status partial{,,,}
	grep -q 'straggler may be among the missing' said
}

@test "each known misreading of collectives gives its right answer" {
	need_data
	cd "$DATA/misreads"
	rows=0
	while IFS=$'\t' read -r _ command expected _; do
		bash -c "$command" </dev/null | diff - <(echo "$expected")
		rows=$((rows + 1))
	done < <(grep -E '^(one-file-many-ranks|ascend-allgather|p2p|seq|gather)\s' expected.tsv | sed 's/grep -c.*failed./& || :/')
	[ "$rows" -eq 6 ]
}

@test "the ranks of one merged file each have their own figures" {
	need_data
	trace-ranks --records "$DATA/misreads/one-file-many-ranks.json" | trace-cut rank,comm,delay_mean |
		is_tsv 'rank|comm|delay_mean' '0|500000|90000' '1|100000|490000'
}
