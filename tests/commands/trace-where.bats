#!/usr/bin/env bats
load ../lib/helpers

records() {
	tsv 'name|dur|device|class|args' \
		'gemm|1500|0|compute|{"bytes":10,"a.b":1,"a":{"b":2,"c":[5,6]},"x y":"q\u0022"}' \
		'Relu|40||op|' 'open|||api|{"bytes":null}' 'a\tb|1000|1|sync|{"bytes":"N/A"}'
}

# keeps EXPRESSION NAME...
keeps() {
	records | trace-where "$1" | cut -f 1 | is_tsv name "${@:2}"
}

@test "comparisons take time units, and an absent value fails every test of order" {
	keeps 'dur > 1us' gemm
	keeps 'dur >= 0.001ms' gemm 'a\tb'
	keeps 'dur < 1e3' Relu
	keeps 'dur <= 0 || dur == 0'
	keeps 'dur == ""' open
	keeps 'dur != 40 && !has(device)' open
}

@test "text is compared and matched unescaped, and -i ignores case" {
	keeps 'name == "a\tb"' 'a\tb'
	keeps 'name ~ "^a.b$"' 'a\tb'
	keeps 'name !~ "e" || contains(name, "mm")' gemm 'a\tb'
	keeps 'name < "a"' Relu
	records | trace-where -i 'name == "RELU" || name ~ "^GE" || contains(name, "PEN")' |
		cut -f 1 | is_tsv name gemm Relu open
}

@test "-v keeps exactly the other records" {
	records | trace-where -v 'dur > 1us' | cut -f 1 | is_tsv name Relu open 'a\tb'
}

@test "a key of args with a dot wins over a path" {
	keeps 'args.a.b == 1 && args["a"]["b"] == 2 && args.a.c[1] == 6' gemm
	keeps 'args["x y"] == "q\""' gemm
	keeps 'has(args.bytes)' gemm 'a\tb'
	keeps 'args.bytes > 5' gemm
	keeps 'has(args.a.c[2]) || has(args.nothing)'
}

@test "work() is compute, comm or memory on a device" {
	tsv 'class|device' 'compute|0' 'comm|1' 'memory|0' 'sync|0' 'range|0' 'compute|' 'api|' |
		trace-where 'work()' | is_tsv 'class|device' 'compute|0' 'comm|1' 'memory|0'
}

@test "times that a double cannot tell apart stay apart" {
	tsv ts 1700000000000000001 1700000000000000002 |
		trace-where 'ts - 1 == 1700000000.000000001s' | is_tsv ts 1700000000000000002
}

@test "prev() sees the record before, whether or not it was kept" {
	tsv v 5 3 4 4 9 | trace-where 'v > prev(v)' | is_tsv v 4 9
}

@test "a faulty expression is trouble, with its place and cause" {
	records >in
	is_trouble "character 5: write == to compare" trace-where 'dur = 5' in
	is_trouble "a value is not a condition" trace-where 'dur' in
	is_trouble "a value is not a condition" trace-where 'dur > 1 && name' in
	is_trouble "in:1: no column 'druation'; the columns are name dur" trace-where 'druation > 1' in
	is_trouble "no column 'self'; trace-depth --self adds it" trace-where 'self > 1' in
	is_trouble "not a number, or a time" trace-where 'dur > 5min' in
	is_trouble "without quotes" trace-where 'dur > "5ms"' in
	is_trouble "take double quotes" trace-where "name == 'x'" in
	is_trouble "no closing quote" trace-where 'name == "x' in
	is_trouble "do not chain" trace-where '1 < dur < 5' in
	is_trouble "unknown function" trace-where 'size(name) > 1' in
	is_trouble "regular expression '('" trace-where 'name ~ "("' in
	is_trouble "nested more than 1000 deep" trace-where "$(printf '(%.0s' {1..2000})" in
}

@test "a word in a column of times is trouble" {
	tsv dur 5 soon >in
	is_trouble "in:3: dur is 'soon'" trace-where 'dur > 1' in
}

@test "--need makes an empty selection trouble, with the advice given" {
	records >in
	is_trouble "in: no record satisfies dur > 1s; run it longer" trace-where --need 'run it longer' 'dur > 1s' in
	trace-where --need 'run it longer' 'dur > 1us' in | cut -f 1 | is_tsv name gemm
}

# matched REGEX: which of the names match, on one line.
matched() {
	tsv name add 'x add' added add_1 42 d w-5 'a\\b' é 'a\tb' | trace-where "${@:2}" "name ~ \"$1\"" | sed 1d | paste -sd ,
}

@test "escapes in a regular expression mean digits, words, spaces and the edges of words" {
	for slash in "\\" "\\\\"; do
		[ "$(matched "^${slash}d+$")" = 42 ]
		[ "$(matched "${slash}badd${slash}b")" = 'add,x add' ]
		[ "$(matched "add${slash}B")" = added,add_1 ]
		[ "$(matched "^${slash}D${slash}W${slash}w$")" = 'w-5,a\\b,a\tb' ]
		[ "$(matched "${slash}S${slash}s${slash}S")" = 'x add,a\tb' ]
	done
	[ "$(matched '\bADD\b|^\D-\d' -i)" = 'add,x add,w-5' ]
	tsv name 'add 12 added' | trace-cut 'n=match(name, "\d+")' 's=sub(name, "\badd\b", "+")' | is_tsv 'n|s' '12|+ 12 added'
}

@test "an escaped class means the same in brackets, for every byte" {
	{ echo name && printf '\\u%04x\n' {1..255}; } >in
	for class in d D w W s S; do
		trace-where "name ~ \"\\$class\"" in >wanted
		[ "$(wc -l <wanted)" -gt 6 ]
		trace-where "name ~ \"[\\$class]\"" in | diff wanted -
		trace-where -i "name ~ \"[\\$class]\"" in | diff wanted -
		trace-where "name !~ \"^[^\\$class]+$\"" in | diff wanted -
	done
	[ "$(matched '^[\d-w]+$')" = 42,w-5 ]
	[ "$(matched '^[w-\d]+$')" = 42,w-5 ]
	[ "$(matched '^[][:alpha:]\s]{5}$')" = 'x add,added' ]
}

@test "POSIX escapes keep their meaning, and a backslash in brackets is itself" {
	for regex in '\\\\b' '[\\]' '[\\\\]' '[\.]' '^a[\\\\d]b'; do
		[ "$(matched "$regex")" = 'a\\b' ]
	done
	[ "$(matched '\<(a)(d)\2\>')" = 'add,x add' ]
	[ "$(matched 'w\-|\u00e9|a\tb')" = 'w-5,é,a\tb' ]
}

@test "an escape with no meaning is an error, in options too" {
	tsv name a >in
	for regex in '\q' '\x41' '\0' '\Aa' '[\p]' '[\B]' '[\1]'; do
		is_trouble 'has no meaning' trace-where "name ~ \"$regex\"" in
	done
	is_trouble 'cannot hold a NUL' trace-where 'name ~ "a\u0000b"' in
	is_trouble '\q has no meaning' trace-dump --comm '\q' "$SAMPLE"
	trace-dump "$SAMPLE" >in
	is_trouble '\q has no meaning' trace-link --step '\q' in
	trace-link --step '^ProfilerStep#\d+$' in | cmp - <(trace-link --step '^ProfilerStep#[0-9]+$' in)
}

@test "a match that runs out of memory is an error, not a miss" {
	[ -z "${TRACEPIPE_SANITIZED-}${TRACEPIPE_EMULATED-}" ] || skip 'needs a limit on memory'
	printf 'name\n%08000000d\n' 0 >in
	(
		ulimit -t 5 -v 65536
		is_trouble 'out of memory while matching' trace-where 'has(match(name, "^(0*)$"))' in
	)
}

@test "conditions under &&, || and ! agree with the shell's arithmetic on every row of their table" {
	{ tsv 'a|b|c' && printf '%s\n' {0,1}$'\t'{0,1}$'\t'{0,1}; } >table
	for form in 'A && B || C' 'A || B && C' '!(A && B) && C' '!(A || !(B && !C))' '(A || B) && (!A || C)' '(A ? B || C : !B) && !C'; do
		condition=${form//A/(a == 1)} && condition=${condition//B/(b == \"1\")} && condition=${condition//C/(c > 0)}
		# shellcheck disable=SC2034 # the form reads them
		sed 1d table | while read -r A B C; do echo $((form)); done >wanted
		trace-cut "holds=$condition" table | sed 1d | diff - wanted
	done
}
