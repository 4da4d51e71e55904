#!/usr/bin/env bats
load ../lib/helpers
load ../lib/spm

@test "the sums of random counters are right in any geometry" {
	property spm_sums
}

@test "ticks keep 64 bits, and those that fall get a warning" {
	dump text 18446744073709551615:65535 5:1 | spm-extract --se 1 --counters 2 2>notes | is_tsv \
		'sample|tick|delta|ts|se|c0|c1' '0|18446744073709551615|||1|65535|2748' '1|5|-18446744073709551610||1|1|2748'
	grep -q 'sample 1: warning: the timestamp falls' notes
}

@test "--long gives counter records that the other filters take" {
	dump binary 10:1 20:2 30:4 | spm-extract -b --long --hz 100e6 | trace-window -s 200 >long
	trace-where 'name == "se1.c0"' long | trace-stat -g name --value value | cut -f 1-3 | sed 1d | is_tsv 'se1.c0|2|6'
	tx-format -t chrome long | trace-dump | trace-where 'kind == "counter" && value == 4' | trace-cut ts | is_tsv ts 300
}

@test "a text dump reads alike with a byte-order mark, CRLF, upper case and no leading zeros" {
	dump text 10:1 20:2 >plain
	{ printf '\xef\xbb\xbf' && sed -E 's/^0+(.)/\1/; s/$/\r/' plain | tr a-f A-F; } | spm-extract | cmp - <(spm-extract plain)
}

@test "a partial sample is reported and never summed, and other bad dumps get their cause" {
	dump binary 10:1 20:2 >bin && dump text 10:1 >hex
	head -c 400 bin >part
	run -2 bash -c 'spm-extract -b part | spm-sum'
	[[ $output == *'80 bytes are left over after 1 sample'* && $output != *count* ]]
	is_trouble 'holds no samples' spm-extract -b /dev/null
	is_trouble 'the engines are 0 to 3' spm-extract -b --se 4 bin
	is_trouble 'give -b' spm-extract bin
	is_trouble 'leave out -b' spm-extract -b hex
	is_trouble 'promises 320 bytes, and there are 8' spm-extract < <(head -n 20 hex)
	is_trouble ':176: cut off inside a word' spm-extract < <(head -c 877 hex)
}

@test "a text dump in UTF-16 is told so, and a short last word without a newline gets a warning" {
	is_trouble 'is UTF-16 text' spm-extract < <(printf '\377\3760\0001\000')
	python3 "$TESTS/gen/spm.py" text 1 | head -n 176 | sed -E 's/^0+(.)/\1/' >short
	spm-extract short >whole
	head -c -1 short | spm-extract 2>said | diff whole -
	grep -- '-:176: warning: the last line is not ended' said
}
