#!/usr/bin/env bats
load ../lib/helpers

@test "slices are half-open, partial overlap is not nesting, and counters have no depth" {
	tsv 'kind|ts|dur|name' 'slice|0|10|a' 'instant|2|0|i' 'counter|3|0|c' 'slice|5|10|b' 'slice|15|0|z' |
		trace-depth --parent | cut -f 4- | is_tsv 'name|depth|parent' 'a|0|' 'i|1|a' 'c||' 'b|0|' 'z|0|'
}

@test "a slice that never ended encloses what follows, and has no self time" {
	tsv 'ts|dur|name' '0||a;b' '5|10|c' '6|3|d' | trace-depth --self --stack | cut -f 4- |
		is_tsv 'depth|self|stack' '0||a:b' '1|7|a:b;c' '2|3|a:b;c;d'
}

@test "a stated depth settles only the ties that times cannot" {
	tsv 'ts|dur|depth|name' '0|0|0|before' '0|9|0|p' '0|0|1|first' '3|1|5|wrong' '9|0|1|last' '9|0|0|after' >in
	trace-depth --parent in | cut -f 3- |
		is_tsv 'depth|name|parent' '0|before|' '0|p|' '1|first|p' '1|wrong|p' '1|last|p' '0|after|'
	trace-depth --stated in | diff - in
}

@test "-c counts in order of first appearance, and --category selects after nesting" {
	tsv 'ts|dur|category|name' '0|9|x|out' '1|1|y|b' '2|1|y|a' '20|1|y|b' '30|1|y,z|b' >in
	trace-depth -c --category y,w in | is_tsv 'name|depth|count' 'b|1|1' 'b|0|1' 'a|1|1'
	trace-depth --category y,z in | cut -f 1,5 | is_tsv 'ts|depth' '1|1' '2|1' '20|0' '30|0'
}

@test "records out of order are trouble, and the message names trace-sort" {
	is_trouble ":3: records are not in ts order; put trace-sort" trace-depth <(tsv 'ts|dur' '5|1' '4|1')
}

@test "depth, self, parent, stack and row agree with a naive model, also when they overflow to disk" {
	property depth
}
