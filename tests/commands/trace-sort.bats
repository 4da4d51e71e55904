#!/usr/bin/env bats
load ../lib/helpers

@test "numbers sort by value, then text, with absent values last either way" {
	tsv 'v|n' 'b|1' '10|2' '|3' '9.5|4' '-inf|5' '1e2|6' '-3|7' 'B|8' >in
	trace-sort -k v in | cut -f 2 | is_tsv n 5 7 4 2 6 8 1 3
	trace-sort -k v:r in | cut -f 2 | is_tsv n 1 8 6 2 4 7 5 3
}

@test "the default key is ts, to the nanosecond, and equal keys keep their order" {
	tsv 'ts|n' '1700000000000000002|a' '1700000000000000001|b' '1700000000000000002|c' |
		trace-sort | cut -f 2 | is_tsv n b a c
}

@test "-m merges sorted files, and refuses one that is not" {
	tsv 'ts|n' '1|a' '3|a' >a
	tsv 'ts|n' '1|b' '2|b' >b
	tsv 'ts|n' '5|c' '4|c' >c
	trace-sort -m a b | is_tsv 'ts|n' '1|a' '1|b' '2|b' '3|a'
	trace-sort -m -n 1 b a | is_tsv 'ts|n' '1|b'
	is_trouble "c:3: -m needs sorted files" trace-sort -m a c
	is_trouble "header differs" trace-sort -m a <(tsv ts 1)
}

@test "-m takes more files than may be open at once" {
	for n in {1..100}; do tsv ts "$n" $((n + 100)) >"f$n"; done
	(ulimit -n 50 && trace-sort -m f*) | diff - <(echo ts && seq 200)
}

@test "sorting agrees with a naive model, also on disk and with -n" {
	property sort
}

@test "records that resemble each other take under half their size in the temporary file" {
	{ echo $'n\tname' && seq -f "%.0f	$(printf 'kernel%.0s' {1..30})" 20000 -1 1; } >in
	(ulimit -f $(($(wc -c <in) / 2048)) && trace-sort -k n -S 1M in) | sed 1d | cmp - <(sed 1d in | tac)
}
