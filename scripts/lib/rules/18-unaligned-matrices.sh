# shellcheck shell=sh disable=SC2016,SC2034,SC2154
kernel='name ~ "align[12]([^0-9]|$)"'
evidence() { compute_share 10 "$kernel"; }
says='Matrix products with unaligned sizes are {percent: pct} of compute time.'
fix='Pad the size, often a vocabulary, to a multiple of 8 or, better, 64. The gain is for these kernels at half their length.'
change="work() && class == \"compute\" && $kernel ? dur / 2 : dur"
touches="bound == \"compute\" && $kernel"
