# shellcheck shell=sh disable=SC2016,SC2034,SC2154
small='class == "comm" && args.bytes < 1048576'
evidence() {
	path_share 5 'bound == "comm"' >"$tables/comm"
	has_records "$tables/comm" || return 0
	tally_of transfers "$small" | trace-where 'count >= 10 * max(steps, 1)'
}
says='There are {int(count / max(steps, 1))} collectives of under 1 MiB in each {guessed > 0 ? "guessed " : ""}step.'
fix='Bucket them, or accumulate gradients. The gain is for one in place of each run of them.'
marked() {
	trace-where 'class == "comm"' "$tables/work" | trace-sort -k source,rank,ts | trace-cut -a "small=$small" |
		trace-where 'small == 1 && prev(small) == 1 && source == prev(source) && step == prev(step)' |
		trace-cut source,rank,track,ts chosen=1 | keep-first -g source,rank,track,ts >"$tables/chosen"
	trace-join -k source,rank,track,ts "$tables/chosen"
}
change='has(chosen) && class == "comm" ? 0 : dur'
