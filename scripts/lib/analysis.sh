# shellcheck shell=sh disable=SC2034,SC2154
# What the scripts that analyse traces share: options, and titled tables.
. "$here/lib/options.sh"

# The options that go on to trace-dump.
salvage='' comm=''
usage="$usage
      --comm=regex         more kernel names that are class comm
      --salvage            only warn about a cut-off or corrupt trace"

dump() {
	trace-dump ${salvage:+--salvage} ${comm:+"--comm=$comm"} "$@"
}

# sift CONDITION [OPTION...]: of the records on standard input, what trace-link needs, and those that
# meet the condition. That leaves out Python's many frames. The options are for sift-records.
is_linked='has(class) || has(link)'
sift() {
	sifted="$is_linked || $1"
	shift
	[ -n "$captures" ] || set -- "$@" --args-of 'has(device) || class == "step" || !(dur > 0)'
	sift-records "$@" -- "$sifted" kind,ts,dur,source,rank,pid,tid,device,track,class,name,link
}

# device_errors FILE: makes $tmp/errors, a row for each kind of error that trace-lint finds in the
# device's records and the calls, which are a small part of most traces.
device_errors() {
	trace-where 'has(device) || class == "api"' "$1" >"$tmp/device"
	trace-lint --records "$tmp/device" >"$tmp/faults" || [ $? -eq 1 ]
	rm "$tmp/device"
	trace-where 'severity == "error"' "$tmp/faults" | keep-first -g finding >"$tmp/errors"
}

# True of a step that trace-steps guessed, as saved records may have.
is_guessed_step='(class == "step" && name ~ "^guessed (step|repeat)#")'

dump_option() {
	case $1 in
	--salvage) salvage=yes ;;
	--comm) comm=$2 ;;
	*) other_option "$1" ;;
	esac
}

# For a script that takes --capture: the options for trace-link, and their files, quoted for eval.
captures='' capture_files=''

capture_option() {
	[ ! -p "$2" ] || die "$1 $2: is a pipe, which can be read only once; give a file"
	captures="$captures --capture $(quoted "$2")"
	[ "$2" = - ] || capture_files="$capture_files $(quoted "$2")"
}

link_with_captures() {
	eval "trace-link$captures \"\$@\""
}

# Sets $rows from --limit, without leading zeros, which the shell would take for octal.
limit_option() {
	need_count "$@"
	rows=${2#"${2%%[!0]*}"}
	rows=${rows:-0}
	[ ${#rows} -le 18 ] || die "$1 '$2': expected at most 18 digits"
}

# A table under a title, with a blank line before any but the first.
table() {
	say ${tables_shown:+""} "$1"
	tables_shown=yes
	shift
	tx-format "$@"
}

# A word as the shell would read it, for a pipeline that is shown.
quoted() {
	case $1 in
	'' | *[!A-Za-z0-9_./=,:@%+-]*) shell-word -- "$1" ;;
	*) printf '%s' "$1" ;;
	esac
}
