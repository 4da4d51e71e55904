# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='operators > 0'
record="Record the framework's operators and ranges, to find the optimizer's kernels."
evidence() {
	has_landmark "$optimizing" || return 0
	# A fused kernel mostly shows by its range alone, which saves nesting all of the host's slices.
	tally_of work "class == \"compute\" && range ~ \"$optimizing\" && contains(name, \"multi_tensor\")" >"$tables/fused"
	! has_records "$tables/fused" || return 0
	under "$optimizing" | trace-cut source,pid launch_ts=ts optimizes=1 |
		keep-first -g source,pid,launch_ts >"$tables/optimizer"
	trace-join -k source,pid,launch_ts "$tables/optimizer" "$tables/work" |
		trace-where 'class == "compute" && has(optimizes)' | trace-cut dur 'fused=name ~ "multi_tensor"' | trace-stat -g '' --value fused |
		trace-join -k '' "$tables/facts" | trace-where 'fused_total == 0 && count > 100 * max(steps, 1)'
}
says='The optimizer launches {int(count / max(steps, 1))} kernels a {guessed > 0 ? "guessed " : ""}step.'
fix='Pass foreach=True or fused=True to the optimizer. The gain is for one that takes no host time.'
change="!has(device) && name ~ \"$optimizing\" ? 0 : dur"
