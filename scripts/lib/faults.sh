# shellcheck shell=sh disable=SC2154
# The checks of trace-lint, which trace-report opens with. A fault is a pipeline that ends in
# `sighted`, and a row of faults.tsv, which has its severity and its sentences for fill-in.

# dump_and_link FILE...: makes $tmp/all, the linked records, and $tmp/work. What trace-dump had to
# say is in $tmp/said for people, and in $tmp/warnings as records.
dump_and_link() {
	if ! dump --args bytes,bad_dur --warnings "$tmp/warnings" -- "$@" 2>"$tmp/said" |
		trace-link ${step:+"--step=$step"} ${with_stack:+--stack} >"$tmp/all"; then
		cat "$tmp/said" >&2
		exit 2
	fi
	trace-where 'work()' "$tmp/all" >"$tmp/work"
}

# sighted FINDING [SIZE]: makes each record an example of a fault. Both are expressions.
sighted() {
	trace-cut "source,finding=$1" 'count=1' "size=${2:-0}" 'ts,name,place=""' 'message=""'
}

stray_times() {
	has_records "$tmp/sound" || return 0
	trace-join -k source "$tmp/sound" <"$tmp/all" | trace-where 'ts < sound_from || ts > sound_to' |
		sighted 'ts <= 0 ? "zero-time" : "far-time"' | trace-sort -k source
}

# These name the file, since a source may have several. A slice that ends before it starts is found
# among the records, where it has a time and a name.
damaged_input() {
	has_records "$tmp/warnings" || return 0
	trace-where 'kind != "skipped" && kind != "negative-length"' "$tmp/warnings" |
		trace-cut source=file 'finding=kind == "cut-off" ? kind : "repaired"' count,size=0 'ts=""' 'name=""' place,message
}

bad_lengths() {
	trace-where '!(dur > 0) && kind == "slice" && (!has(dur) || has(args.bad_dur))' "$tmp/all" >"$tmp/bad_lengths"
	has_records "$tmp/bad_lengths" || return 0
	trace-where '!has(dur)' "$tmp/bad_lengths" | sighted '"never-ended"'
	trace-where 'has(args.bad_dur)' "$tmp/bad_lengths" | sighted '"negative-length"'
}

overruns() {
	trace-where 'has(dur)' "$tmp/work" | trace-gaps --overrun | trace-where 'overrun > 0' |
		sighted '"overrun"' 'min(overrun, dur)'
}

unlinked_work() {
	trace-where '!has(launch_ts) || !has(op)' "$tmp/work" >"$tmp/unlinked"
	has_records "$tmp/unlinked" || return 0
	sighted 'has(launch_ts) ? "no-operator" : "no-launch"' dur <"$tmp/unlinked" |
		keep-first -g source,finding --sum count,size | trace-sort -k finding
}

# Writes: source severity finding count example effect remedy. An error makes totals or spans wrong.
find_faults() {
	sound-times "$tmp/all" >"$tmp/sound"
	{ stray_times; bad_lengths; overruns; unlinked_work; damaged_input; } >"$tmp/sightings"
	keep-first -g source,finding,message --sum count,size "$tmp/sightings" >"$tmp/tally"
	if ! has_records "$tmp/tally"; then
		printf 'source\tseverity\tfinding\tcount\texample\teffect\tremedy\n'
		return
	fi
	keep-first -g source --sum dur "$tmp/work" | trace-cut source,device_time=dur |
		trace-join -k source - "$tmp/tally" |
		trace-join -k source "$tmp/sound" |
		trace-join -k finding "$here/lib/faults.tsv" |
		fill-in -c example,effect,remedy |
		trace-cut source,severity,finding,count,example,effect,remedy
}
