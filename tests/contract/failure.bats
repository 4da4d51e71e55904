#!/usr/bin/env bats
# However a command fails, it says so, leaves no temporary file, and its output does not look whole.
# shellcheck disable=SC2016,SC2086,SC2154 # commands are lists of words, and `run` sets $stderr
load ../lib/helpers

FILTERS=('trace-dump' 'trace-steps -q' 'trace-where dur>=0' 'trace-cut ts,name' 'trace-sort -k dur' 'trace-window -s 1%'
	'trace-depth --self' 'trace-flops' 'trace-link' 'trace-union' 'trace-gaps' 'trace-bin -n 9' 'trace-stat -g ts'
	'trace-stat --median --each' 'trace-join owners.tsv' 'trace-overlap --intervals' 'tx-format -t csv')
WRITERS=(table markdown json jsonl chrome perfetto timeline html)
SPILLING=('trace-dump' 'trace-sort -k dur' 'trace-window -s 1%' 'trace-link' 'trace-stat -p 50'
	'trace-stat --each')
SCRIPTS=(trace-report trace-lint trace-ranks trace-collectives)

setup_file() {
	export RECORDS=$BATS_FILE_TMPDIR/records.tsv MANY=$BATS_FILE_TMPDIR/many.tsv
	trace-dump "$SAMPLE" >"$RECORDS"
	awk 'BEGIN { print "kind\tts\tdur\tpid\ttid\tdevice\ttrack\tclass\tname\tlink"
		for (i = 0; i < 150000; i++) print "slice\t" 9 * i "\t" i % 7 "\t1\t1\t\tmain\tapi\tcall\tlaunch>" i }' >"$MANY"
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" && mkdir scratch && export TMPDIR=$PWD/scratch
	tsv 'class|owner' 'comm|network' >owners.tsv
}

left_nothing() {
	diff <(ls -A scratch) /dev/null
}

# with_limit OPTION VALUE COMMAND...
with_limit() (
	ulimit "$1" "$2" && shift 2 && exec "$@"
)

# Starts a command, as $pid, on a pipe that holds FILE and stays open. Signals have their defaults.
start_on_open_pipe() {
	rm -f feed && mkfifo feed
	python3 -c 'import os, signal, sys
os.setpgid(0, 0)
for number in signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])' "${@:2}" <feed >out 2>err 3>&- &
	pid=$!
	exec 8>feed
	cat "$1" >&8
}

# Signals its whole group, as a terminal does, and sets $status.
end_with() {
	kill -s "$1" -- "-$pid"
	status=0
	wait "$pid" || status=$?
	exec 8>&-
}

@test "a full disk is trouble for every filter, writer and script" {
	for command in "${FILTERS[@]}" "${WRITERS[@]/#/tx-format -t }" "${SCRIPTS[@]}"; do
		echo "$command"
		status=0
		$command "$RECORDS" >/dev/full 2>err || status=$?
		[ "$status" -eq 2 ]
		[ "$(wc -l <err)" -eq 1 ]
		grep -E 'No space left on device|I/O error' err
	done
	left_nothing
}

@test "--help and --version report a full disk too" {
	run -2 sh -c 'trace-cut --help >/dev/full'
	run -2 sh -c 'trace-dump --version >/dev/full'
}

@test "a file that outgrows its limit ends with the marker, which the next reader refuses" {
	for command in "${FILTERS[@]}"; do
		echo "$command"
		is_trouble 'standard output: File too large' with_limit -f 1 $command "$RECORDS"
		[ "$(tail -n 1 trouble.out)" = "\\!${command%% *}: failed" ]
		mv trouble.out cut-short
		run -2 trace-dump cut-short
	done
}

@test "a failed append to a file keeps what the file held" {
	head -c 1020 "$RECORDS" | tee before >log
	status=0
	with_limit -f 1 trace-cut name "$RECORDS" >>log 2>/dev/null || status=$?
	[ "$status" -eq 2 ]
	cmp -n 1020 before log
}

@test "a missing or full TMPDIR is trouble that names it, and no records come out" {
	for command in "${SPILLING[@]}"; do
		echo "$command"
		TMPDIR=absent is_trouble 'absent: cannot create a temporary file: No such file' \
			$command -S 1M < <(cat "$MANY")
		[ "$(tail -n +2 trouble.out | grep -vc '^\\!')" -eq 0 ]
		[ "$(tail -n 1 trouble.out)" = "\\!${command%% *}: failed" ]
		is_trouble 'cannot write a temporary file: File too large; set TMPDIR' \
			with_limit -f 4 $command -S 1M < <(cat "$MANY")
		[ "$(tail -n 1 trouble.out)" = "\\!${command%% *}: failed" ]
	done
	left_nothing
}

@test "a script without room in TMPDIR is in trouble, and shows no figures" {
	for script in "${SCRIPTS[@]}"; do
		echo "$script"
		TMPDIR=absent run -2 --separate-stderr "$script" "$SAMPLE"
		[[ $stderr == *'cannot make a folder in absent; set TMPDIR to another' && -z $output ]]
	done
	for script in trace-report trace-lint; do
		run -2 --separate-stderr with_limit -f 16 "$script" "$SAMPLE"
		[[ $stderr == *'File too large'* && -z $output ]]
	done
	left_nothing
}

@test "with too few file descriptors a command gives the right answer or is in trouble" {
	[ -z "${TRACEPIPE_SANITIZED-}${TRACEPIPE_EMULATED-}" ] || skip 'the runtime needs descriptors of its own'
	# Only the standard three are open, so the limit says how many more there may be.
	with_files() {
		bash -c 'for fd in {3..20}; do eval "exec $fd>&-"; done; ulimit -n "$0"; exec "$@"' "$@"
	}
	for command in "${SPILLING[@]}"; do
		echo "$command"
		is_trouble 'Too many open files' with_files 4 $command -S 1M "$MANY" <<<''
		[ "$(tail -n 1 trouble.out)" = "\\!${command%% *}: failed" ]
		with_files 12 $command -S 1M "$MANY" | cmp - <($command "$MANY")
	done
	files=({10..29}.tsv)
	tee "${files[@]}" <"$RECORDS" >/dev/null
	with_files 8 trace-stat "${files[@]}" | cmp - <(cat "${files[@]}" | trace-stat)
	with_files 8 trace-dump "${files[@]}" | cmp - <(cat "${files[@]}" | trace-dump)
	for limit in 6 11 12 13; do
		run --separate-stderr with_files $limit trace-lint "$SAMPLE"
		[[ ($status -eq 2 && -z $output) || ($status -eq 0 && $output == "$(trace-lint "$SAMPLE")") ]]
	done
	left_nothing
}

@test "a filter that is interrupted dies of the signal, and marks the file that it was writing" {
	for signal in INT TERM HUP; do
		for command in 'trace-cut ts,name' 'trace-sort -S 1M' 'trace-dump -S 1M'; do
			echo "$signal $command"
			start_on_open_pipe "$MANY" $command
			end_with $signal
			[ "$status" -eq $((128 + $(kill -l $signal))) ]
			[ "$(tail -n 1 out)" = "\\!${command%% *}: failed" ]
			run -2 trace-stat out
		done
	done
	left_nothing
}

@test "whichever of its own filters fails, a report or a lint fails and shows nothing" {
	echo '[{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":1,"ts":1,"dur":1}]' >no-launch.json
	mkdir copy && cp -Rs "$BUILD"/libexec/* copy
	cp --remove-destination "$BUILD"/libexec/trace-{report,lint} copy
	for script in 'trace-report sound-times keep-first fill-in largest-costs trace-join' \
		'trace-lint sound-times keep-first fill-in trace-join'; do
		for filter in ${script#* }; do
			echo "${script%% *} $filter"
			ln -sf /bin/false copy/$filter
			run -2 --separate-stderr copy/${script%% *} no-launch.json
			[ -z "$output" ]
			ln -sf "$BUILD/libexec/$filter" copy/$filter
		done
		copy/${script%% *} no-launch.json >/dev/null
	done
	left_nothing
}

@test "a script that is interrupted removes its folder and shows no figures" {
	for signal in INT TERM HUP; do
		for script in trace-report trace-lint; do
			echo "$signal $script"
			start_on_open_pipe "$MANY" $script
			[ -n "$(ls scratch)" ]
			end_with $signal
			[[ $status -ge 2 && ! -s out ]]
			left_nothing
		done
	done
}

@test "a filter that is killed leaves no temporary file" {
	start_on_open_pipe "$MANY" trace-sort -S 1M
	find "/proc/$pid/fd" -lname "$TMPDIR/*" | grep -q .
	end_with KILL
	left_nothing
}

@test "a stage that is killed fails the pipeline under plain sh, with no totals" {
	for stage in 'trace-cut ts,dur,name' 'trace-sort' 'trace-depth'; do
		start_on_open_pipe "$MANY" sh -c 'sh -c "echo \$\$ >victim; exec $0" | trace-where "dur >= 0" | trace-stat' "$stage"
		kill -s KILL "$(cat victim)"
		status=0
		wait "$pid" || status=$?
		exec 8>&-
		[ "$status" -eq 2 ]
		[[ $(cat out) == '\!trace-where: failed' ]]
		grep -E 'the stage before this one was cut off|empty input' err
	done
}

@test "a stage that is killed while its pipe is full has not ended on a whole line" {
	# Each line fills a page, so any count of whole pages would look like a whole table.
	awk 'BEGIN { for (i = 0; i < 400; i++) printf "%4095s\n", i ? i : "name" }' >pages.tsv
	mkfifo full
	trace-sort -k "$(head -n 1 pages.tsv)" pages.tsv >full 3>&- &
	pid=$!
	exec 8<full
	until read -r -t 0 -u 8; do sleep 0.01; done
	kill -s KILL $pid
	wait $pid || :
	is_trouble 'the stage before this one was cut off' trace-where '1 == 1' <&8
}

@test "a failed stage is told once, and every later one passes its marker on" {
	for command in "${FILTERS[@]:1}" trace-dump; do
		echo "$command"
		run -2 --separate-stderr sh -c '{ cat "$0"; echo broken; } | trace-where "1 == 1" | "$@"' "$RECORDS" $command
		[[ ${lines[-1]} == '\!trace-where: failed' && ${#stderr_lines[@]} -eq 1 ]]
	done
}

@test "a closed pipe ends every filter, writer and script quietly" {
	# closed_pipe default | ignored COMMAND...: how SIGPIPE is when the command starts.
	closed_pipe() {
		python3 -c 'import os, subprocess, sys
reading, writing = os.pipe()
os.close(reading)
for command in sys.argv[2:]:
    done = subprocess.run(command.split() + [os.environ["RECORDS"]], stdout=writing,
                          stderr=subprocess.PIPE, restore_signals=sys.argv[1] == "default")
    assert done.returncode in (-13, 141) and not done.stderr, done' "$@"
	}
	closed_pipe default "${FILTERS[@]}" "${WRITERS[@]/#/tx-format -t }" "${SCRIPTS[@]}"
	# As systemd and some CI runners leave it.
	closed_pipe ignored "${FILTERS[@]}"
	left_nothing
}

@test "a temporary file does not take the place of a closed standard output or error" {
	run -2 sh -c 'trace-sort -S 1M -k dur <"$0" >&-' "$MANY"
	[[ $output == *'standard output: Bad file descriptor' ]]
	# The warning comes when the first records are in the temporary file already.
	trace-dump -S 1M - <(echo '[{"ph":"X","ts":1,"dur":1},]') < <(head -n 1 "$RECORDS" &&
		for _ in {1..9}; do tail -n +2 "$RECORDS"; done) 2>&- | tail -n +2 | cut -f 1 | sort -u | is_tsv instant slice
}

@test "the gate, the SPM filters and the vendors' scripts fail in the same ways" {
	python3 "$TESTS/gen/spm.py" binary >spm.bin
	python3 "$TESTS/gen/msproftx.py" PROF_1
	spm-extract -b spm.bin >spm.tsv
	tx-format -t perfetto "$RECORDS" >run.pftrace
	trace-stat "$RECORDS" >stat.tsv
	trace-gate record base.tsv "$SAMPLE" >/dev/null 2>&1
	for command in 'spm-extract -b spm.bin' 'spm-sum spm.tsv' 'da-16b -b spm.bin' 'trace-diff stat.tsv stat.tsv' \
		'rocpd-time-window -i run.pftrace --start 10%' 'validate-perfetto-proto -p -i run.pftrace' \
		'msproftx-export -o exported PROF_1' "trace-gate check --to tap base.tsv $SAMPLE"; do
		echo "$command"
		$command >/dev/null 2>&1
		status=0
		$command >/dev/full 2>err || status=$?
		[[ $status -eq 2 && -s err ]]
	done
	left_nothing
}

@test "a baseline that cannot be written whole leaves the old one, and nothing beside it" {
	mkdir gate && trace-gate record gate/base.tsv "$SAMPLE" >/dev/null 2>&1
	cp gate/base.tsv old.tsv
	run with_limit -f 1 trace-gate record gate/base.tsv "$SAMPLE" "$RECORDS"
	[ "$status" -ge 2 ]
	cmp old.tsv gate/base.tsv
	[ "$(ls -A gate)" = base.tsv ]
	left_nothing
}
