#!/usr/bin/env bats
# What the filters that work on intervals of time have in common.
load ../lib/helpers

@test "lines that wait in a temporary file are completed there, near each other or far apart" {
	awk 'BEGIN { srand(1); print "ts\tdur\ttid\tname\n0\t99999\topen\tfirst"
		for (i = 0; i < 40000; i++) printf "%d\t%d\t%d\t%0" (i % 900 ? 9 : 3000) "d\n", i, rand() * 4000, rand() * 9000, 0 }' >in
	for command in trace-union 'trace-depth --self'; do
		$command -S 32M in >wanted
		$command -S 1K in | cmp - wanted
		$command -S 300K in | cmp - wanted
	done
}

@test "work that never ended is left out, with a warning" {
	tsv 'ts|dur|class' '0||compute' '5|1|compute' >in
	trace-overlap in 2>said | cut -f 1,2 | is_tsv 'count|span' '1|1'
	trace-union in 2>>said | is_tsv 'ts|dur|class|count' '5|1|compute|1'
	[ "$(grep -c 'left out 1 slice that never ended' said)" -eq 2 ]
}

@test "overlap, gaps, union and bins agree with a model that looks at every nanosecond" {
	property intervals
}

@test "two ranks of one source that each have a device 0 do not share it" {
	tsv 'ts|dur|source|rank|device|class' '0|10|a|0|0|compute' '2|4|a|1|0|comm' '9|3|a|1|0|comm' >in
	trace-overlap in | trace-cut rank,exposed,idle | is_tsv 'rank|exposed|idle' '0|0|0' '1|7|3'
	trace-gaps -g device in | trace-cut wait | is_tsv wait 0 0 3
	trace-union -g device in | trace-cut rank,dur | is_tsv 'rank|dur' '0|10' '1|4' '1|3'
}
