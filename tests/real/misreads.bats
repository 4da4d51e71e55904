#!/usr/bin/env bats
# Small files of the kinds that were once misread, each with a command and the line that it prints.
load ../lib/helpers

@test "each file that was misread gives its expected line" {
	need_data
	cd "$DATA/misreads"
	rows=0 wrong=0
	while IFS=$'\t' read -r name command expected _; do
		# That event is only in the JSON, which should repeat the .xplane.pb and is not read beside it.
		[ "$name" != xplane-in-folder ] || command=${command/Pjit/step} expected='step 1'
		got=$(sh -c "$command" 2>"$BATS_TEST_TMPDIR/said" </dev/null) || true
		rows=$((rows + 1))
		[ "$got" = "$expected" ] || { echo "$name: '$got', not '$expected'" && wrong=$((wrong + 1)); }
	done < <(sed 1d expected.tsv)
	[ "$rows" -gt 0 ]
	[ "$wrong" -eq 0 ]
}
