#!/usr/bin/env bats
# Each command gives the bytes and the status that it gave in the release, which is built from git.
# shellcheck disable=SC2016 # the commands are text for sh
load ../lib/helpers

RELEASE=c26492f

build_release() {
	rm -rf "$RELEASED" && mkdir "$RELEASED"
	git -C "$TESTS/.." archive $RELEASE Makefile common filters scripts tests/tests.mk | tar -x -C "$RELEASED"
	env -u BUILD -u CPPFLAGS -u ISAL make -s -j2 -C "$RELEASED" CFLAGS=-O0
	touch "$RELEASED/built"
}

setup_file() {
	export RELEASED=$BUILD/release-$RELEASE UNTESTABLE=''
	if [ -n "${TRACEPIPE_SANITIZED-}${TRACEPIPE_EMULATED-}" ]; then
		UNTESTABLE='the plain build is the one that is compared with the release'
	elif ! git -C "$TESTS/.." cat-file -e "$RELEASE^{commit}" 2>/dev/null; then
		UNTESTABLE='there is no git history to build the release from'
	fi
	[ -z "$UNTESTABLE" ] || return 0
	[ -e "$RELEASED/built" ] || build_release
	cd "$BATS_FILE_TMPDIR" && mkdir samples && cd samples && mkdir job || return
	cp "$SAMPLE" a.json.gz
	python3 "$TESTS/gen/pytorch.py" --seed 2 --slow gemm --slow-percent 20 >slow.json
	python3 "$TESTS/gen/job.py" job 4 2 6 1 >/dev/null
	python3 "$TESTS/gen/specimens.py" .
	for script in "$TESTS"/gen/example-inputs-{amd,ascend,nvidia}.sh; do sh "$script"; done
	trace-dump a.json.gz | tee a.tsv | trace-link >linked.tsv
}

setup() {
	[ -z "$UNTESTABLE" ] || skip "$UNTESTABLE"
	cd "$BATS_TEST_TMPDIR" || return
}

# Runs the commands on standard input, one a line, in a copy of the samples for each build. Their
# output, messages and statuses must agree, and so must the files that they write.
as_released() {
	cat >commands
	for side in released:"$RELEASED/build/bin" now:"$BUILD/bin"; do
		cp -R "$BATS_FILE_TMPDIR/samples" "${side%%:*}"
		while IFS= read -r command; do
			echo "\$ $command"
			(cd "${side%%:*}" && PATH=${side#*:}:$PATH sh -c "$command" 2>../said </dev/null) || echo "status $?"
			# The release had a line for each file that it skipped.
			grep -av '; skipped' said || true
		done <commands >"${side%%:*}.log"
	done
	# Args have gained the members that trace-memory and trace-counters read.
	LC_ALL=C sed -i -E 's/,"allocation":\{[^}]*\}|,"hardware_counters":true//' released.log now.log
	diff -au released.log now.log
	diff -r released now
	# A command that neither build takes would compare nothing.
	run -1 grep -aE -B 3 'try --help|: not found|no column|No such file' now.log
}

# The args of PyTorch's collectives have gained group_size, and seq where the file has Seq.
@test "trace-dump reads a sample of each format as the release did" {
	as_released <<-'EOF'
		for f in chrome/* perfetto/* rocprof-csv/* ascend-csv/* database/* records/* csv/* jsonl/*; do trace-dump "$f"; done
		trace-dump a.json.gz job | sed -E 's/,"(group_size|seq)":[0-9]+//g'
		trace-dump run_ascend_pt PROF_1 report.sqlite rocprof-out 4100_results.db
		trace-dump --epoch --args bytes,correlation --comm gemm a.json.gz
		head -c 90000 slow.json | trace-dump --salvage --no-args -S 64K
	EOF
}

@test "the filters write what they wrote in the release" {
	as_released <<-'EOF'
		trace-where 'name ~ "^aten::(mm|add)" && dur > 2us || args.bytes > 0' a.tsv
		trace-cut ts 'name=short(name)' 'us=dur / 1000' 'word=match(name, "[a-z]+")' args.grid a.tsv
		trace-sort -k name,dur:r -S 64K a.tsv
		trace-window -s 20% -e 70% -z a.tsv
		trace-depth --self --parent --stack a.tsv
		trace-link --stack --forward a.tsv
		trace-union -g class a.tsv
		trace-gaps --overrun linked.tsv
		trace-bin -n 7 a.tsv
		trace-overlap -g step linked.tsv; trace-overlap --intervals linked.tsv
		trace-stat -g class,name -p 50,99 a.tsv >base.tsv; trace-stat -g class,name a.tsv | trace-stat --merge -g class
		trace-dump slow.json | trace-stat -g class,name -p 50,99 | trace-diff base.tsv
		trace-check 'dur < 1ms' a.tsv
		spm-extract spm/dump.txt | tee spm.tsv | spm-sum
	EOF
}

@test "tx-format writes each format as the release did" {
	as_released <<-'EOF'
		for to in table markdown csv json jsonl chrome perfetto timeline; do tx-format -t $to a.tsv; done
		tx-format -t html a.tsv | grep '<tr>'
		for to in tree folded flame; do trace-depth --stack --self a.tsv | tx-format -t $to; done
	EOF
}

# The report's findings, shares, causes of idle time, steps and self times were corrected. So were
# the remedies of trace-lint, and its word for what trace-dump doubted or left out. The ranks
# in one file, as in report.sqlite, are now told apart.
@test "the report's other tables, and the faults that trace-lint finds, are those of the release" {
	as_released <<-'EOF'
		for f in a.json.gz run_ascend_pt rocprof-out; do trace-report $f 2>/dev/null | sed -nE '/^(Where device|Launch delays|Copies|What the trace)/,/^$/p'; done
		trace-report report.sqlite 2>/dev/null | sed -nE '/^(Launch delays|Copies|What the trace)/,/^$/p'
		trace-report --pipelines a.json.gz | grep -c '^Top'; trace-report --html a.json.gz | grep -c '>Top '
		trace-lint a.json.gz; trace-lint --records a.json.gz
		for f in chrome/*.json; do trace-lint --records "$f" | grep -v 'no rank' | cut -f 1,2,4,5; done
	EOF
}

@test "the analyses print what they printed in the release" {
	as_released <<-'EOF'
		trace-ranks job/*; trace-ranks --records job/*
		trace-collectives job/*; trace-collectives --records job/*
		trace-stages a.json.gz; trace-stages --records a.json.gz
	EOF
}

# New baselines hold more, a JUnit failure has a body, and a key that folds kernels gets a warning.
@test "trace-gate opens the baselines of the release, and gives its verdicts" {
	as_released <<-'EOF'
		"$RELEASED"/build/bin/trace-gate record whole a.json.gz; trace-gate check whole a.json.gz
		for to in table tap markdown; do trace-gate check -t $to whole slow.json; done
		trace-gate check -t junit whole slow.json | sed 's|>[^<]*</failure>|/>|'
		"$RELEASED"/build/bin/trace-gate record --steps -k 'name=short(name)' steps a.json.gz
		trace-gate check --records --steps -k 'name=short(name)' steps slow.json 2>/dev/null
		"$RELEASED"/build/bin/trace-gate record --where 'class == "op"' -s 10% -k rank,name ops job/*
		trace-gate check --records --where 'class == "op"' -s 10% -k rank,name ops job/*
		cp whole accepted; trace-gate accept accepted slow.json; trace-gate check accepted slow.json; rm accepted
		trace-gate record new a.json.gz slow.json; cut -f -10 new; rm new
	EOF
}

@test "the drop-ins print and write what they did in the release" {
	as_released <<-'EOF'
		rocpd-time-window -i 4100_results.db --start 10% --end 60%
		msproftx-export PROF_1
		da-16b -f spm/dump.txt
		tx-format -t perfetto a.tsv >a.pftrace; validate-perfetto-proto -i a.pftrace -m user_annotation -p
	EOF
}
