# shellcheck shell=sh disable=SC2034,SC2154
# The command line of trace-gate, joined with the options that its baseline remembers.

default_key='class,name=stable(name)'
rule='' no_time='' no_structure='' format=table medians_only='' recalled=''

forget_options() {
	key=$default_key where='' gated='' steps='' step='' guess='' repeats='' warmup=''
	start='' end='' start_marker='' end_marker='' during='' nth='' launched=''
}

set_option() {
	case $1 in
	--where) where=$2 ;;
	--key) key=$2 ;;
	--value) gated=$2 ;;
	--start) start=$2 ;;
	--end) end=$2 ;;
	--start-marker) start_marker=$2 ;;
	--end-marker) end_marker=$2 ;;
	--during) during=$2 ;;
	--nth) nth=$2 ;;
	--launched) launched=1 ;;
	--steps | --step) steps=1 step=${2-$step} ;;
	--guess-steps) steps=1 guess=1 ;;
	--repeats) repeats=1 ;;
	--warmup) need_count "$@" && warmup=$2 ;;
	--threshold | --share | --spread) add_to_rule "$1" "${2%\%}" ;;
	--floor) add_to_rule "$1" "$2" ', with ns, us, ms or s' ;;
	--no-time) no_time=$1 ;;
	--no-structure) no_structure=$1 ;;
	--to) format=$2 ;;
	--records) format=records ;;
	*) other_option "$1" ;;
	esac
	[ -n "${2-none}" ] || die "$1 needs a value"
}

# add_to_rule OPTION NUMBER [UNITS]
add_to_rule() {
	case ${3:+time}:$2 in time:*[num]s) number=${2%?s} ;; time:*) number=${2%s} ;; *) number=$2 ;; esac
	case $number in '' | . | *[!0-9.]* | *.*.*) die "$1: expected a number, 0 or more${3-}" ;; esac
	rule="$rule $1=$2"
}

# What a baseline remembers. gate-options reads it back, and knows this order.
selection() {
	printf %s "of a $([ "$steps" ] && echo step || echo run)" "${where:+ --where $where}" \
		"${start:+ --start $start}${end:+ --end $end}" \
		"${start_marker:+ --start-marker $start_marker}${end_marker:+ --end-marker $end_marker}" \
		"${during:+ --during $during}${nth:+ --nth $nth}${launched:+ --launched}" \
		"${guess:+ --guess-steps}${repeats:+ --repeats}" \
		"${warmup:+ --warmup $warmup}${step:+ --step $step}${gated:+ --value $gated}"
	[ "$key" = "$default_key" ] || printf %s " --key $key"
}

# The same, for comparing: a baseline keeps no line breaks.
plain_selection() { selection | tr -s '\001-\040\177' ' ' | sed 's/ $//'; }

# Takes the baseline's options. Those of the command line are read again after this, and win.
recall_options() {
	gate-options -- "$stored" >"$tmp/options" || return
	forget_options
	while IFS= read -r line; do
		case $line in
		--medians-only) medians_only=1 ;;
		*' '*) set_option "${line%% *}" "${line#* }" ;;
		*) set_option "$line" ;;
		esac
	done <"$tmp/options"
	# An older baseline had this key by default, so its successor gets today's default.
	[ "$action$medians_only $key" != 'accept1 class,name' ] || key=$default_key
	recalled=$(plain_selection)
}

# take_operands ACTION BASELINE TRACE...
take_operands() {
	case ${1-} in record | check | accept) ;; *) die "expected record, check or accept; try --help" ;; esac
	[ $# -ge 3 ] || die "$1 needs a baseline and at least one trace"
	action=$1 baseline=$2 stored=$2
	[ "$baseline" != - ] || die "the baseline must be a file"
	[ ! -d "$baseline" ] || die "$baseline: is a folder, not a baseline"
}

# With the baseline left out of the command, the first trace would take its place.
looks_like_baseline() {
	head -c 4096 -- "$1" | tr -d '\000' | grep -q sample_kind
}

open_baseline() {
	case $action:$([ ! -e "$baseline" ] || echo exists) in
	check:) die "$baseline: no such baseline; record it from a good run with trace-gate accept" ;;
	record:exists) die "$baseline: exists; to replace a baseline, use trace-gate accept" ;;
	check:exists)
		# It is read twice, which a pipe cannot be.
		[ -f "$baseline" ] || { stored=$tmp/baseline && cat -- "$baseline" >"$stored"; }
		[ ! -s "$stored" ] || looks_like_baseline "$stored" ||
			die "$baseline: is not a baseline of trace-gate; make one with trace-gate record, or give two traces to trace-compare"
		recall_options
		;;
	accept:exists)
		[ -s "$baseline" ] || return 0
		looks_like_baseline "$baseline" ||
			die "$baseline: is not a baseline of trace-gate; remove it if it is to become one"
		recall_options 2>/dev/null && return
		[ $? -eq 2 ] || die "$baseline: its options could not be read"
		note "$baseline: is damaged, so only the options given here apply"
		;;
	esac
}

# Sets a variable for each option, and $action and $baseline. $stored is the baseline to compare
# with, if there is one with the same options. $plain is set if what is gated is no time.
read_command_line() {
	forget_options
	read_options "$@"
	eval "take_operands $operands"
	case $format in
	table | records | tap | junit | markdown) ;;
	*) die "--to '$format': expected table, tap, junit or markdown" ;;
	esac
	[ -z "$no_time" ] || [ -z "$no_structure" ] || die "--no-time with --no-structure leaves nothing to gate"
	make_tmp
	open_baseline
	read_options "$@"
	[ "$steps" ] || [ -z "$warmup" ] || die "--warmup needs --steps"
	[ "$guess" ] || [ -z "$repeats" ] || die "--repeats needs --guess-steps"
	[ -z "$guess" ] || [ -z "$step" ] || die "--step names the steps, so --guess-steps has none to guess"
	key_names=${key%%=*}
	case ,$key_names, in *,source,*) die "--key: source is a path, which differs from run to run" ;; esac
	case ${gated:-dur} in dur | self | delay | *_ns) plain='' ;; *) plain=value ;; esac
	[ "$recalled" = "$(plain_selection)" ] || stored=''
	[ "$stored" ] || [ "$action" != check ] || die "$baseline: is $recalled, but this is" \
		"$(plain_selection); give the same options or none, or accept the change"
}
