#!/usr/bin/env bats
# trace-overlap, trace-gaps, trace-union and trace-bin.
load ../lib/helpers

work() {
	tsv 'ts|dur|device|track|class|step|launch_ts' '0|10|0|a|compute|1|' '5|15|0|b|comm|1|' '6|99|0|c|sync|1|' \
		'18|7|0|a|memory|2|3' '40|10|0|a|compute|2|30' '45|2|0|b|comm|2|' '90|1|||api||'
}

@test "trace-overlap splits the span, and books idle time to the record that ends it" {
	work | trace-overlap | is_tsv 'device|count|span|busy|compute|comm|memory|overlap|exposed|idle' '0|5|50|35|20|17|5|7|10|15'
	work | trace-overlap -g step | is_tsv 'step|count|span|busy|compute|comm|memory|overlap|exposed|idle' \
		'1|2|20|20|10|15|0|5|10|0' '2|3|30|15|10|2|5|2|0|15'
}

@test "trace-overlap --intervals gives the figures as slices, and --each the exposed part of each comm" {
	work | trace-overlap --intervals | trace-where 'name ~ "exposed|idle|memory"' | trace-cut name,ts,dur |
		is_tsv 'name|ts|dur' 'exposed|10|10' 'memory|20|5' 'idle|25|15'
	work | trace-overlap --each | cut -f 8 | is_tsv exposed '' 10 '' '' '' 0 ''
}

@test "trace-gaps gives the wait since the latest end, and its cause" {
	work | trace-gaps --short 9 | cut -f 8- | is_tsv 'wait|cause' '0|' '0|' '|' '8|kernel' '15|host' '25|other' '|'
	work | trace-cut -x launch_ts | trace-gaps -g device --overrun | cut -f 7- |
		is_tsv 'wait|overrun' '0|0' '0|5' '|' '0|2' '15|0' '0|5' '|'
}

@test "trace-union keeps the fields on which its slices agree, and never joins two sources" {
	tsv 'ts|dur|source|class|name' '0|5|a|op|x' '3|1|b|op|x' '7|3|a|op|y' '13|1|a|op|z' |
		trace-union -g class --gap 2 | is_tsv 'ts|dur|source|class|name|count' '0|10|a|op||2' '3|1|b|op|x|1' '13|1|a|op|z|1'
}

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

@test "trace-bin cuts at the edges of bins and keeps ts order" {
	tsv 'ts|dur|name' '-5|30|a' '10|10|b' '12||open' '20|0|point' >in
	trace-bin -w 10 in | is_tsv 'ts|dur|name|bin_ts' '-5|5|a|-10' '0|10|a|0' '10|10|a|10' '10|10|b|10' '12||open|10' \
		'20|5|a|20' '20|0|point|20'
	tsv 'ts|dur' '100|10' '110|0' | trace-bin -n 2 | is_tsv 'ts|dur|bin_ts' '100|5|100' '105|5|105' '110|0|105'
}

@test "trace-bin refuses at once a width of 0, or one that would make billions of rows" {
	tsv 'ts|dur' '0|5000000000' >in
	is_trouble "cannot be 0 ns wide" trace-bin -w 0 in
	is_trouble "in:2: bins of 1 ns would make too many rows" trace-bin -w 1 in
	is_trouble "at most 10000000 bins" trace-bin -n 3000000000 in
	is_trouble "give either -w or -n" trace-bin in
}

@test "overlap, gaps, union and bins agree with a model that looks at every nanosecond" {
	property intervals
}
