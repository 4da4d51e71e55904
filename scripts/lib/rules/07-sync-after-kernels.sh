# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { trace-where 'kernels > 1 && 2 * syncs >= kernels && syncs >= 4' "$tables/facts"; }
says='The host waits for the device {syncs} times for {kernels} kernels.'
fix='Remove the syncs, or unset the variable that makes launches block, such as CUDA_LAUNCH_BLOCKING.'
change=dur no_wait='contains(name, "Synchronize")'
