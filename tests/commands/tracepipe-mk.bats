#!/usr/bin/env bats
load ../lib/helpers
load ../lib/gate

in_project() {
	make -s -I "$TESTS/../scripts" "$@"
}

# Two gates on runs that are records; the second is a folder.
small_project() {
	mkdir two
	kernels a:100 b:100 >one.tsv
	echo '[{"ph": "X", "name": "f", "pid": 1, "tid": 1, "ts": 0, "dur": 100}]' >two/trace.json
	printf '%s\n' 'GATES = one two' 'one_TRACES = one.tsv' 'two_TRACES = two' 'two_BASELINE = kept/two.tsv' \
		"one_FLAGS = --where 'name ~ \"^[a-z]\$\$\" && !has(step)' -s 0" 'include tracepipe.mk' 'first: ; @echo first' >Makefile
}

@test "in the example an equal run passes, a slower kernel fails by name, and accepting it passes" {
	cp "$TESTS"/example/* .
	run -2 in_project check
	[[ $output = *"no such baseline"* ]]
	in_project -j 3 accept
	in_project check
	echo '--slow flash_bwd' >>model.conf
	run -2 in_project -j 3 check
	[ "$(grep -c '^fail' <<<"$output")" = 1 ]
	grep -q '^fail  *slower .*flash_bwd_kernel' <<<"$output"
	run -2 in_project check
	in_project -j 3 check gate-accept
	in_project check
}

@test "a gate runs again only when its traces, baseline or options change, whatever their times" {
	small_project
	[ "$(in_project)" = first ]
	in_project -j gate-accept
	run -0 in_project -j gate-check
	[ "$(sort <<<"$output")" = "$(printf 'trace-gate: %s: passed\n' kept/two.tsv one.baseline.tsv)" ]
	run -0 in_project gate-check
	[ "$output" = "$(printf 'trace-gate: %s: passed before, and nothing has changed\n' one.baseline.tsv kept/two.tsv)" ]
	run -0 in_project gate-check two_FLAGS=--no-time
	[[ ${lines[0]} = *'passed before'* && ${lines[1]} = 'trace-gate: kept/two.tsv: passed' ]]
	in_project gate-check
	sed -i s/100/200/ two/trace.json
	touch -d 2001-01-01 two two/trace.json
	run -2 in_project gate-check
	in_project gate-check-one
	rm one.baseline.tsv
	run -2 in_project gate-check-one
	[ -z "$(ls .gate)" ]
}

@test "a gate runs again when only the log of its database changed, also through a link" {
	mkdir real && python3 "$TESTS/gen/rocm.py" rocpd real/run.db
	ln -s real/run.db link.db
	printf '%s\n' 'GATES = file link folder' 'file_TRACES = real/run.db' 'link_TRACES = link.db' \
		'folder_TRACES = real' 'include tracepipe.mk' >Makefile
	python3 -c 'import sqlite3; sqlite3.connect("real/run.db").execute("PRAGMA journal_mode = WAL")'
	in_project gate-accept gate-check
	cp real/run.db before
	python3 -c 'import os, sqlite3
db = sqlite3.connect("real/run.db", isolation_level=None)
table, = db.execute("SELECT name FROM sqlite_master WHERE type = ? AND name LIKE ?", ("table", "rocpd_kernel_dispatch%")).fetchone()
db.execute(f"UPDATE [{table}] SET [end] = start + 100 * ([end] - start)")
os._exit(0)'
	cmp before real/run.db
	for gate in file link folder; do
		run -2 in_project gate-check-$gate
		[[ $output = *'fail '*slower* ]]
	done
}

@test "a # in the options works when it is escaped, and gets advice when it cuts them short" {
	kernels 'a#1:100' b:100 >one.tsv
	with_flags() {
		printf '%s\n' 'GATES = one' 'one_TRACES = one.tsv' "one_FLAGS = $1" 'include tracepipe.mk' >Makefile
	}
	with_flags "--where 'name ~ \"\\#1\"' # a comment"
	in_project gate-accept gate-check
	trace-cut name one.baseline.tsv | is_tsv name 'a#1' '(total)'
	for flags in "--where 'name ~ \"#1\"'" '--during \#1 --no-time'; do
		with_flags "$flags"
		for target in gate-check gate-accept; do
			run -2 in_project $target
			[[ ${lines[0]} = 'tracepipe.mk: the options of one are cut short: '* ]]
			[ "${lines[1]}" = 'tracepipe.mk: close each quote, and write a # as \# inside quotes' ]
		done
	done
}

@test "the synopsis of tracepipe.mk(7) is a makefile with check and accept" {
	sed -n '/^.Sh SYNOPSIS/,/^.Ed/{/^\./!p}' "$TESTS/../man/tracepipe.mk.7" >Makefile
	for run in 1 2 3 4 5; do kernels a:100 >run$run.json; done
	run -0 in_project accept check
	[ "$output" = 'trace-gate: train.baseline.tsv: passed' ]
}

@test "a report is left after a pass or a regression, and none after trouble" {
	small_project
	in_project gate-accept
	in_project gate-check GATE_REPORT=junit
	grep -q 'failures="0"' .gate/one.xml
	kernels a:100 b:105 b:1 >one.tsv
	run -2 in_project gate-check GATE_REPORT=junit
	grep -q 'failures="1"' .gate/one.xml
	: >one.tsv
	run -2 in_project gate-check GATE_REPORT=junit
	[ "$(echo .gate/*)" = '.gate/two.passed .gate/two.xml' ]
}

@test "a gate with no traces, or no gate at all, stops make" {
	small_project
	run -2 in_project gate-check one_TRACES=
	[[ $output = *"one_TRACES names no trace"* ]]
	run -2 in_project gate-check GATES=
}

# Puts in ./bin the gate, and stand-ins that run each stage unharmed but for call $VICTIM of $TOOL.
make_saboteurs() {
	mkdir bin calls
	cp -R "$BUILD"/libexec/{trace-gate,lib} bin
	printf 'no\tsuch\nthing\n' >garbage
	for tool; do
		cat >"bin/$tool" <<-EOF
			#!/bin/bash
			real=$BUILD/libexec/$tool
			[[ \$TOOL = $tool && \$1 != --version ]] || exec \$real "\$@"
			for ((call = 1; ; call++)); do mkdir calls/\$call 2>/dev/null && break; done
			[ \$call = \$VICTIM ] || exec \$real "\$@"
			: >hit
			case \$HARM in
			garbage) [ ! -f "\${!#}" ] || set -- "\${@:1:\$#-1}" garbage
				exec \$real "\$@" <garbage ;;
			cut) \$real "\$@" | head -n 2 | head -c -1 ;;
			esac
			kill -9 \$\$
		EOF
		chmod +x "bin/$tool"
	done
}

@test "make fails whenever a stage is killed or fed garbage, and the baseline stays" {
	small_project
	in_project gate-accept-one
	cp one.baseline.tsv good
	kernels a:100 b:50 >one.tsv
	tools=(trace-dump trace-link trace-depth trace-window trace-where trace-cut trace-stat trace-sort trace-diff trace-check tx-format
		gate-options gate-samples gate-baseline gate-judge gate-describe)
	make_saboteurs "${tools[@]}"
	harmed() {
		rm -rf hit .gate calls/*
		TOOL=$1 VICTIM=$2 HARM=$3 in_project "$4" TRACE_GATE=bin/trace-gate GATE_REPORT=tap >log 2>&1
	}
	stages=0
	for tool in "${tools[@]}"; do
		harmed "$tool" 0 none gate-check-one
		for call in calls/*; do
			stages=$((stages + 1))
			for harm in kill cut garbage; do
				if harmed "$tool" "${call#*/}" $harm gate-check-one || [ ! -e hit ]; then
					echo "$tool, $call, $harm: make passed" && false
				fi
				grep -q 'Error 2' log
				[ -z "$(ls .gate)" ]
			done
		done
		# Only a check writes a report.
		[ "$tool" != gate-describe ] || continue
		run -2 harmed "$tool" 1 cut gate-accept-one
		cmp good one.baseline.tsv
	done
	[ "$stages" -ge 22 ]
}
