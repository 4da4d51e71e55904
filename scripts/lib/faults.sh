# shellcheck shell=sh disable=SC2016,SC2154
# The checks of trace-lint, which trace-report opens with.

# dump_and_link FILE...: makes $tmp/all, the linked records, $tmp/work, and $tmp/said.
dump_and_link() {
	if ! dump --args bytes,bad_dur -- "$@" 2>"$tmp/said" |
		trace-link ${step:+"--step=$step"} ${with_stack:+--stack} >"$tmp/all"; then
		cat "$tmp/said" >&2
		exit 2
	fi
	trace-where 'work()' "$tmp/all" >"$tmp/work"
}

# sightings FINDING CONDITION SIZE: the records of standard input that are examples of a finding.
sightings() {
	trace-where "$2" | trace-cut source "finding=\"$1\"" ts 'name=short(name)' "size=$3"
}

# For each source, how many records start in each second, with those at or before 0 apart.
starts_by_second() {
	trace-cut source,ts 'second=ts <= 0 ? -1 : int(ts / 1s)' 'end=has(dur) ? ts + dur : ts' "$tmp/all" |
		trace-stat -g source,second --value ts,end | trace-sort -k source,second
}

# From those counts, the time that each source's sound records start in: source, from, to.
sound_times() {
	awk "$awk_library"'
	function is_far(before, beyond,  gap) {
		gap = apart(first[before + 1], last[before])
		return gap > 100 * (apart(end, first[lowest]) - gap) &&
			(gap > 3600e9 || (gap > 1e9 && 10 * beyond <= records))
	}
	function judge(  i, low, high, beyond) {
		lowest = 1 + (second[1] < 0 && n > 1)
		end = last[n]
		for (i = lowest; i <= n; i++) if (apart(ends[i], end) > 0) end = ends[i]
		low = lowest; high = n
		for (i = lowest; i < fullest; i++) if (is_far(i, beyond += count[i])) low = i + 1
		beyond = 0
		for (i = n - 1; i >= fullest && i >= lowest; i--) if (is_far(i, beyond += count[i + 1])) high = i
		# A trace may well start at 0, but then the rest follows soon.
		if (lowest == 2 && low == 2 && (first[2] + 0 < 1e9 || first[2] + 0 < apart(last[high], first[2]))) low = 1
		if (low > 1 || high < n) print source, first[low], last[high]
	}
	field("source") != source || !n {
		if (n) judge()
		source = field("source"); n = records = fullest = 0; count[0] = 0
	}
	{
		second[++n] = field("second") + 0; records += count[n] = field("count") + 0
		first[n] = field("ts_min"); last[n] = field("ts_max"); ends[n] = field("end_max")
		if (second[n] >= 0 && count[n] > count[fullest]) fullest = n
	}
	END { if (n) judge() }' "$1"
}

stray_times() {
	# Without a jump of a second or a time of 0 there are none, and that is quick to see.
	trace-where 'ts <= 0 || ts - prev(ts) > 1s || source != prev(source) && has(prev(ts))' "$tmp/all" >"$tmp/jumps"
	has_records "$tmp/jumps" || return 0
	starts_by_second >"$tmp/seconds"
	sound_times "$tmp/seconds" >"$tmp/sound"
	while IFS=$tab read -r source from to; do
		own="source == \"$(printf '%s\n' "$source" | sed 's/"/\\"/g')\""
		trace-where "$own && (ts < $from || ts > $to)" "$tmp/all" |
			trace-cut source 'finding=ts <= 0 ? "zero-time" : "far-time"' ts 'name=short(name)' \
				"size=\"ts >= $from && ts <= $to\""
	done <"$tmp/sound"
}

all_sightings() {
	stray_times
	trace-where '!(dur > 0) && kind == "slice"' "$tmp/all" >"$tmp/odd"
	sightings never-ended '!has(dur)' 0 <"$tmp/odd"
	sightings negative-length 'has(args.bad_dur)' 0 <"$tmp/odd"
	trace-where 'has(dur)' "$tmp/work" | trace-gaps --overrun | sightings overrun 'overrun > 0' 'min(overrun, dur)'
	sightings no-launch '!has(launch_ts)' dur <"$tmp/work"
	sightings no-operator 'has(launch_ts) && !has(op)' dur <"$tmp/work"
}

# Writes: source severity finding count example effect remedy. An error makes totals or spans wrong.
find_faults() {
	all_sightings >"$tmp/sightings"
	trace-where 'has(dur)' "$tmp/work" | trace-stat -g source >"$tmp/work-totals"
	{ echo said && cat "$tmp/said"; } >"$tmp/warnings"
	awk "$awk_library"'
	function tell(finding, severity, effect, remedy) {
		level[finding] = severity; does[finding] = effect; cure[finding] = remedy
	}
	function note(source, finding, example, times,  key) {
		key = source SUBSEP finding SUBSEP (finding == "repaired" ? example : "")
		if (!(key in count)) { order[++found] = key; shown[key] = example }
		count[key] += times
		return key
	}
	BEGIN {
		print "source", "severity", "finding", "count", "example", "effect", "remedy"
		stretch = "they stretch every span, so idle time, percentages and percent windows are wrong"
		tell("zero-time", "error", "these times were lost: " stretch, "trace-where \047%s\047")
		tell("far-time", "error", "these times are far from the rest: " stretch, "trace-where \047%s\047")
		tell("never-ended", "error", "totals leave these slices out, and each encloses all that follows it", "trace-where \047has(dur)\047")
		tell("negative-length", "error", "these slices end before they start and count as 0, so totals are too low", "trace-where \047!has(args.bad_dur)\047")
		tell("cut-off", "error", "the rest of the trace is missing, so totals and spans are too low", "record it again")
		tell("overrun", "warning", "work starts before the last on its stream ends, so sums of dur count %s twice", "take busy time from trace-overlap")
		tell("repaired", "warning", "trace-dump mended or left out part of the input", "see trace-dump(1)")
		tell("no-launch", "note", "%s of device time has no recorded launch, so no delay, step or operator", "trace-where \047has(launch_ts)\047")
		tell("no-operator", "note", "%s of device time was launched outside any recorded operator", "trace-where \047has(op)\047")
	}
	FILENAME ~ /work-totals$/ { device_time[field("source")] = field("total"); next }
	FILENAME ~ /warnings$/ {
		if (!sub(/^trace-dump: /, "") || !/warning: /) next
		gsub(/\\/, "&&")
		times = match($0, / \([0-9]+ times?\)$/) ? substr($0, RSTART + 2) + 0 : 1
		source = substr($0, 1, match($0, /(:(byte |[A-Za-z_]+ row )?[0-9]+)?: /) - 1)
		is_cut = sub(/; warning: keeping what could be read$/, "")
		$0 = substr($0, length(source) + 2)
		sub(/^.*warning: /, ""); sub(/ \([0-9]+ times?\)$/, "")
		# A slice that ends before it starts is a finding of its own.
		if (!/bad_dur/) note(source, is_cut ? "cut-off" : "repaired", $0, times)
		next
	}
	$2 != "finding" {
		key = note($1, $2, "at " $3 ": " $4, 1)
		size[key] = $2 ~ /-time$/ ? $5 : size[key] + $5
	}
	END {
		for (i = 1; i <= found; i++) {
			split(key = order[i], part, SUBSEP); finding = part[2]
			figure = finding == "overrun" ? human(size[key]) : finding !~ /^no-/ ? size[key] : \
				sprintf("%.1f%%", device_time[part[1]] ? 100 * size[key] / device_time[part[1]] : 0)
			effect = does[finding]; remedy = cure[finding]
			print part[1], level[finding], finding, count[key], shown[key], \
				effect ~ /%s/ ? sprintf(effect, figure) : effect, remedy ~ /%s/ ? sprintf(remedy, figure) : remedy
		}
	}' "$tmp/work-totals" "$tmp/sightings" "$tmp/warnings"
}
