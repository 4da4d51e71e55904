# shellcheck shell=sh disable=SC2154
# The checks of trace-lint, which trace-report opens with. A fault is a pipeline that ends in
# `sighted`, and a row of faults.tsv, which has its severity and its sentences for fill-in.

# A runtime's calls that give the device a kernel, and those between which they only fill a graph.
is_launch='contains(name, "Launch") && contains(link, "launch>") && (contains(name, "Kernel") || contains(name, "Graph"))'
begins_capture='contains(name, "BeginCapture")' ends_capture='contains(name, "EndCapture")'
# Ascend gives each layer of its runtime a track, so calls are nested by thread alone.
outermost_calls="trace-where 'class == \"api\"' | trace-cut -x track,depth | trace-depth | trace-where 'depth == 0'"

# dump_and_link FILE...: reads the trace, once, into these files in $tmp:
#   all        every record
#   linked     those that links and totals need, which Python's many frames are not
#   work       the linked work
#   host       the host's linked slices, in few columns
#   calls      those that are the runtime's calls, and inside no other call
#   said       what trace-dump had to say, for people
#   warnings   the same as records
dump_and_link() {
	if ! dump --args bytes,bad_dur --warnings "$tmp/warnings" -- "$@" 2>"$tmp/said" >"$tmp/all"; then
		cat "$tmp/said" >&2
		exit 2
	fi
	trace-where "has(class) || has(link) || !(dur > 0) && kind == \"slice\"${step:+ || $is_step}" "$tmp/all" |
		trace-link ${step:+"--step=$step"} >"$tmp/linked"
	trace-where 'work()' "$tmp/linked" >"$tmp/work"
	trace-where '!has(device) && kind == "slice"' "$tmp/linked" |
		trace-cut source,rank,pid,tid,track,ts,dur,depth,class,name,link,step >"$tmp/host"
	eval "$outermost_calls" <"$tmp/host" >"$tmp/calls"
}

# sighted FINDING [SIZE]: makes each record an example of a fault. Both are expressions.
sighted() {
	trace-cut "source,finding=$1" 'count=1' "size=${2:-0}" 'ts,name,place=""' 'message=""'
}

stray_times() {
	has_records "$tmp/sound" || return 0
	trace-join -k source "$tmp/sound" <"$tmp/all" | trace-where 'ts < sound_from || ts > sound_to' |
		sighted 'ts <= 0 ? "zero-time" : "far-time"' 'work()' | trace-sort -k source
}

# These name the file, since a source may have several. A slice that ends before it starts is found
# among the records, where it has a time and a name.
damaged_input() {
	has_records "$tmp/warnings" || return 0
	trace-where 'kind != "skipped" && kind != "negative-length"' "$tmp/warnings" |
		trace-cut source=file 'finding=kind' count,size=0 'ts=""' 'name=""' place,message
}

bad_lengths() {
	trace-where '!(dur > 0) && kind == "slice" && (!has(dur) || has(args.bad_dur))' "$tmp/linked" >"$tmp/bad_lengths"
	has_records "$tmp/bad_lengths" || return 0
	trace-where '!has(dur)' "$tmp/bad_lengths" | sighted '"never-ended"'
	trace-where 'has(args.bad_dur)' "$tmp/bad_lengths" | sighted '"negative-length"'
}

no_lengths() {
	trace-where 'dur == 0 && ended > 0' "$tmp/work_totals" |
		trace-cut 'source,finding="no-lengths"' count=ended size=0 'ts,name,place=""' 'message=""'
}

overruns() {
	trace-where 'has(dur)' "$tmp/work" | trace-gaps --overrun | trace-where 'overrun > 0' >"$tmp/overruns"
	has_records "$tmp/overruns" || return 0
	sighted '"overrun"' 'min(overrun, dur)' <"$tmp/overruns"
	runaways
}

# Work far longer than its stream allowed. The branches of one graph may run side by side on what is
# recorded as one stream, so they prove nothing.
runaways() {
	trace-where 'overrun > 100ms' "$tmp/overruns" >"$tmp/long_overruns"
	has_records "$tmp/long_overruns" || return 0
	trace-sort -k source,rank,pid,device,track,ts "$tmp/work" |
		trace-cut source 'ts=prev(ts)' 'dur=prev(dur)' 'name=prev(name)' 'next_done=ts + dur - prev(ts)' \
			'follows=source == prev(source) && rank == prev(rank) && pid == prev(pid) && device == prev(device) &&
				track == prev(track) && (!has(launch_ts) || launch_ts != prev(launch_ts))' |
		trace-where 'follows == 1 && dur - next_done > 100ms && dur > 10 * next_done' |
		sighted '"runaway"' dur
}

lost_work() {
	trace-where "$is_launch || $begins_capture || $ends_capture" "$tmp/calls" |
		trace-cut source,rank,pid at=ts dur,name \
			"role=$begins_capture ? \"capture\" : $ends_capture ? \"captured\" : \"launch\"" >"$tmp/launches"
	has_records "$tmp/launches" || return 0
	trace-where 'has(launch_ts)' "$tmp/work" | trace-cut source,rank,pid at=launch_ts 'dur=""' 'name=""' 'role="work"' |
		trace-sort -k source,rank,pid,at,role "$tmp/launches" - | lost-launches |
		trace-cut 'source,finding="lost-work"' count,size=launches 'ts,name,place=""' 'message=""'
}

unlinked_work() {
	trace-where '!has(launch_ts) || !has(op)' "$tmp/work" >"$tmp/unlinked"
	has_records "$tmp/unlinked" || return 0
	sighted 'has(launch_ts) ? "no-operator" : "no-launch"' dur <"$tmp/unlinked" |
		keep-first -g source,finding --sum count,size | trace-sort -k finding
}

# Writes: source severity finding count example effect remedy in_report.
# An error makes totals or spans wrong. The report opens with a fault if in_report is `warns`, or
# `spoils`, which means that the fault makes the split of device time false.
find_faults() {
	sound-times "$tmp/all" >"$tmp/sound"
	trace-cut source,ts,dur,name 'ended=has(dur)' "$tmp/work" | keep-first -g source --sum dur,ended >"$tmp/work_totals"
	{ stray_times; bad_lengths; no_lengths; lost_work; overruns; unlinked_work; damaged_input; } >"$tmp/sightings"
	keep-first -g source,finding,message --sum count,size "$tmp/sightings" >"$tmp/tally"
	if ! has_records "$tmp/tally"; then
		printf 'source\tseverity\tfinding\tcount\texample\teffect\tremedy\tin_report\n'
		return
	fi
	trace-cut source device_time=dur work_count=ended "$tmp/work_totals" |
		trace-join -k source - "$tmp/tally" |
		trace-join -k source "$tmp/sound" |
		trace-join -k finding "$here/lib/faults.tsv" |
		fill-in -c severity,example,effect,remedy,in_report |
		trace-cut source,severity,finding,count,example,effect,remedy,in_report
}
