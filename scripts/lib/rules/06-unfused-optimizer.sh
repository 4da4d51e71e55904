# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='operators > 0'
record="Record the framework's operators and ranges, to find the optimizer's kernels."
evidence() {
	under '^Optimizer[.]step' | trace-cut source,pid launch_ts=ts optimizes=1 |
		keep-first -g source,pid,launch_ts >"$tables/optimizer"
	trace-join -k source,pid,launch_ts "$tables/optimizer" "$tables/work" |
		trace-where 'class == "compute" && has(optimizes)' | trace-cut dur 'fused=name ~ "multi_tensor"' | trace-stat -g '' --value fused |
		trace-join -k '' "$tables/facts" | trace-where 'fused_total == 0 && count > 100 * max(steps, 1)'
}
says='The optimizer launches {int(count / max(steps, 1))} kernels a {guessed > 0 ? "guessed " : ""}step.'
fix='Pass foreach=True or fused=True to the optimizer. The gain is for one that takes no host time.'
change='!has(device) && name ~ "^Optimizer[.]step" ? 0 : dur'
