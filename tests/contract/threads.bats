#!/usr/bin/env bats
# With any number of threads, trace-dump gives the records, messages and status of one.
load ../lib/helpers

# in_turn_and_at_once ARGUMENT...
in_turn_and_at_once() {
	trace-dump -j 1 "$@" >wanted 2>wanted.said || echo "status $?" >>wanted.said
	for threads in 2 6; do
		trace-dump -j $threads "$@" >got 2>said || echo "status $?" >>said
		cmp wanted got
		diff wanted.said said
	done
}

# threads_of COMMAND...: how many threads it has when it starts to write a large trace.
threads_of() {
	mkfifo records
	"$@" >records &
	{ read -r _ && find /proc/$!/task -mindepth 1 -maxdepth 1 | wc -l && cat >/dev/null; } <records
	wait $!
	rm records
}

@test "the threads are those of -j, or else the processors that are allowed" {
	[ -z "${TRACEPIPE_SANITIZED-}${TRACEPIPE_EMULATED-}" ] || skip "a sanitizer or emulator has threads of its own"
	python3 "$TESTS/gen/pytorch.py" --steps 30 >a.json
	one=$(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')
	[ "$(threads_of trace-dump -j 5 a.json)" -eq 5 ]
	[ "$(threads_of taskset -c "$one" trace-dump a.json)" -eq 1 ]
	[ "$(threads_of trace-dump a.json)" -eq "$(($(nproc) < 16 ? $(nproc) : 16))" ]
	is_trouble 'a whole number, 1 or more' trace-dump -j 0 a.json
	is_trouble '-j takes at most 256' trace-dump -j 257 a.json
}

@test "JSON in tiny pieces, with look-alikes in strings, repairs, cuts and errors anywhere" {
	property json_pieces
}

@test "records that are sorted in jobs and written in parts, with many at one time too" {
	python3 "$TESTS/gen/with_stacks.py" --steps 20 >a.json
	in_turn_and_at_once a.json
	[ "$(wc -l <got)" -gt 15000 ]
	in_turn_and_at_once -S 3M --model --args 'Python id' a.json
	in_turn_and_at_once -S 1M --epoch a.json a.json
	in_turn_and_at_once -S 100K a.json
	sed -E 's/"ts": ([0-9]{6})[0-9.]*/"ts": \1/' a.json >few-times.json
	in_turn_and_at_once -S 3M few-times.json
}

@test "a temporary file that a job cannot write ends the run with one message" {
	python3 "$TESTS/gen/with_stacks.py" --steps 8 >a.json
	TMPDIR=none is_trouble 'none: cannot create a temporary file' trace-dump -j 4 -S 256K a.json
	TMPDIR=none in_turn_and_at_once -S 3M a.json
	[ ! -s said ]
}

@test "UTF-16 and zstd give their bytes whole, though a piece may end inside a character" {
	python3 "$TESTS/gen/pytorch.py" --steps 22 | sed 's/aten/\xf0\x9f\x98\x80/' >plain
	trace-dump -j 1 <plain >wanted
	iconv -f UTF-8 -t UTF-16 plain >wide
	zstd -q <plain >packed
	for file in wide packed; do
		trace-dump -j 2 <$file | cmp - wanted
		trace-dump -j 3 -S 200K < <(cat $file) | cmp - wanted
	done
}

@test "a large compressed file, which jobs inflate ahead, reads as the plain one does" {
	python3 "$TESTS/gen/pytorch.py" --steps 60 >plain
	gzip -1 <plain >packed
	trace-dump -j 1 <plain >wanted
	trace-dump -j 3 <packed | cmp - wanted
	trace-dump -j 3 -S 64K <plain | cmp - wanted
}

@test "several large files, which are read in shares, give the records and messages of one thread" {
	mkdir run
	python3 "$TESTS/gen/pytorch.py" --steps 20 >run/1.json
	[ "$(wc -c <run/1.json)" -gt 1100000 ]
	trace-dump run/1.json | tx-format -t perfetto >run/2.pftrace
	head -c -2000 run/1.json >run/3.json
	echo hello >run/4.txt
	trace-dump run/1.json >run/5.tsv
	cp run/1.json run/6.json
	in_turn_and_at_once run
	cut -d : -f 2 said | is_tsv ' run/3.json' ' run/4.txt' 'status 2'
	[ "$(cut -f 4 got | sort -u | grep -c run/)" -eq 4 ]
	in_turn_and_at_once -S 256K --salvage run
	in_turn_and_at_once --epoch run/1.json run/6.json
	# An error that ends the run, in a later share and in the first.
	in_turn_and_at_once run/1.json run/3.json run/4.txt
	grep -q 'status 2' said
	in_turn_and_at_once run/4.txt run/1.json run/3.json
	trace-cut -x rank run/5.tsv >other.tsv
	in_turn_and_at_once run/1.json run/5.tsv other.tsv
	grep -q 'other.tsv: its columns differ' said
	cat other.tsv other.tsv >long.tsv
	in_turn_and_at_once run/1.json long.tsv
	grep -q 'long.tsv: its columns differ' said
}

@test "the marker of a failed run or check, and the warnings, of a later file are not lost on several threads" {
	python3 "$TESTS/gen/pytorch.py" --steps 40 | trace-dump >a.tsv
	[ "$(wc -c <a.tsv)" -gt 1100000 ]
	{ cat a.tsv && echo '\!trace-link: failed'; } >b.tsv
	in_turn_and_at_once a.tsv b.tsv
	is_tsv "trace-dump: b.tsv:$(wc -l <b.tsv): the run that wrote this failed" 'status 2' <said
	[ "$(tail -n 1 got)" = '\!trace-link: failed' ]
	{ cat a.tsv && echo '\!trace-check: check failed'; } >b.tsv
	in_turn_and_at_once a.tsv b.tsv
	is_tsv 'status 1' <said
	python3 "$TESTS/gen/pytorch.py" --steps 20 | tee c.json | head -c -9 >d.json || true
	echo more >>c.json
	trace-dump --salvage --warnings warnings c.json d.json >/dev/null
	trace-cut source,kind warnings | is_tsv 'source|kind' 'c.json|repaired' 'd.json|cut-off'
}
