# shellcheck shell=sh disable=SC2154
# What the scripts that analyse traces share: awk functions, options, and the way they end.

# Fields by name. Times stay text, since a double cannot hold them; apart() subtracts two exactly.
# shellcheck disable=SC2016,SC2034 # awk text, for the scripts
awk_library='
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
function human(ns,  size) {
	size = ns < 0 ? -ns : ns
	if (size < 999.5) return sprintf("%.0f ns", ns)
	if (size < 999995) return sprintf("%.2f us", ns / 1e3)
	return size < 999995000 ? sprintf("%.2f ms", ns / 1e6) : sprintf("%.2f s", ns / 1e9)
}
function median(values, count,  sorted, gap, i, j, value) {
	for (i = 1; i <= count; i++) sorted[i] = values[i] + 0
	for (gap = count; gap > 1;) {
		gap = gap < 5 ? 1 : int(gap * 0.45)
		for (i = gap + 1; i <= count; i++) {
			value = sorted[i]
			for (j = i; j > gap && sorted[j - gap] > value; j -= gap) sorted[j] = sorted[j - gap]
			sorted[j] = value
		}
	}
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

dump() {
	trace-dump ${salvage:+--salvage} ${comm:+"--comm=$comm"} "$@"
}

# Call it as `dump_option "$@"`; it sets $taken to the number of words that were its own.
dump_option() {
	taken=1
	case $1 in
	--salvage) salvage=yes ;;
	--comm) need_value "$@" && comm=$2 taken=2 ;;
	*) other_option "$1" ;;
	esac
}

# Splits "--name=value" for a script's option loop: `eval "$split_option"` at its top.
# shellcheck disable=SC2016,SC2034
split_option='case $1 in --?*=*) word=$1; shift; set -- "${word%%=*}" "${word#*=}" "$@" ;; esac'

# As make_tmp, for a script whose output may be records: in trouble they end as a filter's do.
start_output() {
	make_tmp
	trap 'status=$?; rm -rf "$tmp"; [ $status -ne 2 ] || [ -z "$records" ] || [ -t 1 ] ||
		printf "\\\\!%s: failed\n" "$tool"; exit $status' EXIT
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
