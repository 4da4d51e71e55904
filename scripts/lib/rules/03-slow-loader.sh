# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { on_path "$on_host && $in_loader" summed | trace-where 'pct >= 5'; }
says='Loading data takes {percent: pct} of the critical path, {time: total} in all.'
fix='Use more loader workers, prefetch, or make decoding cheaper. The gain is for loading that takes no time.'
change="!has(device) && name ~ \"$loading\" ? 0 : dur"
