# shellcheck shell=sh disable=SC2034,SC2154
# The steps and phases of trace-report: how they are found, their tables and their findings.

# The file that has_any writes. What runs at the same time needs another.
any=any

# has_any CONDITION NAME: true if a record of that table meets the condition.
has_any() {
	has_records "$tmp/$2" || return 1
	trace-where "$1" "$tmp/$2" >"$tmp/$any" || exit 2
	has_records "$tmp/$any"
}

# Sets $linking, the pipeline that links the records. It finds the steps if the trace marks none.
# With no operators there is no sign of a model, so whatever repeats is then worth showing.
choose_linking() {
	linking="trace-link${step:+ --step $(quoted "$step")}$captures" steps_sought=''
	if [ -n "$step" ] || has_any 'class == "step"' sources || ! has_any 'class ~ "^(compute|comm)$"' sources; then return; fi
	has_any 'class == "op"' sources || linking="trace-steps -q --repeats | $linking"
	linking="trace-steps -q | $linking" steps_sought=yes
}

# Sets $found if the steps come from trace-steps, $guessed if it guessed any, $phased if any has a
# phase, and $processes to "pid," if their ranks do not tell them apart.
classify_steps() {
	found='' guessed='' phased='' processes=''
	[ -z "$step" ] && has_records "$tmp/found_steps" || return 0
	found=yes
	if has_any "$is_guessed_step" found_steps; then guessed=yes; fi
	if has_any 'has(args.phase) && !has(device)' found_steps; then phased=yes; fi
	keep-first -g source,rank,pid "$tmp/found_steps" | trace-stat -g source,rank >"$tmp/stepping"
	if has_any 'count > 1' stepping; then processes=pid,; fi
}

# A host may run steps ahead of its device, and then wait for them all in one. So a step lasts until
# its work is done too, and begins when that of the step before is. As `length`, it gets a median
# that is not rounded.
step_table() {
	has_records "$tmp/host_steps" || { left_out steps && return; }
	# trace-steps numbers the steps of each process.
	whose=source,rank${found:+,pid}
	shortcut step_work "$tmp/timed" "trace-overlap -g $whose,step --bounds"
	comes_from steps timed "trace-overlap -g $whose,step"
	trace-join -k "$whose,step" "$tmp/step_work" "$tmp/host_steps" | trace-sort -k source,rank,pid,ts |
		trace-cut source,rank,pid,step,phase,busy,compute,exposed,idle host_dur=dur 'length=!has(end_ts) ? dur :
			has(prev(end_ts)) && source == prev(source) && rank == prev(rank) && pid == prev(pid) && prev(end_ts) < end_ts ?
			max(ts + dur, end_ts) - max(ts, prev(end_ts)) : max(dur, min(span, end_ts - first_ts))' |
		trace-stat -g "$whose,phase" --value length --median --each |
		trace-cut source,rank,pid,step,phase dur=length host_dur,busy,compute,exposed,idle median_dur=length_median \
			'allowed=count < 3 ? "" : max(5 * length_mad, length_median / 10)' |
		trace-cut source,rank,pid,step,phase,dur,host_dur,busy,compute,exposed,idle,median_dur \
			'unusual=dur > median_dur + allowed ? "slow" : max(dur, host_dur) < median_dur - allowed ? "fast" : ""' >"$tmp/steps"
}

# Of many steps, the first few and the most unusual.
some_steps() {
	trace-cut -a 'off=has(unusual) ? abs(dur - median_dur) : 0' | trace-sort -k off:r -n $((2 * rows)) |
		trace-sort -k "$keys${processes}step" | trace-cut "$keys${processes}step,${phased:+phase,}dur,host_dur,busy,compute,exposed,idle,unusual"
}

phase_table() {
	[ -n "$phased" ] || { left_out phases && return; }
	keep-first -g source,rank,pid,step "$tmp/host_steps" | trace-cut source,rank,pid,step,phase >"$tmp/step_phases"
	trace-join -k source,rank,pid,step "$tmp/step_phases" "$tmp/timed" >"$tmp/in_phases"
	comes_from in_phases all "$linking --phase | trace-where '$is_work'"
	derive phases in_phases "trace-overlap -g source,rank,pid,device,step,phase |
		trace-cut 'phase=has(phase) ? phase : \"(none)\"' dur=span | trace-stat -g phase --median -p 99 |
		trace-cut phase,count,total,pct,median,mad,min,p99,max"
}

phase_findings() {
	trace-where 'phase != "(none)"' "$tmp/phases" | trace-cut -a 'each=phase == "decode" ? "time per token" : "step"' >"$tmp/known_phases"
	opening="The ${guessed:+guessed }{phase} phase takes {time: total}, {percent: pct} of device time"
	fill-in --if 'count > 1' \
		"$opening. Its median {each} is {time: median}, from {time: min} to {time: max} in {count} steps." "$tmp/known_phases"
	fill-in --if 'count == 1' \
		"$opening, in one step{phase == \"decode\" ? \": that is the time per token\" : \"\"}." "$tmp/known_phases"
}

# Steps that lie on the device are in no table, and have only their periods.
guessed_lengths() {
	if has_records "$tmp/steps"; then cat "$tmp/steps"; else trace-cut dur=args.period_ns "$tmp/found_steps"; fi |
		trace-where 'has(dur)' | trace-stat -g '' --median | fill-in --if 'count > 1' \
			'The median guessed step takes {time: median}; they range from {time: min} to {time: max}.'
}

found_steps() {
	[ -n "$found" ] || return 0
	trace-cut dur basis=args.basis "$tmp/found_steps" | trace-stat -g basis | trace-cut -a 'how=
		basis == "range" ? "taken from the ranges of the server" :
		basis == "repeats" ? "guessed from kernels that repeat. They may be iterations, or the layers of a model" :
		"guessed from the order of the kernels"' |
		fill-in 'The trace marks no steps, so {count} {count == 1 ? "was" : "were"} {how}.'
	if [ -n "$phased" ]; then phase_findings; elif [ -n "$guessed" ]; then guessed_lengths; fi
}

slowest_step() {
	has_records "$tmp/steps" || return 0
	case $keys in
	rank,) whose=' of rank {rank}' ;;
	*source,) whose=' of {source}' ;;
	*) whose=${processes:+' of process {pid}'} ;;
	esac
	called=Step
	[ -z "$guessed" ] || called='Guessed step'
	trace-where 'unusual == "slow"' "$tmp/steps" | trace-sort -k dur:r -n 1 |
		fill-in "$called {step}$whose is unusually slow: {time: dur}, against a median of {time: median_dur}{has(phase) ? \" for \" : \"\"}{phase}."
}
