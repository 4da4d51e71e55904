# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='operators > 0'
record="Record the framework's operators, with their shapes, to compare them with the device's peaks."
evidence() {
	# The roofline takes another pass, which only an operator with that much of the path is worth.
	trace-where 'bound == "compute" && has(op)' "$tables/summed_path" | trace-cut op dur=total | trace-stat -g op -n 1 |
		trace-join -k '' "$tables/facts" | trace-where 'total >= window / 20' >"$tables/heavy"
	has_records "$tables/heavy" || return 0
	: >"$tables/judged"
	if may_have_roofline; then
		on_trace trace-roofline --records 2>/dev/null >"$tables/roofline"
		trace-where 'has(roof_pct)' "$tables/roofline" >"$tables/judged"
	fi
	has_records "$tables/judged" ||
		{ lacks 'No operator has both a shape and a known device; trace-roofline says what is missing.' && return; }
	trace-join -k '' "$tables/facts" "$tables/judged" | trace-where 'total >= window / 20 && roof_pct < 30' | keep-first
}
says='{op} at the shape {brief: shape} takes {percent: 100 * total / window} of the run, and reaches {percent: roof_pct} of its roofline.'
fix='Try another kernel, library or shape. The gain is for reaching 60%.'
marked() {
	trace-cut op,shape,dtypes chosen=1 "$tables/evidence" >"$tables/slow"
	on_trace trace-dump -q --args "$shape_args" 2>/dev/null | trace-flops --owner | trace-link --carry owner=args.owner 2>/dev/null | trace-where 'work()' |
		trace-cut source,pid,track,ts 'args=has(args.owner) ? args.owner : owner' |
		trace-cut source,pid,track,ts op=args.op shape=args.shape dtypes=args.dtypes | trace-join "$tables/slow" |
		trace-where 'has(chosen)' | trace-cut source,pid,track,ts,chosen | keep-first -g source,pid,track,ts >"$tables/chosen"
	trace-join -k source,pid,track,ts "$tables/chosen"
}
touches='bound == "compute" && has(op)'
change='has(chosen) && work() ? dur * {roof_pct} / 60 : dur'
