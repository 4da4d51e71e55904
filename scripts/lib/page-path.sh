# shellcheck shell=sh disable=SC2154
# The critical path on the report's page, and the advice with its places on that path.

# The path within the window that trace-advise judges: from the first step or launch to the end of
# the last step or work. Stacks are long, so only what they say of the host is kept.
make_path() {
	trace-cut source 'from=has(launch_ts) ? launch_ts : ts' 'to=ts + dur' "$page/work" | trace-stat -g source --value from,to |
		trace-cut source first_work=from_min last_work=to_max >"$page/windows"
	trace-stat -g source --value ts,end_ts "$page/marked" | trace-join -k source - "$page/windows" |
		trace-cut source 'from=has(ts_min) ? ts_min : first_work' 'to=end_ts_max > last_work ? end_ts_max : last_work' \
			'warm_ts=has(end_ts_min) ? end_ts_min : first_work' >"$page/window"
	link_records "$tmp/all" | trace-path -q --stack | trace-join -k source "$page/window" | trace-where 'ts + dur > from && ts < to' |
		trace-cut source,rank,bound,name,op,unexplained,warm_ts 'ts=max(ts, from)' 'dur=min(ts + dur, to) - max(ts, from)' \
			bytes=args.bytes "doing=bound != \"host\" && bound != \"untraced\" ? \"\" : $in_loader ? \"loading\" :
				contains(stack, \"Optimizer.step\") ? \"optimizing\" : \"other\"" |
		trace-join -k bound "$here/lib/page-bounds.tsv" >"$page/path"
	trace-stat -g called,class "$page/path" | trace-cut name=called class,total,pct >"$page/bounds"
	trace-cut dur 'hidden=unexplained == 1 || bound == "unknown" ? dur : 0' "$page/path" | keep-first --sum dur,hidden |
		trace-cut 'hidden_pct=100 * hidden / dur' | trace-where 'hidden_pct > 20' >"$page/unexplained"
}

# The path as a track with these columns. All its waits share a row.
path_as_track() {
	trace-cut 'kind="slice"' ts,dur,source,rank 'pid="Critical path"' 'process="Critical path"' 'tid=""' 'device=""' 'track="bound by"' \
		'class=class ~ "^(range|api)$" ? "sync" : class' name=called 'value=""' "$page/path"
}

# True if the findings say that the trace does not show when the host waits for the device.
waits_unseen() {
	grep -q '^No call on the path is known to wait' "$tmp/findings"
}

path_section() {
	has_records "$page/path" || return 0
	html_heading 'Critical path' \
		'The chain of host and device activity that sets the length of the run. Making something faster shortens the run only if it is on this path. The timeline has it as its first track.'
	fill-in 'warning: {percent: hidden_pct} of it is waiting whose cause the trace does not show, so do not rely on it.' "$page/unexplained" |
		html_lines notes
	if waits_unseen; then
		echo 'warning: no call on it is known to wait for the device, so any such waiting counts as host time.' | html_lines notes
	fi
	trace-where 'pct >= 0.05' "$page/bounds" | html_part shares
	trace-cut bound=called dur 'name=bound ~ "^(launch|gap|sync|unknown)$" ? "" : has(name) ? stable(name) : "(outside any slice)"' "$page/path" |
		trace-stat -g bound,name -n "$rows" | trace-cut bound,name,count,total,pct |
		html_section 'What takes most of it' "trace-dump$inputs | trace-link | trace-path | trace-stat -g bound,name | tx-format"
}

# For each rule that fired, the longest stretch of the path that is of its kind.
places_of_advice() {
	say "rule${tab}ts${tab}dur"
	trace-join -k rule "$here/lib/page-places.tsv" "$page/advice" | trace-where 'has(on_the_path)' |
		trace-cut rule,on_the_path | sed 1d | while read -r rule condition; do
		trace-where "$condition" "$page/path" | trace-sort -k dur:r -n 1 | trace-cut "rule=\"$rule\"" ts,dur
	done
}

make_advice() {
	if ! eval "on_inputs trace-advise --records$captures${step:+ --step $(quoted "$step")}" >"$page/rules" 2>"$page/said"; then
		left_off 'the cards of advice'
		return
	fi
	trace-where 'status == "fires" || status == "unmeasured"' "$page/rules" >"$page/advice"
	places_of_advice >"$page/advice_places"
}

advice_section() {
	has_records "$page/advice" || return 0
	html_heading Advice 'What to fix, best first. Gains are estimates from a replay of the run, and do not add up.'
	trace-join -k rule "$page/advice_places" "$page/advice" |
		trace-cut name=rule text=evidence note=fix ts,dur \
			'figure=has(gain_pct) ? replace("gain @%", "@", int(gain_pct + 0.5)) : ""' |
		html_part cards --caption "trace-advise$captures$inputs"
	fill-in --if 'status == "latent"' '{rule}: {evidence}' "$page/rules" >"$page/latent"
	[ -s "$page/latent" ] || return 0
	echo 'These are real, but hidden behind something else, so fixing them now gains under 2%:' | html_lines notes
	html_lines findings <"$page/latent"
}
