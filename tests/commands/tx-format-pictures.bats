#!/usr/bin/env bats
# Call trees, pictures and pages.
load ../lib/helpers

# As grep -q, which would end the stage before it by not reading on.
holds() {
	grep "$@" >/dev/null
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

@test "the parts of a report fail if their input did" {
	cat >report <<-'EOF'
		usage=- here=$1
		. "$here/lib/tracepipe.sh"
		. "$here/lib/report-html.sh"
		shift
		"$@"
	EOF
	tsv 'ts|dur|stack' '1|2|a' '\!trace-dump: failed' >in
	for part in html_timeline html_flame 'html_section title'; do
		# shellcheck disable=SC2086 # a function and its argument
		run -2 sh report "$BUILD/libexec" $part <in
	done
	printf '%s\n' 'a\tb <i>' $'warning: c\td' | sh report "$BUILD/libexec" html_findings | is_tsv '<ul>' \
		'<li>a\tb &lt;i&gt;</li>' '<li class="warning"><b>Warning:</b> c\u0009d</li>' '</ul>'
}

@test "in a browser, a page sorts exactly and shows names as text" {
	need_browser
	tsv 'ts|dur|name' '1700000000000000001|900|</script><script>console.error(1)</script>' \
		'1700000000000000002||<img src=x onerror=alert(1)>' '1700000000000000003|2000|b' \
		'1700000000000000004|1000000|"><!--' | trace-depth --stack | tx-format -t html >page.html
	run -0 python3 "$TESTS/lib/browser.py" page.html dur
	[ "$output" = $'1.00 ms|2.00 us|900 ns|\n900 ns|2.00 us|1.00 ms|' ]
}

@test "in a browser, the report sorts its tables and has both pictures" {
	need_browser
	trace-report --html "$SAMPLE" >report.html
	[ "$(grep -c '<svg' report.html)" -eq 2 ]
	run -0 python3 "$TESTS/lib/browser.py" report.html count
	tr '|' '\n' <<<"${lines[0]}" | sort -cnr
	tr '|' '\n' <<<"${lines[1]}" | sort -cn
	[ "${lines[0]}" != "${lines[1]}" ]
}

@test "the README's picture is the one that make draws" {
	make -s -C "$TESTS/.." -o all -o "$SAMPLE" picture BUILD="$BUILD" PICTURE="$PWD/new.svg"
	cmp new.svg "$TESTS/../man/timeline.svg"
}
