#!/usr/bin/env bats
load helpers

pass() {
	trace-where '1 == 1' "$@"
}

@test "a file saved on Windows, with blank lines and no last newline, reads like a clean one" {
	printf '\357\273\277name\tdur\r\n\r\ngemm\t5\r\n\nrelu\t7' >in
	pass in | is_tsv 'name|dur' 'gemm|5' 'relu|7'
}

@test "files joined with cat read as one, and so do several operands" {
	tsv 'name|dur' 'gemm|5' >a
	{ printf '\357\273\277' && tsv 'name|dur' 'relu|7'; } >b
	cat a b | pass | is_tsv 'name|dur' 'gemm|5' 'relu|7'
	pass a - <b | is_tsv 'name|dur' 'gemm|5' 'relu|7'
}

@test "in a table of one column, a blank line and the header's text are values" {
	tsv name a '' name | pass | is_tsv name a '' name
}

@test "a header alone is an empty table, and zero bytes are trouble" {
	tsv 'name|dur' | pass | is_tsv 'name|dur'
	: >empty
	is_trouble "empty: empty input" pass empty
}

@test "a ragged row, a repeated column or another header is trouble, with its line" {
	tsv 'name|dur' 'gemm|5' 'relu' >short
	tsv 'name|dur' 'gemm|5|6' >long
	tsv 'name|name' >twice
	tsv 'dur|name' >other
	is_trouble "short:3: 1 field, but the header has 2" pass short
	is_trouble "long:2: 3 fields" pass long
	is_trouble "twice:1: column 'name' is named twice" pass twice
	is_trouble "other:1: header differs" pass <(tsv 'name|dur') other
	is_trouble "no column 'ts', but one is spelled 'TS'" trace-sort <(tsv 'TS|dur')
	is_trouble "nowhere: No such file" pass nowhere
}

@test "a trace given to a filter points to trace-dump" {
	echo '[{"ph":"X"}]' >trace.json
	is_trouble "read it through trace-dump" trace-stat trace.json
	is_trouble "read it through trace-dump" trace-stat "$SAMPLE"
}

@test "new columns go before args, unknown ones pass, and one that is there is overwritten" {
	tsv 'ts|dur|mine|depth|args|last' '0|9|x|7|{"a":1}|y' | trace-depth --self |
		is_tsv 'ts|dur|mine|depth|self|args|last' '0|9|x|0|9|{"a":1}|y'
}

@test "a filter answers what has arrived while its input is still open" {
	mkfifo in out
	pass <in >out &
	exec 7>in 8<out
	tsv name first second >&7
	read -r -t 10 header <&8
	read -r -t 10 record <&8
	exec 7>&-
	wait $!
	[ "$header $record" = 'name first' ]
}

@test "options take every usual form, also after the operands" {
	tsv v 3 1 2 >./-in
	trace-sort -kv -n2 -- -in | is_tsv v 1 2
	trace-sort ./-in --key=v --limit 2 | is_tsv v 1 2
	trace-where -iv 'v > 1' ./-in | is_tsv v 1
	is_trouble "unknown option --nope" trace-sort --nope
	is_trouble "--limit needs a value" trace-sort -n
	is_trouble "--limit 'x': expected a whole number" trace-sort -n x
	is_trouble "--buffer-size '0': expected a size" trace-sort -S 0
}

@test "fields of any length and number come through whole, as do all 64-bit numbers" {
	property fields
}
