#!/usr/bin/env bats
# shellcheck disable=SC2094 # cmp only reads its file
load ../lib/helpers

# As grep -q, which would end the stage before it by not reading on.
holds() {
	grep "$@" >/dev/null
}

on_terminal() {
	python3 "$TESTS/lib/on-terminal.py" "$@"
}

is_text() {
	diff -u <(printf '%s\n' "$@") -
}

@test "a table aligns numbers on the right and gives times their units" {
	tsv 'name|count|total|pct|ts|total_change' 'gemm|12|1500000|75.5|1700000000000000001|3' \
		'日本|3|40|0.25||-100' | tx-format | is_text \
		'name  count    total     pct                      ts  total_change' \
		'gemm     12  1.50 ms  75.50%  1700000000.000000001 s        +3.00%' \
		'日本      3    40 ns   0.25%                              -100.00%'
}

@test "a table shortens names to fit, and says which columns it hides" {
	tsv 'name|dur|args' "a$(printf 'b%.0s' {1..60})z|5|{\"key\":\"a long value\"}" >in
	tx-format --width 36 in 2>err | is_text 'name                             dur' \
		'abbbbbbbbbbbbbbbbbb…bbbbbbbbz   5 ns'
	grep -q 'no room for args' err
	tx-format --width 0 in | holds 'b\{60\}z  5 ns  {"key":"a long value"}'
}

@test "on a terminal a percentage has a bar, in colour unless NO_COLOR is set" {
	tsv 'pct|name' '100|a' '31.25|b' '0|c' >in
	NO_COLOR=1 TERM=xterm on_terminal tx-format in | is_text \
		'    pct           name' '100.00% ████████  a' ' 31.25% ██▌       b' '  0.00%           c'
	NO_COLOR='' TERM=xterm on_terminal tx-format in | holds -F $'\e[36m██▌\e[0m'
	[[ $(TERM=dumb on_terminal tx-format in) != *$'\e'* ]]
	TERM=xterm tx-format in | is_text '    pct  name' '100.00%  a' ' 31.25%  b' '  0.00%  c'
	NO_COLOR=1 on_terminal tx-format --width 14 in | sed -n 2p | is_text '100.00%  a'
}

@test "--bar draws a histogram, on which the rarest case shows" {
	tsv 'bin|count' '0|8000' '1|1000' '2|1' '3|0' >in
	tx-format --bar count in | is_text 'bin  count' "  0   8000 $(printf '█%.0s' {1..40})" \
		'  1   1000 █████' '  2      1 ▏' '  3      0'
	is_trouble "no column 'total'; trace-stat adds it" tx-format --bar total in
	tsv name gemm >in
	is_trouble "in:2: --bar: name is 'gemm', not a number" tx-format --bar name in
}

@test "no writer passes control bytes or invalid UTF-8 to a terminal" {
	printf 'ts\tdur\tstack\tname\n1\t2\t\t\033[2J\\u001b[1m\377\302\233\n' >in
	# shellcheck disable=SC2016 # for the inner shell
	NO_COLOR=1 on_terminal sh -ec 'for writer; do tx-format -t "$writer" in; done' \
		sh table tree markdown csv json jsonl chrome folded flame timeline html >out
	[ "$(iconv -f UTF-8 -t UTF-8 out | grep -c 2J)" -ge 11 ]
	run -1 env LC_ALL=C grep -c $'\033\\|\302\233' out
}

# shellcheck disable=SC2016 # the backquotes are text
@test "Markdown keeps names as text" {
	tsv 'name|dur' 'a_b <i>*c*</i> _d_|1500' '[x](http://y) @me|' >in
	printf 'a|`b`\\n\\\\\t7\n' >>in
	tx-format -t markdown in | is_text '| name | dur |' '| --- | --: |' \
		'| a_b &lt;i&gt;\*c\*&lt;/i&gt; \_d\_ | 1.50 us |' \
		'| <code>\[x\](http\://y) @me</code> |  |' '| a\|\`b\`\\u000a\\ | 7 ns |'
	tx-format -t markdown -n 1 in | tail -n 2 | is_text '' 'The first 1 of 3 records.'
}

@test "CSV guards what a spreadsheet would run, and our reader takes the guard off" {
	tsv 'name|dur' '=1+1|-5' '+a|' '-b|1' '@c|2' "'d|3" '\te|4' 'f,"g"\n|5' '-1.5|6' >in
	tx-format -t csv in >out.csv
	is_text name,dur "\"'=1+1\",-5" "\"'+a\"," "\"'-b\",1" "\"'@c\",2" "\"''d\",3" \
		$'"\'\te",4' '"f,""g""' '",5' -1.5,6 <out.csv
	trace-dump out.csv | cmp - in
}

@test "JSON keeps every digit, names as strings and args as an object" {
	tsv 'ts|name|tid|args' '1700000000000000001|12|007|{"a":[1]}' '|a\t"||{oops' >in
	tx-format -t jsonl in | is_text '{"ts":1700000000000000001,"name":"12","tid":"007","args":{"a":[1]}}' \
		'{"ts":null,"name":"a\u0009\u0022","tid":null,"args":"{oops"}'
	[ "$(tx-format -t json in | jq length)" = 2 ]
	tsv ts | tx-format -t json | is_text '[]'
}

@test "any records come back from CSV and JSON as they were" {
	property formats tables 12
}

@test "CSV that a spreadsheet saved, and JSON that jq wrote, read like our own" {
	printf '\357\273\277My run;;\r\nts;name;args\r\n\r\n9;b;"{""k"": ""\\""""}"\r\n5;a;' >saved.csv
	trace-dump saved.csv | is_tsv 'ts|name|args' '5|a|' '9|b|{"k":"\u0022"}'
	printf '%s\r\n' '{"ts": 9, "name": "b\n", "args": {"k": "\""}}' '' '{"name":"a","ts":5}' >saved.jsonl
	trace-dump saved.jsonl | is_tsv 'ts|name|args' '5|a|' '9|b\n|{"k":"\u0022"}'
	trace-dump --no-args saved.jsonl | is_tsv 'ts|name|args' '5|a|' '9|b\n|'
	printf 'name;count;total;pct\n1,5;2,0; 7;12,5\n' | trace-dump | is_tsv 'name|count|total|pct' '1,5|2|7|12.5'
	printf 'a,b\n1,2\n' | trace-dump --from csv | is_tsv 'a|b' '1|2'
}

@test "Chrome's events are not taken for our JSON" {
	printf '[\n{"ts":1,"dur":2,"name":"a","ph":"X"}\n]\n' | trace-dump | trace-cut ts,dur |
		is_tsv 'ts|dur' '1000|2000'
}

@test "a faulty CSV or JSON table is trouble, with its line" {
	printf 'ts,name\n1,a\n1.7E+18,b\n' >in && is_trouble "in:3: " trace-dump in
	printf 'count,total\n1,"1,500"\n' >in && is_trouble "in:2: " trace-dump in
	printf 'kind,ts\nslice,1\nTotal,1\n' >in && is_trouble "in:3: kind is 'Total'" trace-dump in
	printf 'ts,args\n1,{a\n' >in && is_trouble "in:2: args is not a JSON object" trace-dump in
	printf 'ts,a,a\n' >in && is_trouble "column 'a' is named twice" trace-dump in
	printf '{"ts":1}\n{"ts":2,"x":3}\n' >in && is_trouble "in:2: the first object has no key 'x'" trace-dump in
	printf '{"ts":1}\n{"ts":2.5}\n' >in && is_trouble "in:2: ts is '2.5'" trace-dump in
	printf '{"ts":1}\n{"ts":2' >in && is_trouble "in:2: " trace-dump in
	printf '{"ts":1}\n{"ts":2} 3\n' >in && is_trouble "in:2: expected one object" trace-dump in
	printf '[\n{"count":1},\n' >in && is_trouble "closing bracket" trace-dump in
	is_trouble "last line is not ended" trace-dump <(printf 'ts,dur\n1,2')
}

@test "a failed input leaves no output that looks whole" {
	{ trace-dump "$SAMPLE" | trace-depth --stack && echo '\!trace-dump: failed'; } >in
	for writer in table tree markdown csv json jsonl chrome perfetto folded flame timeline html; do
		is_trouble "the run that wrote this failed" tx-format -t $writer in
		[[ $(tail -n 1 trouble.out) == '\!'*': failed' ]]
		run -1 grep -c '</svg>\|</html>\|^]' trouble.out
		mv trouble.out "out.$writer"
		run -2 trace-dump "out.$writer"
	done
}

@test "a failed check passes through CSV to the end of the pipeline" {
	run -1 bash -c "printf 'ts,dur\n1,2\n\\\\!trace-check: check failed\n' | trace-dump"
	[ "${lines[1]}" = $'1\t2' ]
}

@test "a writer that lacks a column says which filter adds it" {
	tsv name a >in
	for writer in tree folded flame; do
		is_trouble "no column 'stack'; trace-depth --stack" tx-format -t $writer in
	done
	for writer in chrome perfetto timeline; do
		is_trouble "no column 'ts'; trace-dump adds it" tx-format -t $writer in
	done
	is_trouble "expected one of table, tree" tx-format -t pdf in
}

checks() {
	tsv 'result|name|type|dur|message' 'pass|a|same|1500|fine' 'fail|b\\c # TODO|slow|2000000000|x < "y" & z' \
		'skip|c|||no device' '0|d|||' '1|e|||'
}

@test "TAP has its plan first, and a name cannot become a directive" {
	checks | tx-format -t tap | is_text 1..5 'ok 1 - a' '# fine' 'not ok 2 - b\\\\c \# TODO' '# x < "y" & z' \
		'ok 3 - c # SKIP' '# no device' 'not ok 4 - d' 'ok 5 - e'
	tsv 'result|name' | tx-format -t tap | is_text 1..0
}

@test "JUnit has counts, times in seconds, and the type and message of a failure" {
	checks | tx-format -t junit --title 'a&b' | is_text '<?xml version="1.0" encoding="UTF-8"?>' \
		'<testsuite name="a&amp;b" tests="5" failures="2" errors="0" skipped="1">' \
		'  <testcase classname="a&amp;b" name="a" time="0.000001500"/>' \
		'  <testcase classname="a&amp;b" name="b\\c # TODO" time="2.000000000">' \
		'    <failure type="slow" message="x &lt; &quot;y&quot; &amp; z">x &lt; &quot;y&quot; &amp; z</failure>' '  </testcase>' \
		'  <testcase classname="a&amp;b" name="c">' '    <skipped message="no device"/>' '  </testcase>' \
		'  <testcase classname="a&amp;b" name="d">' '    <failure/>' '  </testcase>' \
		'  <testcase classname="a&amp;b" name="e"/>' '</testsuite>'
}

@test "any table with a result is checks: its first column names them, and the rest explains a failure" {
	tsv 'op|count|note|total' 'mm|3||2500000' 'add|1||10' | trace-cut -a 'result=total < 1ms' |
		tx-format -t tap | is_text 1..2 'not ok 1 - mm' '# count 3, total 2.50 ms' 'ok 2 - add'
}

@test "marks that reorder text, control characters and Latin-1 reach neither TAP nor JUnit" {
	text=$'a\xe2\x80\xaeb\x1b\xef\xbf\xbf\xe9' shown=$'a\\u202eb\\u001b\\uffff\xef\xbf\xbd'
	tsv 'result|name|type|message' "fail|$text|$text|$text" >in
	tx-format -t tap in | is_text 1..1 "not ok 1 - ${shown//\\/\\\\}" "# $shown"
	tx-format -t junit --title "$text" in | python3 -X utf8 -c 'import sys, xml.etree.ElementTree as xml
suite = xml.parse(sys.stdin.buffer).getroot()
print(suite.get("name"), *suite[0].attrib.values(), *suite[0][0].attrib.values())' |
		is_text "$shown $shown $shown $shown $shown"
}

@test "checks without a clear result, or from a stage that failed, give no report" {
	for format in tap junit; do
		is_trouble "need a column 'result'" tx-format -t $format <(tsv name a)
		is_trouble ":3: result is '', not pass" tx-format -t $format <(tsv 'name|result' 'a|1' 'b|')
		is_trouble ":2: dur is 'x'" tx-format -t $format <(tsv 'dur|result' 'x|1')
		run -2 tx-format -t $format <(tsv 'name|result' 'a|1' '\!trace-dump: failed')
		[ "$output" = '\!trace-dump: failed' ]
	done
}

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

calls() {
	tsv 'ts|dur|name' '0|1000|main' '100|600|train' '100|200|a;b' '400|200|a;b' '800|100|save' |
		trace-depth --stack "$@"
}

# The text that an SVG shows, or with `title` its tooltips, one a line.
svg_text() {
	python3 -c 'import sys, xml.etree.ElementTree as tree
for part in tree.parse(sys.stdin).iterfind(".//{*}" + sys.argv[1]):
    shown = [part.text] + [text for inner in part for text in ("tspan" in inner.tag and ": " + inner.text, inner.tail)]
    print("".join(filter(None, shown)).replace("\n", ": "))' "${1:-text}"
}

need_browser() {
	command -v chromium chromium-browser >/dev/null || skip "Chromium is not installed"
}

@test "folded stacks give self time, with or without a self column" {
	calls | tx-format -t folded | is_tsv 'main 300' 'main;train 200' 'main;train;a:b 400' 'main;save 100'
	calls --self | trace-stat -g stack --value self | tx-format -t folded --depth 2 |
		is_tsv 'main 300' 'main;train 600' 'main;save 100'
	property formats self_time 5
}

@test "the tree has counts, total and self time, largest first" {
	calls --self | tx-format -t tree | is_tsv \
		'count    total    self      pct  name' \
		'    1  1.00 us  300 ns  100.00%  main' \
		'    1   600 ns  200 ns   60.00%  ├ train' \
		'    2   400 ns  400 ns   40.00%  │ └ a:b' \
		'    1   100 ns  100 ns   10.00%  └ save'
	calls | tx-format -t tree --min 50 | tail -n 1 | is_tsv '    1   600 ns  200 ns   60.00%  └ train'
}

@test "device time goes under the host stack that launched it, and adds up" {
	trace-dump "$SAMPLE" | trace-link --stack | trace-where 'work()' >work
	tx-format -t folded --ignore-numbers work >out
	grep -q '^ProfilerStep#N;forward;.*;aten::mm;cudaLaunchKernel;ampere[^;]* [0-9]*$' out
	trace-stat -g '' work | trace-cut total | is_tsv total "$(awk '{ sum += $NF } END { print sum }' out)"
	tsv 'stack|name|bytes' 'load|copy|4096' 'load|copy|1' | tx-format -t folded --value bytes |
		is_tsv 'load;copy 4097'
}

@test "a flame graph's boxes are as wide as their time, and have tooltips" {
	calls | tx-format -t flame --width 1032 >out
	svg_text title <out | is_tsv 'all: 1.00 us, 100.00%' 'main: 1.00 us, 100.00%, self 300 ns, count 1' \
		'train: 600 ns, 60.00%, self 200 ns, count 1' 'a:b: 400 ns, 40.00%, count 2' \
		'save: 100 ns, 10.00%, count 1'
	grep -q 'save&#10;.*<rect x="616.0" y="96" width="99.3"' out
}

@test "a flame graph merges what is too narrow, and takes any depth" {
	awk 'BEGIN { print "stack\tdur"; for (i = 0; i < 20000; i++) print "f" i "\t1" }' |
		tx-format -t flame | svg_text title | is_tsv 'all: 20.00 us, 100.00%' '20000 small calls: 20.00 us, 100.00%'
	awk 'BEGIN { printf "dur\tstack\n5\t"; for (i = 0; i < 100000; i++) printf "f;"; print "g" }' >in
	tx-format -t flame in | tail -n 1 | is_tsv '</svg>'
	tx-format -t tree in | tail -n 1 | holds '\[100000\] g$'
}

@test "a timeline has a row for each track, a legend and an axis with units, in any input order" {
	tsv 'kind|ts|dur|pid|process|device|track|class|name|value' \
		'slice|1000000|1000000|7|py|0|stream 20|comm|reduce|' 'slice|0||7|py||main|op|open|' \
		'slice|500000|500000|7|py|0|stream 7|compute|gemm|' 'counter|0|0|7|py|0|||power|1500' \
		'counter|1000000|0|7|py|0|||power|2500' | tx-format -t timeline --width 616 --title 'a<b' >out
	svg_text <out | is_tsv 'a<b' '5 records over 2.00 ms' comm compute op 0 '500 us' '1 ms' '1.5 ms' '2 ms' \
		'py (pid 7)' main 'device 0' 'stream 7' 'stream 20' 'power: 1.5 k to 2.5 k' open reduce gemm
	grep -q 'gemm&#10;500.00 us, from 500.00 us</title><rect x="300.0" y="[0-9]*" width="99.3"' out
	grep -q 'open&#10;never ended' out
}

@test "a timeline inks just the pixels that slices touch" {
	property formats pixels 6
}

@test "a timeline's size follows its width, whatever the records and tracks" {
	awk 'BEGIN { srand(1); print "ts\tdur\ttrack\tclass\tname"; name = sprintf("%0300d", 0); gsub(/0/, "\\&", name)
		for (i = 0; i < 300000; i++) print i "\t" int(rand() * (i % 40 ? 300 : 3000)) "\t" i % 500 "\t" \
			(i % 3 ? "compute" : "comm") "\t" (i % 40 ? "k" : name) }' | tx-format -t timeline >out
	[ "$(wc -c <out)" -lt 2000000 ]
	svg_text <out | holds 'of 500 tracks left out (--rows)'
}

@test "counters plot from four columns, and keep a spike narrower than a pixel" {
	tsv 'kind|ts|name|value' 'counter|0|queue|0' 'counter|500000|queue|8' 'counter|500001|queue|4' \
		'counter|983999|queue|4' | tx-format -t timeline >out
	svg_text <out | holds -x 'queue: 0 to 8'
	grep -q 'd="M200.5 276.5h500v-160v80h483v80"' out
}

@test "SPM samples plot by counter and engine, in ticks where they have no time" {
	tsv 'tick|ts|se|c0|c1' '100||0|1|5' '100||1|2|6' '300||0|3|5' '300||1|4|8' | tx-format -t timeline |
		svg_text | grep 'se \|ticks' | is_tsv '4 records over 400 ticks, from tick 100' \
		'c0, se 0: 1 to 3' 'c1, se 0: 5' 'c0, se 1: 2 to 4' 'c1, se 1: 6 to 8'
}

@test "a summary by bin_ts plots each group, with empty bins at 0" {
	tsv 'bin_ts|class|count|total' '3000|comm|1|1000' '0|comm|2|500' '1000|compute|1|7' >in
	tx-format -t timeline in >out
	svg_text <out | grep total | is_tsv 'total, comm: 500 ns to 1 us' 'total, compute: 7 ns'
	grep -q 'd="M200.5 276.5v-80h246v80h492v-160h245v160"' out
	tx-format -t timeline --value count in | svg_text | holds -x 'count, comm: 1 to 2'
}

@test "times and values at the ends of their ranges can be drawn" {
	tsv 'kind|ts|dur|name|value' 'slice|-9223372036854775808|9223372036854775807|a|' \
		'instant|9223372036854775807|0|b|' 'counter|0|0|c|-1.7e308' 'counter|5|0|c|1.7e308' >in
	for pick in 'ts != 1' 'name == "b"' 'name == "c"'; do
		trace-where "$pick" in | tx-format -t timeline >out
		svg_text <out >text
		run -1 grep -cE '\b(nan|inf)' out
	done
}

@test "a header alone gives a valid picture that says that it is empty" {
	for writer in flame timeline; do
		tsv 'ts|dur|stack' | tx-format -t $writer | svg_text | holds '^Nothing to draw'
	done
	tsv 'ts|dur|stack' | tx-format -t html | grep -c '>Nothing to draw\|has no records.</p>\|</html>' | is_tsv 4
	is_trouble "600 to 10000 pixels" tx-format -t timeline --width 80 <(tsv ts)
}

@test "no name can break or alter a picture or a page" {
	property formats pictures 10
}

@test "in a browser, a page sorts exactly and shows names as text" {
	need_browser
	tsv 'ts|dur|name' '1700000000000000001|900|</script><script>console.error(1)</script>' \
		'1700000000000000002||<img src=x onerror=alert(1)>' '1700000000000000003|2000|b' \
		'1700000000000000004|1000000|"><!--' | trace-depth --stack | tx-format -t html >page.html
	run -0 python3 "$TESTS/lib/browser.py" page.html dur
	[ "$output" = $'1.00 ms|2.00 us|900 ns|\n900 ns|2.00 us|1.00 ms|' ]
}

@test "the README's picture is the one that make draws" {
	make -s -C "$TESTS/.." -o all -o "$SAMPLE" picture BUILD="$BUILD" PICTURE="$PWD/new.svg"
	cmp new.svg "$TESTS/../man/timeline.svg"
}

@test "an argument that is null is left out of a Perfetto trace, since Perfetto aborts on it" {
	tsv 'ts|dur|args' '1|1|{"parent":null,"id":2}' | tx-format -t perfetto | trace-dump | trace-cut args |
		is_tsv args '{"debug.id":2}'
}

@test "sqlite gives each column the type that holds all its values exactly" {
	tsv 'ts|name|share|mixed|huge|code|dur|a "b"; --|args' \
		'1700000000000000001|12|1|9007199254740993|1|7||x\ty\\|{"k":"a\"b\\"}' \
		'-2|it'\''s|inf|0.5|36893488147419103232|007|||' | tx-format -t sqlite >out.db
	sqlite3 out.db "SELECT group_concat(name || ':' || type, ' ') FROM pragma_table_info('records')" |
		is_text 'ts:INTEGER name:TEXT share:REAL mixed:NUMERIC huge:TEXT code:TEXT dur:INTEGER a "b"; --:TEXT args:TEXT'
	sqlite3 -quote out.db 'SELECT ts, name, share > 1e308, mixed, huge, code, dur, hex("a ""b""; --"),
		json_extract(args, '\''$.k'\'') FROM records' | is_text \
		"1700000000000000001,'12',0,9007199254740993,'1','7',NULL,'7809795C','a\"b\\'" \
		"-2,'it''s',1,0.5,'36893488147419103232','007',NULL,'',NULL"
}

@test "sqlite gives trace-stat's sums, through a pipe and past its memory, and leaves no file" {
	mkdir scratch
	trace-dump "$SAMPLE" >in
	TMPDIR=scratch tx-format -t sqlite -S 64k in | cat >out.db
	rmdir scratch
	sqlite3 -tabs out.db "PRAGMA integrity_check; SELECT name, count(*), sum(dur) FROM records WHERE class = 'compute'
		GROUP BY name ORDER BY 3 DESC" |
		diff - <(echo ok && trace-where 'class == "compute"' in | trace-stat -g name | cut -f 1-3 | sed 1d)
	head -n 1 in | tx-format -t sqlite >empty.db
	sqlite3 empty.db 'SELECT count(*) FROM records' | is_text 0
}

@test "sqlite writes no database for input that failed, and refuses what it cannot write" {
	tsv 'name' 'a' '\!trace-dump: failed' >failed
	run -2 tx-format -t sqlite failed
	[[ $output != *SQLite* ]]
	tsv 'a|A' '1|2' >twice
	is_trouble 'duplicate column name: A' tx-format -t sqlite twice
	TMPDIR=absent is_trouble 'set TMPDIR' tx-format -t sqlite twice
	run on_terminal tx-format -t sqlite twice
	[[ $output == *'is binary'* ]]
}

@test "--base colours a flame graph by change, and gives what is gone its width" {
	tsv 'stack|name|total|total_base' 'net|slower|300|100' 'net|gone|0|100' 'net|same|100|100' >in
	tx-format -t flame --base total_base --width 1032 in | tr -d '\n' | sed 's/<g>/\n/g' >out
	grep -q '^<title>net.*300 ns to 400 ns, +33.33%.* width="999.3"' out
	grep -q '^<title>slower.* width="599.3".*#ec8566' out
	grep -q '^<title>gone.*-100.00%.* width="199.3".*#6faee0' out
	grep -q '^<title>same.*#e2e4e8' out
	is_trouble '--base goes with -t flame or html only' tx-format --base total_base in
}

@test "long names that differ only in their middle do not print alike" {
	pad=$(printf 'abc_%.0s' {1..30})
	tsv name "${pad}NTA0_$pad" "${pad}NTA4_$pad" "${pad}NTA0_$pad" | tx-format >table
	sed -n 3p table | grep -F '…NTA4_abc'
	[ "$(sed -n 2p table)" = "$(sed -n 4p table)" ]
}
