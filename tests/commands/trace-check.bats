#!/usr/bin/env bats
load ../lib/helpers

records() {
	tsv 'name|dur|pct' 'gemm|1500|8.50' 'relu|40|1.00' 'open||0.00'
}

@test "trace-check passes with the header alone when every record satisfies the expression" {
	run -0 trace-check 'name != ""' < <(records)
	[ "$output" = "$(tsv 'name|dur|pct')" ]
}

@test "trace-check prints the records that fail, an absent value among them" {
	records >in
	run -1 sh -c "trace-check 'dur < 1us' in >out"
	[ "$output" = "trace-check: 2 of 3 records failed dur < 1us" ]
	is_tsv 'name|dur|pct' 'gemm|1500|8.50' 'open||0.00' <out
	run -1 sh -c "trace-check -q 'dur < 1us' in >out"
	[ -z "$output" ]
	[ ! -s out ]
	trace-check -i 'name != "" && name !~ "X" && (name == "GEMM" || pct < 2)' in
}

@test "a failed check fails the end of its pipeline, without pipefail" {
	records >in
	run -1 --separate-stderr sh -c "trace-check 'dur != 40' in | trace-check 'dur > 0' | tx-format -t csv"
	run -1 --separate-stderr sh -c "trace-check 'dur != 40' in | trace-cut name | tx-format"
	[ "$output" = "$(printf '%s\n' name relu '\!trace-check: check failed')" ]
}

@test "no records is a failure, unless --count allows it" {
	tsv 'name|dur' >none
	run -1 trace-check 'dur < 5' none
	run -1 trace-check none
	run -1 trace-check --any 'dur < 5' none
	run -1 trace-check --golden none none
	trace-check --count 0 none
	trace-check --count 0,3 'dur < 5' none
	trace-check --count 0 --golden none none
	is_trouble "empty input" trace-check --count 0 /dev/null
}

@test "--any and --count count the records that satisfy the expression" {
	records >in
	trace-check --any 'dur > 1us' in
	run -1 trace-check --any 'dur > 2us' in
	for range in 2 0,2 2,5 '1,'; do trace-check --count "$range" 'dur > 0' in; done
	for range in 1 3 0,1 '3,'; do run -1 trace-check --count "$range" 'dur > 0' in; done
	trace-check --count 3 in
	run -1 sh -c "trace-check --count 0,1 'dur > 0' in >out"
	is_tsv 'name|dur|pct' 'relu|40|1.00' <out
}

@test "--golden wants its rows in order, on its columns, and says where a record differs" {
	records >in
	tsv 'pct|name' '8.5|gemm' '1|relu' '0|open' >golden
	trace-check --golden golden in
	run -1 trace-check --golden golden 'dur > 0' in
	tsv 'name|dur' 'gemm|1500' 'relu|41' 'open|0' >golden
	run -1 sh -c 'trace-check --golden golden in >out'
	[ "$output" = "trace-check: golden:3: wants dur '41', but record 2 has '40'" ]
	is_tsv 'name|dur|pct|record|differs|wanted' 'relu|40|1.00|2|dur|41' 'open||0.00|3|dur|0' <out
}

@test "--prefix allows more records, but never fewer, and --substring loosens one column" {
	records >in
	tsv 'name|dur' 'gemm|1500' >golden
	run -1 trace-check --golden golden in
	trace-check --golden golden --prefix in
	tsv name gemm relu open more >golden
	run -1 trace-check --golden golden --prefix in
	[[ $output = *"golden:5: the records end before this row"* ]]
	tsv 'name|dur' 'emm|1500' >golden
	run -1 trace-check --golden golden --prefix in
	trace-check --golden golden --prefix --substring name in
	tsv 'name|dur' 'emm|150' >golden
	run -1 trace-check --golden golden --prefix --substring name in
}

@test "a golden name is text, and a golden time is exact" {
	run -1 trace-check --golden <(tsv name 1.0) <(tsv name 1)
	run -1 trace-check --golden <(tsv ts 1700000000000000001) <(tsv ts 1700000000000000002)
	run -1 trace-check --golden <(tsv name '"a"') <(tsv name a)
}

@test "trouble is not a failed check" {
	records >in
	is_trouble "gone.tsv: No such file" trace-check --golden gone.tsv in
	is_trouble "gone.tsv: No such file" trace-check --count 0 gone.tsv
	is_trouble "no column 'size'" trace-check --golden <(tsv size 1) in
	is_trouble "anything would pass" trace-check --prefix --golden <(tsv name) in
	is_trouble "need --golden" trace-check --prefix in
	is_trouble "exclude each other" trace-check --any --count 1 'dur > 0' in
	is_trouble "M no less than N" trace-check --count 3,2 in
	is_trouble "a value is not a condition" trace-check dur in
	is_trouble "was cut off" trace-check --any 'dur > 0' <(printf 'dur\n5\n6')
	run -2 trace-check --any 'dur > 0' <(printf 'dur\n5\n\\!trace-dump: failed\n')
	run -2 trace-check '' in
}
