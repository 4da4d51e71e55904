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

# parts 'RANK|TS|DUR|ARGS'...: all-reduces of one group, unless ARGS says otherwise, in the file "in".
parts() {
	local part rank ts dur args
	for part; do
		IFS='|' read -r rank ts dur args <<<"$part"
		[[ $args == *'"collective"'* ]] || args=${args:+$args,}'"collective":"all_reduce"'
		tsv "$ts|$dur|$rank|comm|{$args,\"group\":\"g\"}"
	done | cat <(tsv 'ts|dur|rank|class|args') - | as_one_file | trace-sort -k ts >in
}

found() {
	trace-collectives --records "${@:2}" in 2>said | trace-cut "$1" | sed 1d
}

@test "a sequence number matches recordings that are shifted, also in records stored with PyTorch's name for it" {
	for key in seq Seq; do
		parts "0|1000|100|\"$key\":9" "0|2000|900|\"$key\":10" "0|3000|100|\"$key\":11" \
			"1|52000|900|\"$key\":10" "1|52970|130|\"$key\":11" "1|54000|900|\"$key\":12"
		found index,status,wait,last_rank |
			is_tsv '1|not on every rank||' '2|matched|0|' '3|matched|30|0' '4|not on every rank||'
	done
}

@test "kernels that share a sequence number go by their order, and a number of 0 is none" {
	parts '0|0|10|"seq":4' '0|20|15|"seq":4' '1|0|10|"seq":4' '1|25|10|"seq":4' \
		'0|40|10|"seq":5' '0|50|10|"seq":5' '1|40|10|"seq":5' '0|70|10|"seq":0' '1|70|10|'
	found status,wait | is_tsv 'matched|0' 'matched|5' 'counts differ|' 'not on every rank|' 'matched|0'
}

@test "where the clocks agree, parts that ran at different times are not matched" {
	# Rank 1 lost its second collective, and rank 0 its fourth.
	parts '0|0|1000|' '0|2000|9000|' '0|12000|1000|' '0|30000|3000|' \
		'1|500|510|' '1|12500|500|' '1|20000|5000|' '1|32000|1000|'
	found status,wait | is_tsv 'matched|490' 'times differ|' 'times differ|' 'matched|2000'
	grep -q 'may have lost events' said
	trace-collectives in | sed -n 3p | grep -q '^ *1  *2  *2.49 us'
}

@test "clocks that are a little off, or drift, do not part a short collective" {
	parts '0|0|50000|' '0|60000|20|' '1|1000|50000|' '1|61000|20|'
	found status | is_tsv matched matched
	parts '0|0|500|' '0|1000000000|20|' '1|0|500|' '1|1000050000|20|'
	found status | is_tsv matched matched
	[ ! -s said ]
}

@test "a group that has more ranks than were given is partial, and one that has fewer is not matched" {
	parts {0,1}'|0|100|"group_size":8,"bytes":800'
	found status,busbw | is_tsv 'partial|14.00'
	grep -q 'straggler may be among the missing' said
	parts {0,1,2}'|0|100|"group_size":2'
	found status | is_tsv 'too many ranks'
	grep -q 'files of one run' said
	parts '0|0|100|"group_size":2' '1|0|100|"group_size":4'
	found status | is_tsv 'kinds differ'
}

@test "gather and scatter move all but one rank's share" {
	parts {0..3}'|0|100|"collective":"gather","bytes":800' {0..3}'|200|100|"collective":"scatter","bytes":800'
	found collective,algbw,busbw | is_tsv 'gather|8.00|6.00' 'scatter|8.00|6.00'
}

@test "a SendRecv kernel is a collective only under a range that names one" {
	job 2 1 1 1
	under() {
		trace-dump --no-args rank?.json |
			trace-cut -a "name=class == \"comm\" ? \"ncclDevKernel_SendRecv\" : class == \"step\" ? \"$1\" : name" \
				'class=class == "step" ? "range" : class' >in
		found collective,status
	}
	under nccl:all_to_all | is_tsv 'nccl:all_to_all|matched'{,}
	for range in nccl:coalesced 'nccl:send 0->1' pipeline; do
		under "$range" >out
		[ ! -s out ]
		grep -q 'hold no collectives' said
	done
	parts {0,1}'|0|100|"collective":"send_recv"'
	found status >out
	[ ! -s out ]
}

@test "guessed steps do not pair the collectives of a rank that began a step later" {
	job 3 1 4 2
	sed -i 's/ProfilerStep/Iteration/g' rank*.json
	for rank in 0 1 2; do trace-dump rank$rank.json | trace-steps >rank$rank.tsv; done
	grep -q 'guessed step#3' rank0.tsv
	trace-collectives --records rank*.tsv | trace-cut step,status | uniq |
		is_tsv 'step|status' '|counts differ' '|not on every rank'
}
