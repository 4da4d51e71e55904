#!/bin/sh
# Fuzzes each target, or those named, until libFuzzer's LIMIT, such as -max_total_time=600.
# Corpora, logs and findings stay in FOLDER.
#   run.sh FOLDER LIMIT [TARGET...]
#   run.sh --commands [TARGET...]     lists the commands that must be built for them
# shellcheck disable=SC2317,SC2048 # functions run through with_command; targets are words
set -eu
here=$(dirname "$(readlink -f "$0")")
targets='records baseline expressions chrome perfetto csv jsonl rocprof-csv ascend-csv database
	rocprof-json perfetto-gpu xplane nsys-rep nsys-csv ncu msproftx runs spm spm-binary'

# Runs "$@" with the target's command line after it.
with_command() {
	case $target in
	records)
		"$@" trace-cut -a 'end=ts+dur' 'kernel=short(name)' 'low=lower(name)' 'step=prev(ts)' \
			'x=args.grid[0]*args.a.b' 'key=args["a key"]' 'ratio=value/dur' 'busy=work()'
		;;
	expressions) "$@" trace-cut -- {} "$folder/seeds/records/slices.tsv" ;;
	baseline) "$@" trace-diff - "$folder/seeds/baseline/summary.tsv" ;;
	spm) "$@" spm-extract --hz 100000000 ;;
	spm-binary) "$@" spm-extract -b --hz 3 --global --wide 2 --long ;;
	perfetto-gpu) "$@" trace-dump --from perfetto ;;
	database) "$@" trace-dump ;;
	msproftx | runs) "$@" trace-dump "$folder/$target.unpacked" ;;
	*) "$@" trace-dump --from "$target" ;;
	esac
}

# The strings in a command's source are the words that its parsers look for.
dictionary() {
	find "$here/../../filters/$1" "$here/../../filters/lib/expr" -name '*.c' -exec cat {} + 2>/dev/null |
		grep -v '^#include' | grep -o '"[^"\\%]\{2,32\}"' | sort -u
}

name_command() {
	echo "$1"
}

fuzz() {
	command=$1 log=$folder/$target.log
	shift
	mkdir -p "$folder/corpus/$target" "$folder/findings"
	dictionary "$command" >"$folder/$target.words"
	unset FUZZ_WRITES_TRACE FUZZ_FOLDER
	case $target in
	chrome | perfetto* | rocprof-* | ascend-csv | database | xplane | nsys-rep | nsys-csv | ncu)
		export FUZZ_WRITES_TRACE=1
		;;
	msproftx) export FUZZ_WRITES_TRACE=1 FUZZ_FOLDER="$folder/$target.unpacked" ;;
	runs) export FUZZ_FOLDER="$folder/$target.unpacked" ;;
	esac
	# A finding leaves its files there, to be tried again.
	rm -rf "$folder/$target.unpacked"
	# A corpus of one means that every input took the same path, so nothing was tested.
	if env ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=32:malloc_context_size=2 \
		time -f 'wall %e s, CPU %U + %S s' "$folder/bin/$command" \
		"$limit" -timeout=60 -malloc_limit_mb=1024 -close_fd_mask=3 \
		-dict="$folder/$target.words" -artifact_prefix="$folder/findings/$target-" \
		-print_funcs=0 -print_final_stats=1 "$folder/corpus/$target" "$folder/seeds/$target" \
		-ignore_remaining_args=1 "$@" >"$log" 2>&1 && ! grep -q 'DONE.* corp: 1/' "$log"; then
		echo "$target: $(sed -n 's/.*executed_units: *//p' "$log") runs, $(tail -n 1 "$log")"
	else
		echo "$target: failed, as $log tells. To see it again, give the input to: $command $*"
		grep -v '^#[0-9]' "$log" | tail -n 60
		status=1
	fi
}

if [ "$1" = --commands ]; then
	shift
	folder=
	for target in ${*:-$targets}; do with_command name_command; done | sort -u
	exit
fi
folder=$1 limit=$2 status=0
shift 2
python3 "$here/../gen/specimens.py" "$folder/seeds"
for target in ${*:-$targets}; do with_command fuzz; done
exit $status
