#!/usr/bin/env bats
# The writers of tables, and trace-dump reading them back.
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
	tsv 'result|name|type|dur|message' 'pass|a|same|1500|fine' 'fail|b # TODO \\|slow|2000000000|x < "y" & z' \
		'skip|c|||no device' '0|d|||' '1|e|||'
}

@test "TAP has its plan first, and a name cannot become a directive" {
	checks | tx-format -t tap | is_text 1..5 'ok 1 - a' '# fine' 'not ok 2 - b \# TODO \\\\' '# x < "y" & z' \
		'ok 3 - c # SKIP' '# no device' 'not ok 4 - d' 'ok 5 - e'
	tsv 'result|name' | tx-format -t tap | is_text 1..0
}

@test "JUnit has counts, times in seconds, and the type and message of a failure" {
	checks | tx-format -t junit --title 'a&b' | is_text '<?xml version="1.0" encoding="UTF-8"?>' \
		'<testsuite name="a&amp;b" tests="5" failures="2" errors="0" skipped="1">' \
		'  <testcase classname="a&amp;b" name="a" time="0.000001500"/>' \
		'  <testcase classname="a&amp;b" name="b # TODO \\" time="2.000000000">' \
		'    <failure type="slow" message="x &lt; &quot;y&quot; &amp; z"/>' '  </testcase>' \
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
