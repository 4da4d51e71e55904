# shellcheck shell=sh disable=SC2154
# The sentences that trace-compare opens with, from the files that its pipelines made in $tmp.

# The devices of a job move in step, so eight of them tell no more of chance than one does. In
# SIDE-spread.tsv, count is the steps of one device.
count_samples() {
	for side in base new; do
		keep-first -g source,rank,device "$tmp/$side-steps.tsv" | trace-stat -g '' --value span |
			trace-cut devices=count >"$tmp/$side-devices.tsv"
		trace-join -k '' "$tmp/$side-devices.tsv" "$tmp/$side-time.tsv" |
			trace-cut -a 'count=count / devices' >"$tmp/$side-spread.tsv"
	done
}

# The step's length on both sides, as one record. The chance of a mean is its standard error.
whole_change() {
	for side in base new; do
		trace-cut count total=span_mean 'chance=count > 1 ? span_stddev * span_stddev / count : ""' \
			"$tmp/$side-spread.tsv" >"$tmp/$side-whole.tsv"
	done
	trace-diff "$tmp/base-whole.tsv" "$tmp/new-whole.tsv" >"$tmp/whole.tsv"
	subject=${in_step:+A ${guessed:+guessed }step}
	subject=${subject:-The whole run}
	fill-in --if 'total_delta == 0' "$subject takes {time: total} in both runs." "$tmp/whole.tsv"
	fill-in --if 'total_delta != 0' \
		"$subject went from {time: total_base} to {time: total}: {time: abs(total_delta)} {total_delta < 0 ? \"less\" : \"more\"} ({total_delta < 0 ? \"\" : \"+\"}{fine_percent: total_change})." "$tmp/whole.tsv"
}

# True if the change is under two standard errors, where each side has several steps.
within_chance() {
	[ -n "$in_step" ] || return 1
	trace-where 'total_delta != 0 && total_delta * total_delta < 4 * (chance + chance_base)' "$tmp/whole.tsv" >"$tmp/found"
	has_records "$tmp/found"
}

# sure_part COLUMN WORDS: a steady part may change for certain within a step that varies much.
sure_part() {
	trace-diff -k '' "$tmp/base-spread.tsv" "$tmp/new-spread.tsv" |
		trace-cut span_mean "delta=$1_mean_delta" \
			"chance=$1_stddev * $1_stddev / count + $1_stddev_base * $1_stddev_base / count_base" |
		fill-in --if 'delta * delta > 4 * chance && abs(delta) > span_mean / 100' \
			"But $2 {delta < 0 ? \"fell\" : \"grew\"} by {time: abs(delta)}, which is more than its own spread."
}

largest_part() {
	trace-cut whole=total_delta "$tmp/whole.tsv" | trace-join -k '' - "$tmp/parts.tsv" |
		trace-where 'part != "all" && whole != 0' | trace-cut -a 'along=whole < 0 ? -total_delta : total_delta' |
		trace-sort -k along:r -n 1 >"$tmp/largest.tsv"
	fill-in 'The largest part of that is {part == "idle" ? "idle time" : part == "communication" ? "communication that no compute hides" : part}, which {total_delta < 0 ? "fell" : "grew"} by {time: along}.' "$tmp/largest.tsv"
	fill-in --if 'part == "idle"' \
		'To see what the device waits for, run trace-report on the {whole < 0 ? "base" : "new run"}.' "$tmp/largest.tsv"
}

# Work that changed by over 2% of the step, and by more than the step did.
absorbed_by_idle_time() {
	trace-diff -k '' "$tmp/base-time.tsv" "$tmp/new-time.tsv" |
		trace-cut span_mean whole=span_mean_delta idle=idle_mean_delta 'busy=span_mean_delta - idle_mean_delta' |
		fill-in --if 'busy * idle < 0 && abs(busy) > span_mean / 50 && abs(idle) > abs(busy) / 2 && abs(whole) < abs(busy)' \
			'The device is busy for {time: abs(busy)} {busy < 0 ? "less" : "more"} but idle for {time: abs(idle)} {busy < 0 ? "more" : "less"}, so its own work does not set the pace.'
}

several_devices() {
	trace-cut in_base=devices "$tmp/base-devices.tsv" | trace-join -k '' "$tmp/new-devices.tsv" |
		trace-where 'devices > 1 || in_base > 1' >"$tmp/found"
	has_records "$tmp/found" || return 0
	fill-in 'All figures are means for one device; the base has {in_base} and the new run {devices}.' "$tmp/found"
	unequal_devices base base
	unequal_devices new 'new run'
}

# A device that only copies, beside one that computes, halves every mean.
unequal_devices() {
	trace-cut source,rank,device 'busy=span - idle' "$tmp/$1-steps.tsv" | trace-stat -g source,rank,device --value busy |
		trace-cut busy=busy_mean | trace-stat -g '' --value busy | fill-in --if 'busy_max > 2 * busy_min' \
			"The devices of the $2 are busy for {time: busy_min} to {time: busy_max}${in_step:+ a step}, so those means fit none of them. Compare one device at a time, as trace-compare(1) shows."
}

# What the rows add up to, and how much of it is in one run only or has no operator.
coverage() {
	trace-cut "outside=$first_key == $OUTSIDE" total,total_base,status \
		"bare=contains($first_key, \"(no operator)\")" "$tmp/changes.tsv" |
		trace-cut 'work=outside == 1 ? 0 : total' 'work_base=outside == 1 ? 0 : total_base' \
			'alone=outside == 0 && status == "new" ? total : 0' 'alone_base=outside == 0 && status == "gone" ? total_base : 0' \
			'apart=outside * total' 'apart_base=outside * total_base' 'bare=bare * total' 'bare_base=bare * total_base' |
		keep-first --sum work,work_base,alone,alone_base,apart,apart_base,bare,bare_base >"$tmp/coverage.tsv"
	case $by in op) matched_by=operator ;; shape) matched_by='operator and shape' ;; *) matched_by=$by ;; esac
	fill-in "Kernels and copies add up to {time: work_base}${in_step:+ a step} in the base, and {time: work} in the new run." "$tmp/coverage.tsv"
	fill-in --if 'alone + alone_base == 0' "Matched by $matched_by, all of that work is in both runs." "$tmp/coverage.tsv"
	fill-in --if 'alone + alone_base > 0' \
		"Matched by $matched_by, {fine_percent: 100 * alone_base / max(1, work_base)} of the base's work is gone, and {fine_percent: 100 * alone / max(1, work)} of the new run's is new." "$tmp/coverage.tsv"
	fill-in --if 'apart + apart_base > 0' \
		'Left out is the work that no recorded step launched: {fine_percent: 100 * apart_base / max(1, apart_base + work_base)} of the base and {fine_percent: 100 * apart / max(1, apart + work)} of the new run.' "$tmp/coverage.tsv"
	fill-in --if 'bare > work / 5 || bare_base > work_base / 5' \
		'Work without an operator is {percent: 100 * bare_base / max(1, work_base)} of the base and {percent: 100 * bare / max(1, work)} of the new run, and is matched by kernel. If a graph replayed it, give --capture a trace in which that graph was captured.' "$tmp/coverage.tsv"
}

findings() {
	count_samples
	whole_change
	if within_chance; then
		say 'That is within the spread from step to step, so it may be chance; record more steps to tell.'
		sure_part compute compute
		sure_part exposed communication
		sure_part memory copying
	else
		largest_part
	fi
	absorbed_by_idle_time
	[ -z "$in_step" ] || fill-in --if 'count == 1 || count_base == 1' \
		'One step cannot show how much of a change is chance; record three or more in each run.' "$tmp/whole.tsv"
	several_devices
	coverage
}
