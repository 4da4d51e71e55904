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
