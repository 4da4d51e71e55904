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

# However the script ends, $tmp and $partial_file go away. Only fail_check gives status 1, though cat
# and cp give it on a full disk. If $records is set, a failure ends them as it ends a filter's.
tmp='' partial_file='' records='' check_failed=''
finish() {
	ending=$?
	rm -rf -- ${tmp:+"$tmp"} ${partial_file:+"$partial_file"}
	case $ending:$check_failed in 0:* | 1:yes | 141:*) ;; *) ending=2 ;; esac
	[ $ending -ne 2 ] || [ -z "$records" ] || [ -z "$tmp" ] || [ -t 1 ] || (say "\\!$tool: failed") || :
	exit $ending
}
trap finish EXIT
trap 'exit 2' HUP INT TERM
trap 'exit 141' PIPE

is_piped() {
	[ -p /dev/stdout ] || [ -S /dev/stdout ]
}

# Runs a command that can fail only to write. A closed pipe ends the script quietly, also where
# SIGPIPE was ignored at its start, which a shell cannot undo.
writing() {
	if is_piped; then "$@" 2>/dev/null || exit 141; else "$@" || return 2; fi
}

# Standard output is written only by the filters, and through these.
say() { writing printf '%s\n' "$@"; }
say_file() { writing cat <"$1"; }

# Exits 1. Records on a pipe end as a filter's do, so that the pipeline fails at its end.
fail_check() {
	if [ -n "$records" ] && is_piped; then say "\\!$tool: check failed"; fi
	check_failed=yes
	exit 1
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
	-h | --help) say "usage: $tool $usage" "See $tool(1)." ;;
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

make_tmp() {
	tmp=$(mktemp -d "${TMPDIR:-/var/tmp}/tracepipe.XXXXXX") ||
		die "cannot make a folder in ${TMPDIR:-/var/tmp}; set TMPDIR to another"
}

# True if the file holds a record after its header.
has_records() {
	{ read -r _ && read -r _; } <"$1"
}
