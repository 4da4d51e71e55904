# shellcheck shell=sh disable=SC2016,SC2034,SC2154
pageable='(name ~ "Pageable" || args.srcKind == 0 || args.dstKind == 0)'
evidence() {
	path_share 5 "$pageable && args.bytes > 65536" >"$tables/pageable"
	has_records "$tables/pageable" || return 0
	# The run's own rate for large pinned copies, in GB/s.
	trace-cut "pinned=class == \"memory\" && $between_host && !$pageable && args.bytes > 65536" dur bytes=args.bytes "$tables/transfers" |
		trace-cut 'dur=pinned == 1 ? dur : 0' 'bytes=pinned == 1 ? bytes : 0' | trace-stat -g '' --value dur,bytes |
		trace-cut 'rate=total > 0 ? bytes_total / total : 25' >"$tables/rate"
	trace-join -k '' "$tables/rate" "$tables/pageable"
}
says='Large copies of pageable memory take {percent: pct} of the critical path.'
fix='Pin the memory, and copy asynchronously. The gain is for copies at {int(rate + 0.5)} GB/s.'
marked() { calls_of "$pageable && args.bytes > 65536"; }
change="work() && $pageable && args.bytes > 65536 ? min(dur, args.bytes / {rate}) : dur" no_wait='has(chosen)'
