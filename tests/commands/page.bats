#!/usr/bin/env bats
# The HTML page of trace-report and trace-compare, and the parts of tx-format that make it.
load ../lib/helpers
load ../lib/events

unruly() {
	python3 "$TESTS/gen/unruly.py" "$@"
}

# The text of each line that has this tag, with a space for each run of tags.
text_of() {
	grep "<$1[ >]" | sed -E 's/(<[^>]*> ?)+/ /g; s/^ //; s/ $//; s/  +/ /g'
}

# The lines of the table under this heading.
table_under() {
	sed -n "/<h3>$1/,/<\/table>/p" | text_of tr
}

@test "in a browser, the pages zoom, search and lead from a finding to its place, whatever the names" {
	command -v chromium chromium-browser >/dev/null || skip "Chromium is not installed"
	unruly 5 4 0 >run.tsv
	trace-report --html run.tsv >report.html
	trace-cut -a 'dur=work() ? 2 * dur : dur' run.tsv | trace-compare --html run.tsv - >comparison.html
	{ echo ts && seq 0 3999; } |
		trace-cut 'name=ts % 100 == 0 ? replace("s@", "@", ts) : "s"' 'dur=ts == 500 ? 900 : ts % 100 == 0 ? 300 : 400' 'ts=ts * 1000' |
		tx-format -t html -n 1 --zoom-size 8K --zoom-at 3000000 >merged.html
	python3 "$TESTS/lib/explore.py" report.html comparison.html merged.html
}

@test "the page has the file's name, the sections that have data, and the figures of the text" {
	trace-report --html "$SAMPLE" >page
	grep -x '<title>sample.json.gz</title>' page
	text_of h2 <page | is_tsv Advice Timeline 'Critical path' 'Flame graph' Modules Memory Tables
	trace-report "$SAMPLE" >text
	grep -F 'takes 59.81 ms: 76% compute, 14% host, 6% communication, 4% memory copies' text
	sed -n '/<h2>Critical/,/<h3>/p' page | text_of small | sed -n 1,4p |
		is_tsv 'compute 76.1% 45.52 ms' 'host 13.5% 8.09 ms' 'communication 6.2% 3.70 ms' 'memory copies 3.5% 2.10 ms'
	sed -n 's/^Advice (\(.*\), \(gain [0-9]*%\)): /\1 \2 /p' text | diff - <(text_of article <page)
	run -1 grep 'Advice (\|Gains are estimates from a replay, and' page
	grep '^<span data-ts="[0-9]*" data-dur="[0-9]*" data-mention="unusually slow">Slow step 4: 14.60 ms' page
	grep '^<li>Step 4 is unusually slow: 14.60 ms' page
}

@test "each rule's place is a condition on the path, and names a rule" {
	while read -r rule condition; do
		ls "$BUILD"/libexec/lib/rules/*-"$rule.sh"
		tsv 'ts|dur|bound|name|op|unexplained|warm_ts|bytes|doing' | trace-where "$condition"
	done < <(sed 1d "$BUILD/libexec/lib/page-places.tsv")
}

@test "a page from standard input has the roofline and memory, and one of a host alone has no empty section" {
	{
		printf '{"deviceProperties":[{"id":0,"name":"NVIDIA H100 80GB HBM3"}],"traceEvents":'
		trace 'cpu_op aten::mm 0 9 "args":{"Input Dims":[[1000,1000],[1000,1000]],"Input type":["c10::Half","c10::Half"]}' \
			"$(call 1 1 2)" 'kernel gemm 10 100 "args":{"correlation":1,"device":0}'
		echo '{}]}'
	} | trace-report --html >page
	text_of h1 <page | is_tsv 'standard input'
	grep -c '<circle' page | is_tsv 1
	table_under 'Operators, over' <page | tail -n 1 | is_tsv 'aten::mm 1 100.00 us 2.02 us 2.02% 97.98 us'
	trace-report --html <"$SAMPLE" | text_of h2 | grep -x Memory
	trace 'app idle 1 10' | trace-report --html 2>/dev/null | text_of h2 | is_tsv Timeline Tables
}

@test "a page says when steps are guessed, and when the host may be waiting for the device" {
	unruly 6 6 0 | trace-where 'class != "step"' | trace-cut -a 'name=work() ? track : name' |
		trace-cut -a 'class=class == "op" ? "" : class' | trace-report --html >page
	text_of dt <page | grep -x 'Median guessed step 10.00 ms of 6 steps, .*'
	text_of dt <page | grep '^Critical path host, or waiting'
	grep '^\["guessed step#6",0]' page
	grep '^<span data-ts=.*>A typical step' page
}

@test "a page draws no conclusion from times that a fault has spoilt" {
	{ launch 1 0 5 && for id in {2..9}; do launch "$id" $((1700000000000000 + 10 * id)) 5; done; } | trace_of >in
	trace-report --html in >page 2>/dev/null
	grep -c '^<li class="warning"><b>Warning:</b> zero-time' page
	run -1 grep '^<dl\|^<article\|^<div class="shares\|<h2>Critical' page
}

@test "the page of several ranks names the straggler" {
	mkdir job
	planted=$(python3 "$TESTS/gen/job.py" job 4 2 6 1)
	trace-report --html job/* >page
	text_of h1 <page | is_tsv 'rank0.json and 3 more'
	sed -n '/<h3>Stragglers/,/<\/table>/p' page | grep '^<tr' | sed -n 1p | grep "^<tr><td class=\"n\" data-v=\"2\">.* data-v=\"$planted\""
}

@test "trace-compare --html tells two files of one name apart, and has the findings of the text" {
	mkdir old new
	unruly 3 2 0 >old/run.tsv
	trace-cut -a 'dur=work() ? 2 * dur : dur' old/run.tsv >new/run.tsv
	trace-compare --html "$PWD/old/run.tsv" new/run.tsv >page 2>said
	diff /dev/null said
	text_of h1 <page | is_tsv 'From old/run.tsv to new/run.tsv'
	text_of h2 <page | is_tsv 'What changed' 'Flame graph' 'Base timeline' 'New timeline'
	trace-compare old/run.tsv new/run.tsv | sed '/^$/,$d' | diff - <(text_of li <page)
	is_trouble '--html does not go with' trace-compare --html --records old/run.tsv new/run.tsv
}

@test "without a script, a deep flame graph on a page is folded too, and a shallow one is not" {
	frames=$(printf 'f.py(%d): run;' {1..20})
	tsv 'stack|name|class|dur' "step;${frames}mm;launch|gemm|compute|30" "step;${frames}add;launch|sum|compute|10" >in
	tx-format -t html --part flame in | grep -o '<title>[^&]*' | cut -c 8- | is_tsv all step 'mm › launch' gemm 'add › launch' sum
	tx-format -t flame in | grep -c '<title>' | is_tsv 28
	sed 's/f.py[^;]*;//g' in | tx-format -t html --part flame | grep -c '<title>' | is_tsv 8
}

# With these two, and 1 MB for the roofline, the tables and the script, a page is under 5 MB.
@test "a page's timeline and flame graph keep to their sizes, whatever the records, tracks and names" {
	awk 'BEGIN { srand(1); print "ts\tdur\tdevice\ttrack\tclass\tname\tstack"; long = sprintf("%0200d", 0); gsub(/0/, "\"\\&", long)
		for (i = 0; i < 250000; i++) {
			rare = i % 50 == 0; track = rare ? int(rand() * 1000) : i % 59
			printf "%.0f\t%.0f\t%d\t%s\t%s\t%s\t%s\n", i * 1e9, rand() * (rare ? 3e12 : 5e10), track, track (rare && track > 58 ? long : ""),
				rand() < 0.5 ? "compute" : "comm", i (rare ? long : ""), i % 100 (rare ? ";" i % 7 long ";" i % 11 long : "")
		} }' >in
	tx-format -t html --part timeline -n 60 in >part
	grep -q '"tracksLeftOut":[1-9].*"spared"' part
	[ "$(wc -c <part)" -lt 3000000 ]
	[ "$(tx-format -t html --part flame in | wc -c)" -lt 1000000 ]
}

@test "a name of any length takes a bounded part of a table or a finding" {
	marks=$(printf '"\xcc\x81\xcc\x81%.0s' {1..20000})
	for part in table findings; do
		[ "$(tsv name "$marks" | tx-format -t html --part $part | wc -c)" -lt 20000 ]
	done
}
