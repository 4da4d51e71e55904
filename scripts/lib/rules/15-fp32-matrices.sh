# shellcheck shell=sh disable=SC2016,SC2034,SC2154
kernel='name ~ "sgemm|scudnn|simt|gemm_f32f32_f32f32"'
evidence() { compute_share 20 "$kernel"; }
says='Matrix work in fp32 is {percent: pct} of compute time.'
fix='Use mixed precision, or tf32 from the A100 on. The gain is for these kernels at half their length.'
change="work() && class == \"compute\" && $kernel ? dur / 2 : dur"
touches="bound == \"compute\" && $kernel"
