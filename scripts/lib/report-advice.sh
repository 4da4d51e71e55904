# shellcheck shell=sh disable=SC2034,SC2154
# The findings of trace-report that come from the critical path: what it is made of, and the best
# advice. They use the tables and rules of advice.sh, so they have the figures of trace-advise.

# choose_args FILE...: sets $wanted_args. Shapes slow down every pass, and only the roofline rule needs
# them, if it is tried at all. So it reads the files again, unless they can be read only once.
choose_args() {
	wanted_args=$advice_args inputs=''
	can_read_again "$@" || return 0
	wanted_args="$rule_args,Input type,inputDataTypes" inputs=${dump#trace-dump}
}

on_trace() {
	if [ -n "$inputs" ]; then eval "\"\$@\"$inputs"; else "$@" "$tmp/all"; fi
}

has_shape='has(args) && (contains(args, "\"Input type\"") || contains(args, "\"inputDataTypes\""))'

may_have_roofline() {
	has_records "$tmp/first_shape" && has_any 'has(model)' sources
}

path_by_kind() {
	keep-first -g bound,unexplained --sum total "$tables/summed_path" >"$tables/bounds"
	trace-cut dur=total 'called=bound == "comm" ? "communication" : bound == "memory" ? "memory copies" :
		bound == "untraced" ? "host" : bound == "launch" ? "launch delays" : bound == "gap" ? "gaps on the device" :
		bound == "sync" ? "returning from syncs" : bound' "$tables/bounds" |
		trace-stat -g called | fill-in --if 'pct > 0.5' '{percent: pct} {called}' >"$tables/kinds"
	kinds=''
	while read -r kind; do kinds=${kinds:+$kinds, }$kind; done <"$tables/kinds"
	trace-cut total 'hidden=unexplained == 1 || bound == "unknown" ? total : 0' "$tables/bounds" |
		keep-first --sum total,hidden | trace-join -k '' "$tables/facts" |
		fill-in "The critical path, which sets the length of the run, takes {time: total}{windows > 1 ? \" over all recordings\" : \"\"}: $kinds. Of it, {fine_percent: 100 * hidden / total} is unexplained."
}

# short-kernels is a cause of host-bound, with the same gain, so it goes in that line.
best_advice() {
	advise >"$tables/advice"
	deal-out <"$tables/advice" \
		"$tables/causes" 'rule == "short-kernels" && status != "latent"' \
		'rule="host-bound";cause=evidence;cure=sub(fix, " The gain is.*", "")' \
		"$tables/found" '(status == "fires" || status == "unmeasured") && rule != "short-kernels"' ''
	has_records "$tables/found" || { echo 'No rule of trace-advise finds a gain of 2% or more.' && return; }
	head -n $((best + 1)) "$tables/found" | trace-join -k rule "$tables/causes" >"$tables/best"
	trace-cut -a 'gain=has(gain_pct) ? replace(", gain @%", "@", int(gain_pct + 0.5)) : ""' "$tables/best" |
		fill-in 'Advice ({rule}{gain}): {evidence} {cause}{has(cause) ? " " : ""}{cure}{has(cause) ? " " : ""}{fix}'
	! has_any 'has(gain_pct)' advice/best ||
		echo 'Gains are estimates from a replay, and do not add up. trace-advise lists all that it finds.'
}

# For --pipelines. The findings are sentences, so no table stands below these.
show_path_pipelines() {
	[ -e "$tables/summed_path" ] && has_records "$tables/summed_path" || return 0
	comes_from path all "$linking | trace-path -q | trace-stat -g bound | trace-cut bound,total,pct"
	say '' 'The critical path of the whole recording, of which the findings count the part from the first step or launch' \
		"\$ $(pipeline_of path)"
	say '' 'That part of the path, and all the advice' "\$ trace-advise${step:+ --step $(quoted "$step")}$captures${dump#trace-dump}"
}

# Makes its findings while the tables are made, and then writes a line.
prepare_path_findings() {
	path_and_advice >"$tmp/path_findings" 2>"$tmp/path_said"
	echo made 2>/dev/null
}

# Waits for that line, on descriptor 3.
path_findings() {
	read -r made <&3 || made=''
	[ ! -s "$tmp/path_said" ] || cat "$tmp/path_said" >&2
	[ -n "$made" ] || exit 2
	cat "$tmp/path_findings"
}

# Rules set variables and functions as they please, so this needs a subshell.
path_and_advice() {
	best=3 any=any_on_path
	has_records "$tmp/work" || return 0
	count_steps <"$tables/marked_steps" >"$tables/steps"
	[ -n "$step" ] || has_records "$tables/steps" ||
		trace-where 'args.basis != "repeats"' "$tmp/found_steps" | count_found_steps >"$tables/steps"
	path_tables
	has_records "$tables/summed_path" || return 0
	path_by_kind
	unseen_waiting
	best_advice
}
