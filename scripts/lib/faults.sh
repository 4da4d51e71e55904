# shellcheck shell=sh disable=SC2034,SC2154
# The checks of trace-lint, which trace-report opens with. A fault is a pipeline that ends in
# `sighted`, and a row of faults.tsv, which has its severity and its sentences for fill-in.

# A runtime's calls that give the device a kernel, and those between which they only fill a graph.
is_launch='contains(name, "Launch") && contains(link, "launch>") && (contains(name, "Kernel") || contains(name, "Graph"))'
begins_capture='contains(name, "BeginCapture")' ends_capture='contains(name, "EndCapture")'

is_work='work() && has(dur)'

# What the checks need of trace-stat -g source on the work.
as_work_totals() {
	trace-cut source device_time=total work_count=count >"$tmp/work_totals"
}

# True if each of these files can be read a second time.
can_read_again() {
	for file; do
		[ "$file" != - ] && { [ -f "$file" ] || [ -d "$file" ]; } || return 1
		case $file in /dev/* | /proc/*) return 1 ;; esac
	done
	[ $# -gt 0 ]
}

# sift_trace CONDITION [OPTION...]: sift, with what the checks need.
sift_trace() {
	wanted="!(dur > 0) && kind == \"slice\"${1:+ || $1}"
	shift
	[ -n "$rereads" ] || set -- --copy "$tmp/all" "$@"
	sift "$wanted" --seconds "$tmp/seconds" --calls "$tmp/calls" --overruns "$tmp/overruns" "$@"
}

# read_trace FILTER OPTION... -- FILE...: reads the trace through the filter, which calls sift_trace,
# into $tmp/sifted. All records are in $tmp/all, but with $rereads set only if a time is stray.
# With that, $min_frame may be set too, and then fwdbwd links and allocations are left out as well.
# What trace-dump had to say is in $tmp/said for people, and in $tmp/warnings as records.
# Its --args must include $fault_args.
fault_args=bytes,bad_dur rereads='' min_frame=''
read_trace() {
	filter=$1
	shift
	if ! dump ${min_frame:+--min-frame "$min_frame" --no-fwdbwd --no-allocations} --warnings "$tmp/warnings" "$@" 2>"$tmp/said" | "$filter" >"$tmp/sifted"; then
		cat "$tmp/said" >&2
		exit 2
	fi
	sound-times "$tmp/seconds" >"$tmp/sound"
	[ -n "$rereads" ] && has_records "$tmp/sound" || return 0
	rereads='' min_frame=''
	read_trace "$filter" "$@"
}

# link_and_deal PIPELINE: links the sifted records with the pipeline, into $tmp/linked. One pass deals
# them out to the files below. The script defines deal_out, a deal-out of them that makes $tmp/work too.
link_and_deal() {
	eval "$1" <"$tmp/sifted" >"$tmp/linked"
	rm "$tmp/sifted"
	deal_out \
		"$tmp/launched" 'work() && has(launch_ts)' source,rank,pid,launch_ts \
		"$tmp/bad_lengths" '!(dur > 0) && kind == "slice" && (!has(dur) || has(args.bad_dur))' ''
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
	trace-where '!(kind ~ "^(skipped|short-frames|allocations|negative-length)$")' "$tmp/warnings" |
		trace-cut source=file 'finding=kind' count,size=0 'ts=""' 'name=""' place,message
}

bad_lengths() {
	has_records "$tmp/bad_lengths" || return 0
	trace-where '!has(dur)' "$tmp/bad_lengths" | sighted '"never-ended"'
	trace-where 'has(args.bad_dur)' "$tmp/bad_lengths" | sighted '"negative-length"'
}

no_lengths() {
	trace-where 'device_time == 0' "$tmp/work_totals" >"$tmp/no_lengths"
	has_records "$tmp/no_lengths" || return 0
	trace-join -k source "$tmp/no_lengths" "$tmp/work" | trace-where 'has(device_time)' | sighted '"no-lengths"'
}

overruns() {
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
	has_records "$tmp/calls" || return 0
	lost-launches -- "$tmp/calls" "$tmp/launched" "$is_launch" "$begins_capture" "$ends_capture" >"$tmp/lost"
	has_records "$tmp/lost" || return 0
	trace-sort -k source,rank,pid "$tmp/lost" | trace-cut 'source,finding="lost-work"' count,size=launches 'ts,name,place=""' 'message=""'
}

# find_faults FAULT: with that fault of the script's own, or `:`. It needs as_work_totals first.
# Writes: source severity finding count example effect remedy in_report.
# An error makes totals or spans wrong. The report opens with a fault if in_report is `warns`, or
# `spoils`, which means that the fault makes the split of device time false.
find_faults() {
	{ stray_times; bad_lengths; no_lengths; lost_work; overruns; $1; damaged_input; } >"$tmp/sightings"
	if ! has_records "$tmp/sightings"; then
		printf 'source\tseverity\tfinding\tcount\texample\teffect\tremedy\tin_report\n'
		return
	fi
	keep-first -g source,finding,message --sum count,size "$tmp/sightings" |
		trace-join -k source "$tmp/work_totals" |
		trace-join -k source "$tmp/sound" |
		trace-join -k finding "$here/lib/faults.tsv" |
		fill-in -c severity,example,effect,remedy,in_report |
		trace-cut source,severity,finding,count,example,effect,remedy,in_report
}
