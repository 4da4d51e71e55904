# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { path_share 5 "$on_host && $in_loader"; }
says='Loading data takes {percent: pct} of the critical path, {time: total} in all.'
fix='Use more loader workers, prefetch, or make decoding cheaper. The gain is for loading that takes no time.'
change="!has(device) && name ~ \"$loading\" ? 0 : dur"
