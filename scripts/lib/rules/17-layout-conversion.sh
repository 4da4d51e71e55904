# shellcheck shell=sh disable=SC2016,SC2034,SC2154
kernel='name ~ "nchwToNhwc|nhwcToNchw|batched_transpose|TransData"'
evidence() { compute_share 10 "$kernel"; }
says='Converting between memory layouts is {percent: pct} of compute time.'
fix='Use one layout throughout, such as channels-last. The gain is for these kernels at half their length.'
change="work() && class == \"compute\" && $kernel ? dur / 2 : dur"
touches="bound == \"compute\" && $kernel"
