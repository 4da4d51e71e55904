# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='launches > 0'
record="Record the runtime's calls, to tell whether the host keeps the device waiting."
evidence() {
	path_share 50 "$host_bound" >"$tables/host"
	has_records "$tables/host" || return 0
	trace-where "$host_bound" "$tables/summed_path" |
		trace-cut dur=total 'place=has(op) ? op : has(name) && !(name ~ "Step#") ? name : "code outside any operator"' |
		trace-stat -g place -n 1 | trace-cut place place_total=total >"$tables/place"
	trace-join -k '' "$tables/place" "$tables/host"
}
says='Apart from loading data and allocating, the host is {percent: pct} of the critical path; the largest part, {percent: 100 * place_total / window}, is {brief: place}.'
fix='{operators > 0 ? "Compile the model, use a larger batch, or run less Python in each step" : "Give each launch more work, or do less on the host between launches"}. The gain is for a host twice as fast.'
halve_host
