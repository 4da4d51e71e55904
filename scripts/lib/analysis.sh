# shellcheck shell=sh disable=SC2154
# What the scripts that analyse traces share: awk functions, options, and the way they end.
. "$here/lib/options.sh"

# Fields by name. Times stay text, since a double cannot hold them; apart() subtracts two exactly.
# shellcheck disable=SC2016,SC2034 # awk text, for the scripts
awk_library=$(cat "$here/lib/figures.awk")'
function field(name) { return name in column ? $(column[name]) : "" }
function whole(number) { return sprintf("%.0f", number) }
function share(part, all) { return sprintf("%.0f%%", all ? 100 * part / all : 0) }
function plural(count, noun) { return count " " noun (count == 1 ? "" : "s") }
function seconds_of(time) { return length(time) > 10 ? substr(time, 1, length(time) - 9) : 0 }
function rest_of(time) {
	return length(time) <= 10 ? time : (time ~ /^-/ ? -1 : 1) * substr(time, length(time) - 8)
}
function apart(later, earlier) {
	return (seconds_of(later) - seconds_of(earlier)) * 1e9 + (rest_of(later) - rest_of(earlier))
}
function median(values, count,  sorted, i) {
	for (i = 1; i <= count; i++) sorted[i] = values[i] + 0
	sort(sorted, count)
	return (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
}
# How far from `middle` a value must be to be unusual: five median deviations, and a tenth.
function tolerance(values, count, middle,  i, off, spread) {
	for (i = 1; i <= count; i++) off[i] = values[i] > middle ? values[i] - middle : middle - values[i]
	spread = 5 * median(off, count)
	middle = middle < 0 ? -middle : middle
	return spread > middle / 10 ? spread : middle / 10
}
BEGIN { FS = OFS = "\t" }
FNR == 1 { split("", column); for (i = 1; i <= NF; i++) column[$i] = i; next }
'

# The options that go on to trace-dump.
salvage='' comm=''
usage="$usage
      --comm=regex         more kernel names that are class comm
      --salvage            only warn about a cut-off or corrupt trace"

dump() {
	trace-dump ${salvage:+--salvage} ${comm:+"--comm=$comm"} "$@"
}

dump_option() {
	case $1 in
	--salvage) salvage=yes ;;
	--comm) comm=$2 ;;
	*) other_option "$1" ;;
	esac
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
	'' | *[!A-Za-z0-9_./=,:@%+-]*)
		printf "'%s'" "$(printf '%s' "$1" | tr '\000-\037\177' '?' | sed "s/'/'\\\\''/g")"
		;;
	*) printf '%s' "$1" ;;
	esac
}
