# shellcheck shell=sh disable=SC2154
# What the page of trace-report has above its tables. Source it after tracepipe.sh.
. "$here/lib/page-parts.sh"
. "$here/lib/page-path.sh"

# Sets $inputs, the files as words, and $readable, what other commands can read in their place. The
# saved records lack most of `args`, so they stand in only for input that can be read only once.
choose_inputs() {
	inputs='' read_once=''
	[ $# -gt 0 ] || read_once=yes
	for file; do
		[ -f "$file" ] || [ -d "$file" ] || read_once=yes
		case $file in - | /dev/std* | /dev/fd/* | /proc/*) read_once=yes ;; -*) file=./$file ;; esac
		inputs="$inputs $(quoted "$file")"
	done
	readable=$inputs
	[ -z "$read_once" ] || readable=" $(quoted "$tmp/all")"
}

# on_inputs COMMAND [OPTION...]
on_inputs() {
	eval "\"\$@\" \${salvage:+--salvage} \${comm:+\"--comm=\$comm\"} --$readable"
}

# left_off WHAT: a command that failed costs the page only its own part.
left_off() {
	cat "$page/said" >&2
	note "warning: the page lacks $1"
}

link_records() {
	link_with_captures ${step:+"--step=$step"} "$@" 2>/dev/null
}

# All records, and if they mark no steps, those that the text report finds too.
with_steps() {
	trace-where 'class == "step" || class == "op"' "$tmp/all" | trace-cut class | keep-first -g class >"$page/classes"
	if [ -n "$step" ] || grep -qx step "$page/classes"; then
		say_file "$tmp/all"
	elif grep -qx op "$page/classes"; then
		trace-steps -q "$tmp/all"
	else
		trace-steps -q "$tmp/all" | trace-steps -q --repeats
	fi
}

# Makes `work`, the host's `steps` and those of them that are `marked`, and `found` for the timeline.
select_records() {
	is_found="($is_guessed_step || class == \"step\" && track == \"steps\" && !has(tid))"
	is_step='class == "step"'
	[ -z "$step" ] || is_step="name ~ $(as_text "$step")"
	is_step="$is_step && kind == \"slice\" && has(dur) && !has(device)"
	with_steps | link_records --module --forward | deal-out \
		"$page/work" 'work() && has(dur)' source,rank,device,ts,dur,class,launch_ts,step,module \
		"$page/steps" "$is_step" 'source,rank,step,ts;end_ts=ts + dur' \
		"$page/marked" "$is_step && !$is_found" 'source,ts;end_ts=ts + dur' \
		"$page/found" "$is_found" ''
}

figures() {
	trace-cut devices=1 span,idle "$tmp/time" | keep-first --sum devices,span,idle | trace-where 'span > 0' |
		html_figure 'Device busy' '{percent: 100 * (span - idle) / span}' 'of {time: span} on {devices} device{s: devices}'
	if has_records "$tmp/steps" && ! has_records "$tmp/phases"; then
		kind=''
		! grep -q 'guessed \(step\|repeat\)#' "$page/found" || kind=guessed
		trace-stat -g '' --median "$tmp/steps" | trace-where 'has(median)' |
			trace-cut -a 'range=count > 1 ? "of {count} steps, {time: min} to {time: max}" : "the only step recorded"' | fill-in -c range |
			html_figure "Median ${kind:+$kind }step" '{time: median}' '{range}'
	fi
	if has_records "$page/unexplained"; then
		html_figure 'Critical path' unexplained '{percent: hidden_pct} of it' <"$page/unexplained"
	elif waits_unseen; then
		keep-first "$page/bounds" | html_figure 'Critical path' 'host, or waiting' '{percent: pct}; the trace cannot tell which'
	else
		trace-cut called=name pct "$page/bounds" | keep-first | html_figure 'Critical path' '{called}' 'its largest part, {percent: pct}'
	fi
	has_records "$page/advice" || return 0
	trace-where 'has(gain_pct)' "$page/advice" | keep-first | html_figure 'Best gain, estimated' '{percent: gain_pct}' '{rule}'
}

summary() {
	if [ -n "$sound" ]; then
		figures | html_part figures
		html_device_time 'Device time' <"$tmp/time"
	fi
	# The cards say this, and more.
	if has_records "$page/advice"; then sed '/^Advice (/d; /^Gains are estimates/d'; else cat; fi <"$tmp/findings" |
		html_lines findings
}

# place SENTENCE [MENTION]: the longest of the records, as a place in the timeline. A finding that
# has the words of MENTION leads there.
place() {
	trace-where 'dur > 0' | trace-sort -k dur:r -n 1 | trace-cut -a "name=\"$1\"" "mention=\"${2-}\"" |
		fill-in -c name,mention | trace-cut name,ts,dur,mention
}

# A step runs from its start on the host to the end of its work.
step_places() {
	trace-cut source,rank,step,ts 'end_ts=ts + dur' "$page/work" | trace-stat -g source,rank,step --value ts,end_ts - "$page/steps" |
		trace-cut source,rank,step began=ts_min ended=end_ts_max >"$page/extents"
	trace-join -k source,rank,step "$page/extents" "$tmp/steps" | trace-where 'has(began)' |
		trace-cut step,unusual length=dur 'off=abs(dur - median_dur)' ts=began 'dur=ended - began' >"$page/placed_steps"
	trace-sort -k off -n 1 "$page/placed_steps" | place 'A typical step'
	trace-where 'unusual == "slow"' "$page/placed_steps" | trace-sort -k length:r -n 1 |
		place 'Slow step {step}: {time: length}' 'unusually slow'
}

places() {
	trace-cut ts 'end_ts=ts + dur' "$page/work" | trace-stat -g '' --value ts,end_ts |
		trace-cut ts=ts_min 'dur=end_ts_max - ts_min' | place 'All device work'
	if has_records "$page/steps" && has_records "$tmp/steps"; then step_places; fi
	trace-sort -k ts "$page/work" | trace-gaps -g device | trace-cut 'ts=ts - wait' dur=wait | place 'Longest gap: {time: dur}' 'longest gaps'
	for kind in compute:kernel comm:collective memory:copy; do
		trace-where "class == \"${kind%:*}\"" "$page/work" | place "Longest ${kind#*:}: {time: dur}"
	done
}

# as_tracks FILE: the columns that the path has too. Saved records may lack some.
as_tracks() {
	file=$1
	read -r header <"$file"
	set --
	for column in kind ts dur source rank pid process tid device track class name value; do
		case $tab$header$tab in *"$tab$column$tab"*) set -- "$@" "$column" ;; *) set -- "$@" "$column=\"\"" ;; esac
	done
	trace-cut "$@" "$file"
}

timeline_section() {
	has_records "$tmp/all" || return 0
	html_heading Timeline
	if has_records "$page/work"; then
		places >"$page/places"
		html_part places <"$page/places"
	fi
	details=$(for table in advice_places places; do
		! has_records "$page/$table" || fill-in -- '--zoom-at={ts}' "$page/$table"
	done | head -n 16)
	# shellcheck disable=SC2086 # options are words
	{
		if has_records "$page/path"; then path_as_track; fi
		as_tracks "$tmp/all"
		grep -qx step "$page/classes" || as_tracks "$page/found"
	} | html_timeline '' $details
}

# Stacks can be many times the size of the trace, so they go straight into the picture.
flame_section() {
	trace-where 'has(launch_ts)' "$page/work" | keep-first >"$page/launched"
	has_records "$page/launched" || return 0
	html_heading 'Flame graph' 'Device time by the host stack that launched it.'
	link_records --stack --work "$tmp/all" | trace-cut stack,class,dur 'name=stable(name)' | html_flame ''
}

# The layers of a model differ only in their numbers, so its kinds of module come first.
modules_section() {
	trace-stat -g module "$page/work" >"$page/modules"
	trace-where 'has(module)' "$page/modules" >"$page/in_modules"
	has_records "$page/in_modules" || return 0
	html_heading Modules 'Device time by the innermost module that launched it. Backward work counts for the module of its forward operator.'
	by_module="trace-dump$inputs | trace-link --work --module --forward | trace-stat -g module | tx-format"
	trace-cut -a 'module=has(module) ? sub(match(module, "([^/]*)$"), "_[0-9]+$", "") : "(no module)"' "$page/modules" |
		trace-stat --merge -g module -n "$rows" | trace-cut module,count,total,pct | html_section 'By kind of module'
	trace-sort -k total:r -n "$rows" "$page/in_modules" | trace-cut 'module=match(module, "(([^/]*/){0,2}[^/]*)$")' count,total,pct |
		html_section 'Single modules' "$by_module"
}

# own_section WHAT COMMAND [OPTION...]: for a command that writes its own section.
own_section() {
	what=$1
	shift
	if on_inputs "$@" --section -n "$rows" >"$page/section" 2>"$page/said"; then say_file "$page/section"; else left_off "$what"; fi
}

stragglers() {
	on_inputs trace-collectives --records >"$page/collectives" 2>"$page/said" || { left_off stragglers && return; }
	trace-where 'wait > 0' "$page/collectives" >"$page/waits"
	has_records "$page/waits" || return 0
	trace-stat -g last_rank --value wait -n "$rows" "$page/waits" |
		trace-cut rank=last_rank came_last=count caused_wait=wait_total caused_pct=wait_pct |
		html_section 'Stragglers, by the waiting that they caused on all ranks' "trace-collectives$inputs"
	sed -n 's/^trace-collectives: \(warning: \)/\1/p' "$page/said" | html_lines notes
	trace-sort -k wait:r -n "$rows" "$page/waits" | trace-cut group,step,index,collective,transfer,wait,last_rank |
		html_section 'Longest waits in collectives'
}

ranks_section() {
	trace-where 'has(rank)' "$page/work" | keep-first -g rank | trace-where 'has(prev(rank))' >"$page/other_ranks"
	has_records "$page/other_ranks" || return 0
	on_inputs trace-ranks --records >"$page/ranks" 2>"$page/said" || { left_off ranks && return; }
	html_heading Ranks 'A collective ends only when its last rank has joined it, so one late rank makes all the others wait.'
	stragglers
	trace-sort -k unusual:r -n $((3 * rows)) "$page/ranks" | trace-sort -k rank,source |
		trace-cut rank,span,compute,exposed,memory,idle,host_wait,delay_mean,step_dur,unusual |
		html_section 'Each rank, and where it is far above (+) or below (-) the median' "trace-ranks$inputs"
}

# html_overview FILE...: in a subshell, so that its variables stay its own.
html_overview() (
	page=$tmp/page rows=${rows:-10} sound=''
	mkdir "$page"
	for table in advice advice_places path places; do echo none >"$page/$table"; done
	choose_inputs "$@"
	select_records
	# Where a fault spoils the times, the findings say so, and draw no conclusion. Nor does the page.
	if has_records "$page/work" && ! grep -q 'so there is no advice\|^No device work has a length' "$tmp/findings"; then
		sound=yes
		make_path
		make_advice
	fi
	html_begin "$(file_title "${1:--}")${2+ and $(($# - 1)) more}"
	summary
	advice_section
	timeline_section
	path_section
	flame_section
	modules_section
	if [ -n "$sound" ]; then eval "own_section 'the roofline' trace-roofline$captures"; fi
	own_section memory trace-memory
	ranks_section
	if has_records "$tmp/all"; then html_heading Tables; fi
)
