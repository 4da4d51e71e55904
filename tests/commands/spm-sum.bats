#!/usr/bin/env bats
load ../lib/helpers

@test "spm-sum is exact past 64 bits, and checks each engine" {
	tsv 'se|c0|c1' '0|9223372036854775807|' '0|9223372036854775807|' '0|9223372036854775807|' '1|-5|7' >in
	spm-sum in | is_tsv 'se|count|c0|c1' '0|3|27670116110564327421|' '1|1|-5|7'
	spm-sum --se 1 --counter c1 --range 7,7 in
	run -1 spm-sum --counter c1 --expect 7 in
	[[ $output == *'engine 0: c1 sums to nothing, not 7'* ]]
	is_trouble 'no samples of shader engine 2' spm-sum --se 2 in
}
