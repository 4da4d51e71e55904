#!/usr/bin/env bats
load ../lib/helpers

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
