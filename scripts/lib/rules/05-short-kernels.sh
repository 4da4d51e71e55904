# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() {
	path_share 50 "$host_bound" >"$tables/host"
	has_records "$tables/host" || return 0
	in_compute 'dur < 10us && has(api) && !(api ~ "Graph")' | trace-where '2 * count >= kernels'
}
says='The host is the limit, and {percent: 100 * count / kernels} of the kernels are under 10 us and launched one by one.'
fix='Capture a graph, or fuse kernels. The gain is that of host-bound.'
halve_host
