#!/usr/bin/env bats
load ../lib/helpers

# trace TS...: a bare list with a slice of 1 us at each time.
trace() {
	printf '['
	printf '{"ph":"X","pid":1,"tid":1,"ts":%s,"dur":1,"name":"a"},\n' "$@"
}

@test "the header is the documented one, also for a trace without events" {
	echo '[]' | trace-dump |
		is_tsv 'kind|ts|dur|source|rank|pid|process|tid|device|track|depth|class|category|name|value|link|args'
}

@test "compression and UTF-16 are known by content, on a pipe too" {
	trace 1 2 >plain
	gzip <plain >a
	zstd -q <plain >b
	{ head -c 20 plain | gzip && tail -c +21 plain | gzip && head -c 99 /dev/zero; } >c
	gzip <a >d
	iconv -f UTF-8 -t UTF-16 plain >e
	for file in a b c d e; do
		trace-dump "$file" | cut -f 2,4 | is_tsv 'ts|source' "1000|$file" "2000|$file"
		trace-dump < <(cat "$file") | cut -f 2,4 | is_tsv 'ts|source' '1000|-' '2000|-'
	done
}

@test "--warnings gives each repair, cut and skipped file as a record, whatever the file is called" {
	mkdir run
	echo '[{"ph":"X","ts":1,"dur":-1},{"ph":"X","ts":2},{"ph":"X","ts":3}]' >'run/a: 1.json'
	echo '{"traceEvents":[{"ph":"X","ts":1,"dur":1}' >run/b.json
	echo '{}' >run/c.json
	trace-dump --salvage --warnings warnings run 2>said | trace-cut ts | is_tsv ts 1000 1000 2000 3000
	is_tsv 'source|file|place|kind|count|message' \
		'run/a: 1.json|run/a: 1.json|byte 1|negative-length|1|a slice ends before it starts; it has dur 0 and args.bad_dur' \
		'run/a: 1.json|run/a: 1.json|byte 28|repaired|2|an X event has no dur; it was read as never ended' \
		'run/b.json|run/b.json|byte 42|cut-off|1|the trace is cut off' \
		'run/c.json|run/c.json||skipped|1|is JSON, but no trace: it has no traceEvents' <warnings
	[ "$(wc -l <said)" -eq 4 ]
	trace-dump --warnings warnings "$SAMPLE" >/dev/null
	is_tsv 'source|file|place|kind|count|message' <warnings
}

@test "--warnings never overwrites a trace" {
	cp "$SAMPLE" a.json.gz
	is_trouble 'a.json.gz: --warnings would overwrite this file' trace-dump --warnings a.json.gz "$SAMPLE"
	cmp a.json.gz "$SAMPLE"
	is_trouble 'No space left on device' trace-dump --warnings /dev/full "$SAMPLE"
}

@test "files and folders are merged by time, and what is no trace is skipped with a note" {
	mkdir -p run/more
	trace 3 1 >run/a.json
	trace 2 >run/more/b.json
	echo '{"rank_id": 0}' >run/info.json
	echo hello >run/log.txt
	trace 0 >c.json
	trace-dump run c.json 2>said | cut -f 2,4 |
		is_tsv 'ts|source' '0|c.json' '1000|run/a.json' '2000|run/more/b.json' '3000|run/a.json'
	is_tsv 'trace-dump: run/info.json: is JSON, but no trace: it has no traceEvents; skipped, with 1 more file (trace-dump --warnings lists all)' <said
	trace-dump -q run 2>&1 >/dev/null | cmp - /dev/null
}

@test "a file that is named twice is read once" {
	trace 1 >a.json
	trace-dump a.json ./a.json 2>said | cut -f 2 | is_tsv ts 1000
	grep -q 'among the inputs already' said
}

@test "records pass through in ts order, with their own columns, and merge with a trace" {
	trace 2 >a.json
	trace 1 3 | trace-dump >b.tsv
	trace-dump b.tsv | cmp - b.tsv
	trace-dump a.json b.tsv | cut -f 2,4 | is_tsv 'ts|source' '1000|-' '2000|a.json' '3000|-'
	tsv 'ts|mine|args' '2|x|{"a":1}' '1|y|' >own.tsv
	trace-dump --no-args own.tsv | is_tsv 'ts|mine|args' '1|y|' '2|x|'
	is_trouble "own.tsv: its columns differ" trace-dump a.json own.tsv
}

@test "a cut-off trace yields its whole events and fails, and --salvage only warns" {
	{ trace 1 2 && printf '{"ph":"X","ts'; } >cut.json
	is_trouble "cut.json:byte 109: the trace is cut off" trace-dump cut.json
	cut -f 2 trouble.out | is_tsv ts 1000 2000 '\!trace-dump: failed'
	trace-dump --salvage cut.json 2>said | cut -f 2 | is_tsv ts 1000 2000
	grep -q warning said
	run -2 sh -c 'trace-dump cut.json 2>/dev/null | trace-where "dur > 0" | trace-stat'
	[ "$output" = '\!trace-dump: failed' ]
}

@test "an unknown format, an empty file and a wrong --from are trouble" {
	echo 'hello there' >text
	: >empty
	mkdir nothing
	trace 1 >a.json
	is_trouble "text: unknown format" trace-dump text
	is_trouble "text: unknown format" trace-dump --salvage text
	is_trouble "empty input" trace-dump empty
	is_trouble "nothing: the folder holds no trace" trace-dump nothing
	is_trouble "a.json:byte 0: the trace is corrupt" trace-dump --from perfetto a.json
	is_trouble "--from 'xml': expected one of" trace-dump --from xml a.json
	trace-dump --from chrome a.json | cut -f 2 | is_tsv ts 1000
}

@test "--epoch adds each file's base before merging, and a file with none is trouble" {
	echo '{"traceEvents":[{"ph":"i","ts":9,"name":"a"}],"baseTimeNanoseconds":1700000000000000001}' >a
	echo '{"baseTimeNanoseconds":1700000000000010000,"traceEvents":[{"ph":"i","ts":0,"name":"b"}]}' >b
	trace-dump --epoch b a | cut -f 2,14 | is_tsv 'ts|name' '1700000000000009001|a' '1700000000000010000|b'
	trace 1 >none
	is_trouble "none: --epoch: the file does not state" trace-dump --epoch a none
}

@test "progress shows on a terminal and nowhere else" {
	python3 - <<-'END'
		import os, subprocess, time

		def shown_on(near, far):
		    dump = subprocess.Popen(["trace-dump"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=far)
		    dump.stdin.write(b"[" + b" " * 1000000)
		    time.sleep(0.3)
		    dump.communicate(b"]")
		    os.write(far, b".")
		    shown = b""
		    while not shown.endswith(b"."):
		        shown += os.read(near, 1000)
		    return shown

		assert shown_on(*os.pipe()) == b"."
		assert shown_on(*os.openpty()).endswith(b" MB of -\r\x1b[K.")
	END
}

@test "--args keeps only the members named, of a trace and of records" {
	echo '[{"ph":"i","ts":1,"args":{"a":"b","b":{"a":2},"c d":3}},{"ph":"i","ts":2,"args":{"c":"a"}}]' >in
	trace-dump --args 'b,c d' in | cut -f 17 | is_tsv args '{"b":{"a":2},"c d":3}' ''
	trace-dump in | trace-dump --args a | cut -f 17 | is_tsv args '{"a":"b"}' ''
}

@test "a sound file of another format is skipped in a folder, and is not called damaged when it is named" {
	mkdir run && trace 1 >run/a.json
	python3 -c 'import sys; from protobuf import field
sys.stdout.buffer.write(field(1, field(1, "conv") + field(2, "Const")) * 2 + field(4, field(1, 27)))' >run/graph.pb
	python3 -c 'import sys; from protobuf import field
sys.stdout.buffer.write(field(1, field(1, 1) + field(2, 2)) * 2 + field(6, ""))' | gzip >run/heap.pb.gz
	printf '%s\n' '{"ts":"2024-01-01","msg":"x"}' >run/log.jsonl
	printf '%s\n' ts,loss 1.5,0.2 >run/metrics.csv
	tsv 'ts|loss' '1.5|2' >run/metrics.tsv
	echo '[{"count":10},{"name":"conv"}]' >run/layers.json
	echo '[{"a":1},5]' >run/mixed.json
	trace-dump --warnings warnings run 2>said | trace-cut source | is_tsv source run/a.json
	trace-stat -g kind --value count warnings | cut -f 1,2 | is_tsv 'kind|count' 'skipped|7'
	[ "$(wc -l <said)" -eq 1 ]
	is_trouble 'unknown format' trace-dump run/graph.pb
	run -1 grep -w sqlite trouble.err
	is_trouble 'a???b: No such file' trace-dump $'a\xe2\x80\xaeb'
}
