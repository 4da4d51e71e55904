#!/usr/bin/env bats
# -t chrome and -t perfetto.
# shellcheck disable=SC2094 # cmp only reads its file
load ../lib/helpers

# back WRITER COLUMNS: records on standard input, exported and dumped again.
back() {
	tx-format -t "$1" | trace-dump | trace-cut "$2"
}

@test "any records keep their times, names, categories and values, on tracks where they nest" {
	property formats exports 20
}

@test "times past what a double holds stay exact, and JSON comes with a warning" {
	tsv 'ts|dur|name' '1700000000000000001|1001|a' '9223372036854775806|1|b' >in
	back perfetto ts,dur,name <in | cmp - in
	back chrome ts,dur,name <in 2>err | cmp - in
	grep -q 'warning: viewers round' err
}

@test "slices that overlap without nesting get tracks of their own" {
	for writer in chrome perfetto; do
		tsv 'ts|dur|track|name' '0|10|s|a' '2|3|s|inner' '5|10|s|b' '6|20|s|c' '10|2|s|d' |
			back $writer name,track |
			is_tsv 'name|track' 'a|s' 'inner|s' 'b|s (overlap 1)' 'c|s (overlap 2)' 'd|s'
	done
}

@test "nesting deeper than viewers take, and thousands of overlaps, lose no slice" {
	awk 'BEGIN { print "ts\tdur"; for (i = 0; i < 3000; i++) print i "\t" 9000 - 2 * i
		for (i = 0; i < 3000; i++) print 9000 + i "\t" 2000 }' >in
	back perfetto ts,dur,depth,track <in >out
	trace-cut ts,dur out | cmp - in
	trace-where 'depth >= 255' out | is_tsv 'ts|dur|depth|track'
	[ "$(trace-stat -g track out | wc -l)" -eq 2001 ]
}

@test "ranks with the same ids stay apart, named and in order" {
	tsv 'ts|dur|source|rank|pid|process|tid|device|track|name|link' \
		'1|5|r10|10|7|py|7||main|call|launch>1' '2|5|r2|2|7|py|7||main|call|launch>1' \
		'3|5|r2|2|7|py||0|stream 20|k|' '8|5|r2|2|7|py||0|stream 7|k|launch<1' \
		'9|5|r10|10|7|py||0|stream 7|k|launch<1' >in
	[ "$(tx-format -t chrome in | jq -r '[.traceEvents[] | select(.ph == "M") | .args[]] | join(",")')" = \
		'rank 2: py (pid 7),0,main,1,rank 2: device 0 (pid 7),2,stream 7,3,stream 20,4,rank 10: py,5,main,6,rank 10: device 0 (pid 7),7,stream 7,8' ]
	for writer in chrome perfetto; do
		back $writer ts,process,link <in >out
		[ "$(trace-stat -g process --value ts out | wc -l)" -eq 5 ]
		# Each arrow's two ends, by time.
		awk -F '\t' '$3 ~ /[<>]/ { sub(/[<>]/, "", $3); ends[$3] = ends[$3] " " $1 }
			END { for (id in ends) print ends[id] }' out | sort | is_tsv ' 1 9' ' 2 8'
	done
}

@test "runs that ranks do not tell apart are named by their files" {
	for writer in chrome perfetto; do
		tsv 'ts|dur|source|rank' '1|1|runs/old/t.json|0' '2|1|runs/new/t.json|0' | back $writer process |
			is_tsv process 'old/t.json: rank 0: host' 'new/t.json: rank 0: host'
	done
}

@test "args come along, with the columns that filters added" {
	tsv 'ts|dur|step|op|args' '1|1|3|12|{"s":"\u0022","n":-2,"r":0.5,"t":true,"l":[1,{"x":null}],"u":18446744073709551615}' >in
	back chrome args <in | is_tsv args \
		'{"step":3,"op":"12","s":"\u0022","n":-2,"r":0.5,"t":true,"l":[1,{"x":null}],"u":18446744073709551615}'
	back perfetto args <in | sed 's/"debug\./"/g' | is_tsv args \
		'{"step":3,"op":"12","s":"\u0022","n":-2,"r":0.5,"t":true,"l[0]":1,"l[1].x":null,"u":18446744073709551615}'
}

@test "counters of one name on two threads stay two counters, and may lack a value" {
	for writer in chrome perfetto; do
		tsv 'kind|ts|tid|name|value' 'counter|1|5|c|1' 'counter|2|6|c|' 'counter|3|5|c|2.5' |
			back $writer pid,track,name,value 2>/dev/null >out
		trace-cut name,value out | is_tsv 'name|value' 'c|1' 'c|' 'c|2.5'
		[ "$(trace-cut pid,track out | sort -u | wc -l)" -eq 3 ]
	done
}

@test "names past those that are interned are written in place" {
	awk 'BEGIN { print "ts\tdur\tname"; for (i = 0; i < 30000; i++) print i "\t1\tkernel " i }' >in
	back perfetto ts,dur,name <in | cmp - in
}

@test "protoc decodes the Perfetto output" {
	command -v protoc >/dev/null || skip "protoc is not installed"
	trace-dump "$SAMPLE" >in
	tx-format -t perfetto in | protoc --decode_raw >out
	[ "$(grep -c '^    9: [13]$' out)" -eq $(($(wc -l <in) - 1)) ]
}

@test "after a failure, Perfetto output is corrupt, since viewers open one that is just cut off" {
	{ trace-dump "$SAMPLE" && echo '\!trace-dump: failed'; } >in
	is_trouble "the run that wrote this failed" tx-format -t perfetto in
	mv trouble.out out
	is_trouble "corrupt" trace-dump out
}

@test "a header alone gives a valid, empty trace" {
	for writer in chrome perfetto; do
		tsv 'ts|dur' | back $writer ts | is_tsv ts
	done
}

@test "what a viewer could not show is trouble" {
	tsv 'ts|dur' '5|1' '4|1' >in
	is_trouble "in:3: records are not in ts order; put trace-sort" tx-format -t chrome in
	is_trouble "is binary; send it to a file" python3 "$TESTS/lib/on-terminal.py" tx-format -t perfetto in
	[ ! -s trouble.out ]
	tsv 'ts|dur' '-1500|1' >in
	is_trouble "in:2: Perfetto has no negative ts" tx-format -t perfetto in
	back chrome ts,dur <in 2>err | cmp - in
	grep -q 'warning: viewers drop' err
	tsv 'ts|args' '1|{"a":1},"ph":"M"' >in
	is_trouble "in:2: args is not a JSON object" tx-format -t chrome in
	tsv 'ts|link' '1|a">1' | tx-format -t chrome | jq -r '.traceEvents[] | select(.ph == "s").cat' | is_tsv 'a"'
	tsv 'ts|link' '1|launch' >in
	is_trouble "in:2: link 'launch' is neither" tx-format -t chrome in
	tsv 'kind|ts|value' 'counter|1|many' >in
	is_trouble "in:2: value is 'many', not a number" tx-format -t perfetto in
}
