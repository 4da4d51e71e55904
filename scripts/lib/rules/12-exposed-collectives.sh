# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { path_share 5 'bound == "comm"'; }
says='Communication is {percent: pct} of the critical path, {time: total} in all.'
fix='Look for a straggler first, with all ranks. Then start collectives earlier, tune their buckets, or send a narrower type. The gain is for communication that takes no time.'
change='work() && class == "comm" ? 0 : dur'
touches='bound == "comm"'
