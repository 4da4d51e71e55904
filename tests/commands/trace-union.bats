#!/usr/bin/env bats
load ../lib/helpers

@test "trace-union keeps the fields on which its slices agree, and never joins two sources" {
	tsv 'ts|dur|source|class|name' '0|5|a|op|x' '3|1|b|op|x' '7|3|a|op|y' '13|1|a|op|z' |
		trace-union -g class --gap 2 | is_tsv 'ts|dur|source|class|name|count' '0|10|a|op||2' '3|1|b|op|x|1' '13|1|a|op|z|1'
}
