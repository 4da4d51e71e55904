#!/usr/bin/env bats
load ../lib/helpers

# Runs a function on each trace, with its records in `all` and $expected the start of its files.
for_each_trace() {
	need_data
	mapfile -t files < <(sed 1d "$DATA/perfetto/expected/summary.tsv" | cut -f 1)
	[ "${#files[@]}" -gt 0 ]
	for file in "${files[@]}"; do
		expected=$DATA/perfetto/expected/${file%%.*}
		[[ $file != *.json ]] || expected+=-json
		echo "$file"
		trace-dump "$DATA/perfetto/$file" >all 2>/dev/null
		"$1"
	done
}

check_slices() {
	trace-depth --stated all | trace-where 'kind != "counter"' | trace-cut ts,dur,depth,category,name |
		cmp - <(gzip -dc "$expected.slices.tsv.gz")
	trace-depth --stated -c all | cmp - "$expected.depths.tsv"
	# Only there do unended slices lie deeper than their times say.
	[[ $file == chrome-* ]] || trace-depth -c all | cmp - "$expected.depths.tsv"
}

check_counters() {
	trace-where 'kind == "counter"' all | trace-stat -g name --value value | trace-cut name,count,value_total >got
	awk -F '\t' 'NR == FNR { got[$1, $2] = $3; rows++; next }
		{ rows-- } FNR > 1 && (!(($1, $2) in got) || (got[$1, $2] - $3) ^ 2 > ($3 * 1e-12) ^ 2) { print "wrong: " $0; exit 1 }
		END { if (rows) exit 1 }' got "$expected.counters.tsv"
}

check_arg_keys() {
	[[ $file != *.json ]] || return 0
	trace-cut args all | sed 1d | jq -r 'keys[] | select(startswith("debug."))' | LC_ALL=C sort | uniq -c |
		sed -E 's/^ *([0-9]+) (.*)/\2\t\1/' >got
	# Messages that need Chrome's own schema give no keys.
	grep -vE '^(key\s|debug\.(render_|old_render_frame_host|entry\.render_frame_host|navigation(_handle|_request)?\.|next_navigation))' \
		"$expected.argkeys.tsv" | LC_ALL=C sort >wanted || true
	[ -z "$(LC_ALL=C comm -13 <(LC_ALL=C sort got) wanted | tee /dev/stderr)" ]
	[[ $file == chrome-* ]] || [ "$(wc -l <got)" -eq "$(wc -l <wanted)" ]
}

@test "each Perfetto trace gives the trace processor's slices, lengths and depths" {
	for_each_trace check_slices
}

@test "each Perfetto trace gives its counters" {
	for_each_trace check_counters
}

@test "each Perfetto trace gives its annotations" {
	for_each_trace check_arg_keys
}
