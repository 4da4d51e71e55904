#!/usr/bin/env bats
load ../lib/helpers

@test "each record gets its row's columns before args, and empty ones if it has no row" {
	tsv 'owner|name|limit' 'ann|a|5' 'bo||6' 'cy|unused|7' >table
	tsv 'name|dur|args' 'b|1|{}' 'a|2|' '|3|' 'a|4|' | trace-join -k name table |
		is_tsv 'name|dur|owner|limit|args' 'b|1|||{}' 'a|2|ann|5|' '|3|bo|6|' 'a|4|ann|5|'
}

@test "the key is by default the columns that both have, and the table may be standard input" {
	tsv 'a|b|c' '1|2|x' '1|3|y' >in
	tsv 'b|a|d' '3|1|z' | trace-join - in | is_tsv 'a|b|c|d' '1|2|x|' '1|3|y|z'
}

@test "with no key, the table's one row goes on every record" {
	tsv 'all' '9' >table
	tsv 'dur' '4' '5' | trace-join -k '' table | is_tsv 'dur|all' '4|9' '5|9'
}

@test "a table with no rows adds empty columns" {
	tsv 'name|x' >table
	tsv 'name' 'a' | trace-join table | is_tsv 'name|x' 'a|'
}

@test "a join that is ambiguous or impossible is refused" {
	tsv 'name|dur' 'a|1' >in
	tsv 'name|x' 'a|1' 'a|2' >twice
	tsv 'y' '1' >other
	is_trouble "twice:3: an earlier row has the same key" trace-join twice in
	is_trouble "the input has a column 'dur' too" trace-join -k name in in
	is_trouble "other: has no column in common" trace-join other in
	is_trouble "'name'" trace-join -k name other in
	is_trouble "cannot both be standard input" trace-join - <in
	is_trouble "needs a file of rows" trace-join
}

@test "a table whose writer failed fails the join" {
	tsv 'name|x' 'a|1' '\!trace-stat: failed' >table
	run -2 trace-join table <(tsv 'name' 'a')
}

@test "joins agree with a naive model" {
	property join
}
