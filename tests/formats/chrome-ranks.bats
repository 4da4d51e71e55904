#!/usr/bin/env bats
# Several of PyTorch's traces, merged into one file.
load ../lib/helpers
load ../lib/chrome

@test "a merged file gives each rank the records that its own file gives" {
	property merged_ranks
}

@test "labels give ranks: the TP numbers if they differ, and else an order that is told" {
	ranks() {
		for label; do slice kernel k "'[$label] 3'" 7 1 1; done >events
		mapfile -t events <events
		chrome_trace "${events[@]}" | trace-dump 2>said | trace-cut rank,device
	}
	ranks TP05-EP01 TP04-EP00 | is_tsv 'rank|device' '5|3' '4|3'
	[ ! -s said ]
	ranks TP00-DP01 TP01-DP00 TP00-DP00 TP01-DP01 | is_tsv 'rank|device' '2|3' '1|3' '0|3' '3|3'
	grep -q 'numbered in order of DP' said
}

@test "processes are numbered by pid only if they share a group" {
	ranks() {
		chrome_trace "$(slice cuda_runtime call 100 1 1 1 "'correlation':1")" \
			"$(slice cuda_runtime call 99 1 2 1 "'correlation':2")" \
			"$(slice kernel nccl 0 7 3 1 "'correlation':1,'Process Group Ranks':'[0, 1]'")" \
			"$(slice kernel nccl 0 7 4 1 "'correlation':2,'Process Group Ranks':'$1'")" |
			trace-dump 2>said | trace-where 'work()' | trace-cut pid,rank,link
	}
	ranks '[0, 1]' | is_tsv 'pid|rank|link' '100|1|launch<1' '99|0|launch<2'
	grep -q 'numbered in order of pid' said
	ranks '[2, 3]' | is_tsv 'pid|rank|link' '100||launch<1' '99||launch<2'
	[ ! -s said ]
}

@test "ids that repeat among processes that cannot be told apart get a warning" {
	chrome_trace "$(slice cuda_runtime call 8 1 1 1 "'correlation':1")" \
		"$(slice cuda_runtime call 9 1 2 1 "'correlation':1")" | trace-dump 2>said >/dev/null
	grep -q 'the same correlation ids' said
}

@test "an argument called rank is no rank in a lone process, and an offset 0 is no id" {
	chrome_trace "$(slice cpu_op svd 9 9 1 1 "'rank':3")" | trace-dump | trace-cut name,rank | is_tsv 'name|rank' 'svd|'
	chrome_trace "$(slice kernel k 1002 7 1 1 "'rank':1,'pid_raw':2,'correlation':1000,'correlation_raw':0")" |
		trace-dump | trace-cut rank,device,link | is_tsv 'rank|device|link' '1|2|'
}
