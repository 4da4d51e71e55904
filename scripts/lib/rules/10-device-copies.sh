# shellcheck shell=sh disable=SC2016,SC2034,SC2154
within='name ~ "DtoD|DEVICE_TO_DEVICE"'
evidence() { path_share 10 "bound == \"memory\" && $within"; }
says='Copies within the device take {percent: pct} of the critical path.'
fix='Find the clone, contiguous or cat that makes them. The gain is for no such copies.'
change="work() && class == \"memory\" && $within ? 0 : dur"
