#!/usr/bin/env bats
load ../lib/helpers
load ../lib/awks
load ../lib/spm

@test "da-16b writes ofs.txt, exits 1 on a miss, and spares its input" {
	dump text 10:1 25:2 >'a b'
	run -1 da-16b 'a b' -se 1 -e 004
	[ "${lines[-1]}" = 'Failed: Sample data 3 does not match expected data 4' ]
	cut -d , -f 1-5 ofs.txt | is_tsv '0,000000000000000a[   0],  -,0001[  64],0abc[  80]' \
		'1,0000000000000019[ 160],15,0002[ 224],0abc[ 240]' '3,5496,0,0,0'
	da-16b -se 1 -r 3,3 <(cat 'a b') | grep -x 'Info: Time stamp starts at 000000000000000a with delta 15'
	is_trouble 'the engines are 0 to 3' da-16b -se -1 'a b'
	is_trouble 'would be overwritten' da-16b samples.txt
}

# 0e10 and 01e5 would be numbers to awk, and the ticks do not fit a double.
under_this_awk() {
	dump text 3600:485 18446744073709551615:3584 >words
	da-16b -se 1 -e 4069 words | is_tsv 'Info: data analysis for text sample file: words' \
		'|with expect data: 4069' 'valid sampl buffer size: 640' 'non_zero_samples: 9' \
		'done sample extraction!' 'extract counter samples for se1' 'total spm sample(s): 2' \
		'Info: Time stamp starts at 0000000000000e10 with delta 18446744073709548015' \
		'Passed: Sample data 4069 matches expected data'
	cut -d , -f 1-4 ofs.txt | is_tsv '0,0000000000000e10[   0],  -,01e5[  64]' \
		'1,ffffffffffffffff[ 160],18446744073709548015,0e00[ 224]' '4069,5496,0,0'
	sed -n 17,336p words | diff - samples.txt
}

@test "ticks of 64 bits, and words that look like numbers, come out right under each awk" {
	with_each_awk under_this_awk
}
