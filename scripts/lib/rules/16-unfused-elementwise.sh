# shellcheck shell=sh disable=SC2016,SC2034,SC2154
kernel='name ~ "elementwise"'
evidence() { compute_share 25 "$kernel"; }
says='Elementwise kernels are {percent: pct} of compute time.'
fix='Compile the model, or use fused norm, rotary and activation kernels. The gain is for these kernels at half their length.'
change="work() && class == \"compute\" && $kernel ? dur / 2 : dur"
touches="bound == \"compute\" && $kernel"
