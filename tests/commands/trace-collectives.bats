#!/usr/bin/env bats
# shellcheck disable=SC2154 # job sets $planted
load ../lib/helpers
load ../lib/awks
load ../lib/job

@test "trace-collectives names the straggler and its waiting, whatever the clocks and a late start" {
	job 6 4 5 2
	trace-collectives --records rank*.json >found
	trace-where 'status == "matched"' found | trace-stat -g last_rank,transfer,algbw,busbw --value wait | cut -f 1-6 |
		is_tsv 'last_rank|transfer|algbw|busbw|count|wait_total' "4|400000|20.00|33.33|8|$planted"
	trace-where 'status != "matched"' found | trace-cut step,status,ranks,wait |
		is_tsv 'step|status|ranks|wait' '1|not on every rank|5|' '1|not on every rank|5|'
	trace-collectives rank*.json | sed -n 3p | grep -q '^ *4  *8 .* 100.00%'
}

@test "collectives are never paired by guess" {
	job 3 1 2 1
	statuses() { trace-collectives --records "$@" | trace-cut step,status | uniq | sed 1d; }
	statuses rank0.json rank1.json | is_tsv '1|partial' '2|partial'
	trace-dump rank2.json | trace-where 'link != "launch<2"' >one-lost.tsv
	statuses rank0.json rank1.json one-lost.tsv | is_tsv '1|counts differ' '1|not on every rank' '2|matched'
	sed 's/"allreduce"/"broadcast"/g' rank2.json >other-kind.json
	statuses rank0.json rank1.json other-kind.json | is_tsv '1|kinds differ' '2|kinds differ'
	sed -i 's/ProfilerStep/Iteration/g' rank*.json
	statuses rank*.json | is_tsv '|matched'
	trace-dump rank2.json | trace-window -s 50% >late.tsv
	statuses rank0.json rank1.json late.tsv | is_tsv '|counts differ' '|not on every rank'
}

# The lengths differ in their number of digits, so that as text the longest comes first.
under_this_awk() {
	trace-collectives --records ../ranks.tsv | trace-cut status,transfer,wait,last_rank |
		is_tsv 'status|transfer|wait|last_rank' 'matched|900|10000009200|1'
}

@test "the straggler is right whichever awk is on PATH, also among ranks that share a file" {
	local args='{"collective":"all_reduce","group":"0"}'
	tsv 'ts|dur|rank|class|args' "0|10000001000|0|comm|$args" "1|900|1|comm|$args" \
		"2|10000|2|comm|$args" | as_one_file >ranks.tsv
	with_each_awk under_this_awk
}

@test "each kind has its bus factor, sends are left out, and what cannot be timed says why" {
	# part RANK TS DUR COLLECTIVE BYTES [GROUP]
	part() {
		tsv "$2|$3|$1|comm|{\"collective\":\"$4\",\"bytes\":$5,\"group\":\"${6:-g}\",\"Group size\":4}"
	}
	{
		tsv 'ts|dur|rank|class|args'
		part 0 1 5 send 8
		part 0 10 100 all_reduce 800 && part 1 10 130 all_reduce 800
		part 0 20 100 all_gather 800 && part 1 20 100 all_gather 800
		part 0 30 200 all_to_all 800 && part 1 30 100 all_to_all 400
		part 0 40 100 broadcast 800 && part 1 40 100 broadcast 800
		part 0 50 100 broadcast 800 && part 1 50 100 broadcast 400
		part 0 60 100 broadcast 800 && part 1 60 '' broadcast 800
		part 1 70 100 broadcast 800 own
	} | as_one_file >in
	trace-collectives --records in | trace-cut index,status,wait,last_rank,algbw,busbw |
		is_tsv 'index|status|wait|last_rank|algbw|busbw' '1|partial|30|0|8.00|12.00' '2|partial|0||8.00|6.00' \
			'3|partial|100|1|4.00|3.00' '4|partial|0||8.00|8.00' '5|kinds differ||||' '6|never ended||||' \
			'1|one rank only||||'
}

@test "a rank whose only collective hangs still counts as a member of its group" {
	local args='{"collective":"all_reduce","group":"0"}'
	tsv 'ts|dur|rank|class|args' "0|10|0|comm|$args" "1|20|1|comm|$args" \
		"2||2|comm|$args" '3|5|0|comm|{"collective":"broadcast","group":"1"}' \
		'4||1|comm|{"collective":"broadcast","group":"1"}' | as_one_file >in
	trace-collectives --records in 2>said | trace-cut group,status | is_tsv 'group|status' '0|never ended' '1|never ended'
	grep -q 'left out 2 slices that never ended' said
}
