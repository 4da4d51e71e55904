# shellcheck shell=sh disable=SC2154
# The plain lines that trace-report opens with. Each is a pipeline from the tables that the sections
# made in $tmp, which ends in a sentence for fill-in. With no record left, it says nothing.

faults_that_matter() {
	has_records "$tmp/faults" || return 0
	trace-where 'in_report != "no"' "$tmp/faults" | keep-first -g finding |
		fill-in 'warning: {finding}, {count} record{s: count} (the first {example}): {effect}. To avoid it: {remedy}'
}

# Sources are one job only if each names ranks of its own. Sets $separate_runs if they do not.
several_runs() {
	separate_runs=
	has_records "$tmp/other_sources" || return 0
	trace-where 'class ~ "^(compute|comm|memory)$"' "$tmp/sources" >"$tmp/counted"
	has_records "$tmp/counted" || cp "$tmp/sources" "$tmp/counted"
	keep-first -g source,rank "$tmp/counted" | trace-sort -k rank |
		trace-cut source 'clashes=!has(rank) || rank == prev(rank)' | keep-first -g source --sum clashes |
		trace-cut runs=1 clashes | keep-first --sum runs,clashes | trace-where 'runs > 1 && clashes > 0' >"$tmp/runs"
	has_records "$tmp/runs" || return 0
	separate_runs=yes
	fill-in 'These are {runs} recordings, and nothing says that they are the ranks of one job. The figures add them up; give one alone to see it by itself.' \
		"$tmp/runs"
}

device_models() {
	trace-where 'has(model)' "$tmp/sources" | keep-first -g model |
		fill-in '{has(prev(model)) ? "Another" : "The"} device is {model ~ "^[(]" ? "unnamed " : ""}{model}.'
}

# device_split OPENING
device_split() {
	where='on {devices} device{s: devices}'
	[ -z "$separate_runs" ] || where='in all recordings'
	fill-in "$1 {time: span} $where: {shares}." "$tmp/largest"
}

# Writes: evidence kind name within count total. The first two pick a row of explanations.tsv.
evidence() {
	keep-first -g class "$tmp/named" | trace-cut 'evidence="top"' kind=class 'name,within=""' count,total
	has_records "$tmp/causes" || return 0
	trace-where '!has(prev(cause)) || wait_pct > 20' "$tmp/causes" |
		trace-cut 'evidence="cause"' kind=cause 'name=""' 'within=""' count,total=wait_total
	keep-first "$tmp/waits" | trace-where 'api != "(no launch)"' |
		trace-cut 'evidence="wait"' 'kind=has(range) ? "in range" : "no range"' 'name=has(op) ? op : api' \
			within=range count,total=wait_total
	has_records "$tmp/host_in_gaps" || return 0
	# That nothing is known of the host matters only if the host is late.
	keep-first "$tmp/causes" | trace-cut cause | trace-join -k '' - "$tmp/host_in_gaps" | keep-first |
		trace-where 'name != "(no one slice)" || cause == "before launch"' |
		trace-cut 'evidence="host"' 'kind=name == "(no one slice)" ? "unseen" : has(within) ? "within" : "alone"' \
			name,within,count total=wait_total
}

explanations() {
	evidence >"$tmp/evidence"
	trace-join -k evidence,kind "$here/lib/explanations.tsv" <"$tmp/evidence" |
		trace-join -k cost "$tmp/costs" | trace-where 'has(order) && (evidence != "host" || (kind == "unseen" ? 2 : 10) * total > time)' |
		trace-sort -k order |
		fill-in -c sentence | fill-in '{sentence}'
}

graph_capture() {
	trace-where "$begins_capture" "$tmp/summed_calls" >"$tmp/captures"
	has_records "$tmp/captures" || return 0
	keep-first --sum count "$tmp/captures" |
		fill-in 'The host captures {count} graph{s: count}. While it does, its launches give the device no work.'
}

long_recording() {
	trace-join -k '' "$tmp/largest" "$tmp/api" | trace-where 'total > span' >"$tmp/long_calls"
	has_records "$tmp/long_calls" || return 0
	trace-stat --merge -g source "$tmp/sources" | trace-cut 'recorded=ts_max - ts_min' | trace-sort -k recorded:r -n 1 |
		trace-join -k '' - "$tmp/long_calls" | keep-first |
		fill-in --if 'recorded > 2 * span && 10 * total > recorded' \
			'The recording is much longer, {time: recorded}, and the host spends {time: total} of it in {name}.'
}

unknown_device() {
	printf '%s\n' 'No device was recognised, so this covers the host only, but some tracks below look like one.' \
		'If they are, this marks their slices as its work. Narrow it if two tracks show the same work:' \
		"  $dump | trace-cut -a 'class=!has(class) && $looks_like_device ? \"compute\" : class' | trace-cut -a 'device=class == \"compute\" ? 0 : device' | trace-report"
}

host_only() {
	if has_records "$tmp/device_like"; then
		unknown_device
	else
		echo 'The trace has no device work, so this covers the host only.'
	fi
	keep-first "$tmp/host_slices" | fill-in --if 'has(name)' 'The host spends most in {brief: name}: {time: self_total}.'
}

what_is_missing() {
	has_records "$tmp/work" || return 0
	has_records "$tmp/delays" ||
		echo 'No device work is linked to a launch, so launch delays and operators are missing: record API calls too.'
	has_records "$tmp/steps" || [ -n "$found" ] ||
		echo 'The trace marks no steps; --step REGEX names the ranges that are.'
}

device_time() {
	if has_any 'in_report == "spoils"' faults; then
		device_split 'The fault makes the split of device time unreliable, so there is no advice. As recorded, it is'
		return
	fi
	path_findings
	device_split 'Counting the work off that path too, device time is'
	graph_capture
	explanations
	long_recording
	found_steps
	slowest_step
}

findings() {
	faults_that_matter
	several_runs
	device_models
	largest-costs "$tmp/time" >"$tmp/costs"
	if has_records "$tmp/costs"; then
		keep-first "$tmp/costs" >"$tmp/largest"
		device_time
	elif has_records "$tmp/work"; then
		echo 'No device work has a length, so there is no device time to explain.'
	elif has_records "$tmp/contents"; then
		host_only
	else
		echo 'The trace holds no events.'
	fi
	what_is_missing
}
