# shellcheck shell=sh disable=SC2154
# The plain lines that trace-report opens with. Each is a pipeline from the tables that the sections
# made in $tmp, which ends in a sentence for fill-in. With no record left, it says nothing.

faults_that_matter() {
	has_records "$tmp/faults" || return 0
	trace-where 'severity == "error" || finding == "overrun"' "$tmp/faults" | keep-first -g finding |
		fill-in 'warning: {finding}, {count} record{s: count} (the first {example}): {effect}. To avoid it: {remedy}'
}

largest_cost() {
	fill-in 'The largest cost is {called}: {time: time} of {time: span} on {devices} device{s: devices} ({shares}).' \
		"$tmp/largest"
}

# Writes: evidence kind name range count total. The first two pick a row of explanations.tsv.
evidence() {
	keep-first -g class "$tmp/named" | trace-cut 'evidence="top"' kind=class 'name,range=""' count,total
	has_records "$tmp/causes" || return 0
	keep-first "$tmp/causes" | trace-cut 'evidence="cause"' kind=cause 'name=""' 'range=""' count,total=wait_total
	keep-first "$tmp/waits" | trace-where 'has(op) || has(api)' |
		trace-cut 'evidence="wait"' 'kind=has(range) ? "in range" : "no range"' 'name=has(op) ? op : api' \
			range,count,total=wait_total
}

explanations() {
	evidence >"$tmp/evidence"
	trace-join -k evidence,kind "$here/lib/explanations.tsv" <"$tmp/evidence" |
		trace-join -k cost "$tmp/costs" | trace-where 'has(order)' | trace-sort -k order |
		fill-in -c sentence | fill-in '{sentence}'
}

long_recording() {
	trace-join -k '' "$tmp/largest" "$tmp/api" | trace-where 'total > span' >"$tmp/long_calls"
	has_records "$tmp/long_calls" || return 0
	trace-stat --merge -g source "$tmp/sources" | trace-cut 'recorded=ts_max - ts_min' | trace-sort -k recorded:r -n 1 |
		trace-join -k '' - "$tmp/long_calls" | keep-first | trace-where 'recorded > 2 * span' |
		fill-in 'The recording is much longer, {time: recorded}, and the host spends {time: total} of it in {name}.'
}

slowest_step() {
	has_records "$tmp/steps" || return 0
	trace-where 'unusual == "slow"' "$tmp/steps" | trace-sort -k dur:r -n 1 |
		fill-in 'Step {step} is unusually slow: {time: dur}, against a median of {time: median_dur}.'
}

host_only() {
	echo 'The trace has no device work, so this covers the host only.'
	keep-first "$tmp/host" | trace-where 'has(name)' | fill-in 'The host spends most in {name}: {time: self_total}.'
}

what_is_missing() {
	has_records "$tmp/work" || return 0
	has_records "$tmp/delays" ||
		echo 'No device work is linked to a launch, so launch delays and operators are missing: record API calls too.'
	has_records "$tmp/steps" ||
		echo 'The trace marks no steps; --step REGEX names the ranges that are.'
}

findings() {
	faults_that_matter
	largest-costs "$tmp/time" >"$tmp/costs"
	if has_records "$tmp/costs"; then
		keep-first "$tmp/costs" >"$tmp/largest"
		largest_cost
		explanations
		long_recording
		slowest_step
	elif has_records "$tmp/contents"; then
		host_only
	else
		echo 'The trace holds no events.'
	fi
	what_is_missing
}
