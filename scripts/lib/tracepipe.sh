# shellcheck shell=sh
# What tracepipe's scripts share. Each sets $usage and $here, the folder above this
# file, and sources this.
set -eu
: "${usage:?}" "${here:?}"

tool=${0##*/}
# shellcheck disable=SC2034 # for the scripts
tab='	'
LC_ALL=C
# A script must run with the filters that it came with, also from the source tree.
if [ -x "$here/trace-dump" ] || [ ! -d "$here/../build/libexec" ]; then
	PATH=$here:$PATH
else
	PATH=$here:$here/../build/libexec:$PATH
fi
export LC_ALL PATH

# These fail with 1 on a full disk, which set -e would pass on as a check that failed.
for writer in cat head cp mv; do
	eval "$writer() { command $writer \"\$@\" || return \$((\$? > 2 ? \$? : 2)); }"
done

is_piped() {
	[ -p /dev/stdout ] || [ -S /dev/stdout ]
}

# Runs a command that can fail only to write. A closed pipe ends the script quietly, also where
# SIGPIPE was ignored at its start, which a shell cannot undo.
writing() {
	if is_piped; then command "$@" 2>/dev/null || exit 141; else command "$@" || return 2; fi
}

# Standard output is written only by the filters, and through these.
echo() { writing echo "$@"; }
printf() { writing printf "$@"; }
say() { printf '%s\n' "$@"; }
say_file() { writing cat <"$1"; }

# As a filter ends its records after a failed check, so that the pipeline fails at its end.
say_check_failed() {
	if is_piped; then say "\\!$tool: check failed"; fi
}

note() {
	printf '%s: %s\n' "$tool" "$*" | tr '\000-\011\013-\037\177' '?' >&2
}

die() {
	note "$@"
	exit 2
}

# For an option that the script's own `case` does not take.
other_option() {
	case $1 in
	-h | --help) printf 'usage: %s %s\nSee %s(1).\n' "$tool" "$usage" "$tool" ;;
	--version) version=$(trace-dump --version) && say "$tool ${version#* }" || exit 2 ;;
	*) die "unknown option $1; try --help" ;;
	esac
	exit 0
}

# Call it as `need_value "$@"` before taking $2.
need_value() {
	[ $# -ge 2 ] || die "$1 needs a value"
}

# need_count OPTION VALUE
need_count() {
	case $2 in
	'' | *[!0-9]*) die "$1 '$2': expected a whole number" ;;
	esac
}

# Makes $tmp, a folder that goes away however the script ends.
make_tmp() {
	tmp=
	trap 'rm -rf "$tmp"' EXIT
	trap 'exit 2' HUP INT TERM
	trap 'exit 141' PIPE
	tmp=$(mktemp -d "${TMPDIR:-/var/tmp}/tracepipe.XXXXXX") ||
		die "cannot make a folder in ${TMPDIR:-/var/tmp}; set TMPDIR to another"
}

# True if the file holds a record after its header.
has_records() {
	{ read -r _ && read -r _; } <"$1"
}
