#!/usr/bin/env bats
load ../lib/helpers

@test "every real trace reads the same in small pieces on several threads as on one" {
	need_data
	count=0
	while read -r file; do
		wanted=$(trace-dump -j 1 "$file" 2>&1 | cksum; echo "${PIPESTATUS[0]}")
		got=$(trace-dump -j 3 -S 512K "$file" 2>&1 | cksum; echo "${PIPESTATUS[0]}")
		[ "$got" = "$wanted" ] || { echo "$file" && false; }
		count=$((count + 1))
	done < <(real_traces)
	[ "$count" -gt 100 ]
}
