# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { path_share 20 "bound == \"memory\" && $between_host"; }
says='Copies between host and device take {percent: pct} of the critical path.'
fix='Keep the data on the device, send a narrower type, or overlap the copies with compute. The gain is for no such copies.'
change="work() && class == \"memory\" && $between_host ? 0 : dur"
