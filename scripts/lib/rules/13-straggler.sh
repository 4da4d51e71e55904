# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='collectives == 0 || ranks > 1'
record='Give the traces of all ranks, to look for a straggler.'
trace-where 'ranks > 1 && collectives > 0' "$tables/facts" >"$tables/job"
evidence() {
	has_records "$tables/job" || return 0
	trace-collectives --records "$tables/all" 2>/dev/null | trace-where 'wait > 0' |
		trace-stat -g last_rank --value wait -n 1 | trace-join -k '' "$tables/job" |
		trace-cut -a 'pct=100 * wait_total / (ranks - 1) / (window / windows)' | trace-where 'wait_pct > 50 && pct >= 5'
}
says='Rank {last_rank} causes {percent: wait_pct} of the waiting in collectives, which costs each other rank {fine_percent: pct} of its time.'
fix='Balance its data or its stage, and check its clocks and its host. The gain is for that rank at the median lengths of the others.'
marked() {
	trace-join -k '' "$tables/evidence" "$tables/all" | trace-where 'rank != last_rank && has(dur)' |
		trace-stat --median -g class,name | trace-cut class,name,median >"$tables/medians"
	trace-join -k class,name "$tables/medians"
}
has_records "$tables/job" || return 0
# The ranks can be replayed together only on one clock, and their hosts follow only through syncs.
trace-stat -g '' --value from,to "$tables/windows" | trace-join -k '' "$tables/facts" |
	trace-where 'from_max < to_min && syncs > 0' >"$tables/together"
if has_records "$tables/together"; then
	change='rank == "{last_rank}" && class ~ "^(compute|memory|op|api)$" && has(median) ? min(dur, median) : dur'
	options=--joint
fi
