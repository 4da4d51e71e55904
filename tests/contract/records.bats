#!/usr/bin/env bats
load ../lib/helpers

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

@test "a missing column is laid to a title above the header, or to spaces around its name" {
	is_trouble ":1: no column 'dur': remove the lines above the header" trace-stat <(tsv 'Run 7' 'name|dur')
	is_trouble ":1: no column 'dur': remove the lines above the header" trace-stat <(tsv 'Run 7||' 'name|ts|dur')
	is_trouble "no column 'dur', but one is spelled 'dur '" trace-stat <(tsv 'name |dur ')
	is_trouble "no column 'dur'; trace-dump adds it" trace-stat <(tsv 'name|duration|')
	is_trouble "no column 'mad'; trace-stat --median adds it" trace-cut mad <(tsv 'name|count')
	tsv 'name|dur' '  ' 'gemm|5' | pass | is_tsv 'name|dur' 'gemm|5'
}

@test "a row of totals is trouble where no record starts so, and is doubted at the end of a file" {
	tsv 'kind|ts|dur' 'slice|1|5' 'Total||5' >kinds
	is_trouble "kinds:3: this looks like a spreadsheet's row of totals" trace-stat -g kind kinds
	is_trouble "kinds:3: this looks like a spreadsheet's row of totals" trace-dump kinds
	tsv 'name|dur' 'Total|2' 'gemm|5' 'Total|7' '' >names
	pass names 2>said | is_tsv 'name|dur' 'Total|2' 'gemm|5' 'Total|7'
	is_tsv "trace-where: names:4: warning: this looks like a spreadsheet's row of totals; remove it" <said
	tsv 'name|count|total' 'gemm|1|5' 'Total|1|2' >summary
	pass summary 2>&1 | diff summary -
}

@test "a time with grouped digits is trouble in an expression, and a computed fraction is not" {
	for dur in 90.000 2.500 1,234 1.234.567 '1 234' "1'234" 1,234.5 $'1\xc2\xa0234'; do
		is_trouble ":2: dur '$dur' may have a thousands separator" trace-where 'dur > 1' <(tsv dur "$dur")
	done
	tsv dur 9125 2500 500 1234500 | trace-cut dur=dur/1000 | trace-where 'dur > 2' | is_tsv dur 9.125 2.5 1234.5
	is_trouble ":2: pct '7,5' has a decimal comma" trace-where 'pct > 1' <(tsv pct 7,5)
	is_trouble ":2: count '1,234' has a decimal comma or" trace-where '1 < count' <(tsv count 1,234)
	tsv ranks 0,1 0 | trace-where 'ranks == 0' | is_tsv ranks 0
	tsv value 90.000 | trace-where 'value == 90' | is_tsv value 90.000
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

# Over 4 MB of records, one of them longer than many blocks.
long_records() {
	tsv 'n|name'
	seq 100000 | sed 's/$/\tkernel/'
	printf '0\t%01500000d\n' 7
	seq 200000 | sed 's/$/\tcopy/'
}

@test "a long file reads as the same bytes on a pipe do" {
	long_records >long
	trace-cut n,name long | cmp - long
	trace-cut n,name <long | cmp - <(long_records)
	sed 's/$/\r/' long | head -c -2 >unended
	trace-cut n,name unended long | cmp - <(cat long && sed 1d long)
	sed '250000s/$/\textra/' long >faulty
	is_trouble 'faulty:250000: 3 fields' trace-cut n faulty
}

# cut_while_read SIZE COMMAND...: shortens `long` while the command waits on a full pipe.
cut_while_read() {
	{ tsv 'n|name' && seq -f '%08.0f	kernel' 300000; } >long
	{ "${@:2}" long 2>said || echo "status $?" >>said; } |
		{ head -c 200000 >/dev/null && truncate -s "$1" long && tail -n 1; }
}

@test "a file that is cut while it is read is an error, behind the reader or ahead of it" {
	for size in 0 $((7 + 16 * 200000)) $((7 + 16 * 200000 + 12)); do
		cut_while_read "$size" trace-cut n,name | is_tsv '\!trace-cut: failed'
		diff said <(printf '%s\n' 'trace-cut: long: the file got shorter while it was read' 'status 2')
	done
}

@test "trace-dump and the reader of baselines notice a file that is cut ahead of them" {
	{ tsv 'name|count' && seq -f '%013.0f	1' 400000; } >long
	tr '\t' , <long >long.csv
	tsv 'name|count' 'a|1' >in
	is_cut() {
		is_trouble 'the file got shorter while it was read' \
			python3 "$TESTS/lib/cut-while-read.py" "$1" $((11 + 16 * 390000)) "${@:2}"
	}
	is_cut long trace-dump
	is_cut long.csv trace-dump
	is_cut long trace-diff - in
}
