# Loaded by every test file. Tests run in their own empty folder, with the built commands on PATH.
bats_require_minimum_version 1.5.0

TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${TRACEPIPE_BUILD:-$TESTS/../build}
export TESTS SAMPLE=$BUILD/sample.json.gz DATA=${TRACEPIPE_DATA:-$TESTS/../../shared/data}
export PATH=$BUILD/bin:$PATH PYTHONPATH=$TESTS/gen:$TESTS/lib PYTHONDONTWRITEBYTECODE=1
unset COLUMNS MAKEFLAGS MAKELEVEL MFLAGS

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

# Writes records whose fields are separated by | here: tsv 'name|dur' 'gemm|1500'
tsv() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# Compares standard input with these records, and shows how they differ.
is_tsv() {
	diff -u <(tsv "$@") -
}

# is_trouble TEXT COMMAND...: the command exits 2 with one message, which holds TEXT.
is_trouble() {
	local text=$1 status=0
	shift
	"$@" >trouble.out 2>trouble.err || status=$?
	if [ "$status" -ne 2 ] || [ "$(wc -l <trouble.err)" -ne 1 ] || ! grep -qF -- "$text" trouble.err; then
		echo "wanted status 2 and one message with '$text', got status $status and:"
		cat trouble.err
		return 1
	fi
}

# For the tests on real traces, which are not part of the repository.
need_data() {
	[ -d "$DATA" ] || skip "no real traces in $DATA"
}

# Runs a model-based test of tests/property, which prints the seed of any case that fails.
property() {
	python3 "$TESTS/property/$1.py" "${@:2}"
}

# Work of each class on two streams, with a gap and an overlap, and two records that are no work.
work_records() {
	tsv 'ts|dur|device|track|class|step|launch_ts' '0|10|0|a|compute|1|' '5|15|0|b|comm|1|' '6|99|0|c|sync|1|' \
		'18|7|0|a|memory|2|3' '40|10|0|a|compute|2|30' '45|2|0|b|comm|2|' '90|1|||api||'
}

# Every real file, and folder of a trace, that might dump.
real_traces() {
	find "$DATA" -path '*/expected' -prune -o -path "$DATA/spm" -prune -o -path "$DATA/otf2" -prune -o \
		-name 'PROF_*' -print -prune -o -type f ! -name '*.md' ! -name '*.tsv' ! -name '*.txt' -print | sort
}
