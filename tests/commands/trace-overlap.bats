#!/usr/bin/env bats
load ../lib/helpers

@test "trace-overlap splits the span, and books idle time to the record that ends it" {
	work_records | trace-overlap | is_tsv 'device|count|span|busy|compute|comm|memory|overlap|exposed|idle' '0|5|50|35|20|17|5|7|10|15'
	work_records | trace-overlap -g step | is_tsv 'step|count|span|busy|compute|comm|memory|overlap|exposed|idle' \
		'1|2|20|20|10|15|0|5|10|0' '2|3|30|15|10|2|5|2|0|15'
}

@test "trace-overlap --intervals gives the figures as slices, and --each the exposed part of each comm" {
	work_records | trace-overlap --intervals | trace-where 'name ~ "exposed|idle|memory"' | trace-cut name,ts,dur |
		is_tsv 'name|ts|dur' 'exposed|10|10' 'memory|20|5' 'idle|25|15'
	work_records | trace-overlap --each | cut -f 8 | is_tsv exposed '' 10 '' '' '' 0 ''
}

@test "--bounds adds the first start and the last end of each group's work" {
	tsv 'ts|dur|device|class|step' '-9|5|0|compute|1' '-8|1|0|comm|1' '2|9||op|2' '3|4|0|memory|2' '5|0|1|compute|2' >in
	trace-overlap -g step --bounds in | trace-cut step,first_ts,end_ts | is_tsv 'step|first_ts|end_ts' '1|-9|-4' '2|3|7'
	is_trouble 'cannot go with' trace-overlap --bounds --each in
}
