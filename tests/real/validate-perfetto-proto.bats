#!/usr/bin/env bats
load ../lib/helpers

# The recorded output, corrected where INDEX.tsv marks a bug or has a note.
wanted() {
	local first='trace_processor path:  None' csc='Failure validating rocprofv3-csc.pftrace'
	case $1 in
	10) printf '%s\n' "$first" 'Fail: Mismatched prefix: hipMalloc vs. Malloc' "$csc" ;;
	11) printf '%s\n' "$first" 'Fail: Mismatched prefix: hipMalloc vs. hipFree' "$csc" ;;
	12) printf '%s\n' "$first" 'Fail: Missing row: not_in_the_trace' 'Failure validating rocprofsys-2026.proto' ;;
	15) head -n 2 validate/15.out && printf '%s\n' 'Number of entries with no_such_key = 0 (expected: at least 1)' "$csc" ;;
	16) awk '!/^  - / || $2 ~ /^(ts|dur|category|name|depth|key|display_value)$/' validate/16.out ;;
	*) cat "validate/$1.out" ;;
	esac
}

@test "each recorded run of the original gives its output and status, or the corrected one" {
	need_data
	cd "$DATA/perfetto"
	runs=0
	while IFS=$'\t' read -r number _ _ wanted_status _; do
		mapfile -t arguments <"validate/$number.args"
		run "-$wanted_status" --separate-stderr validate-perfetto-proto "${arguments[@]}"
		diff -u <(wanted "$number") <(printf '%s' "${output:+$output$'\n'}")
		runs=$((runs + 1))
	done < <(sed 1d validate/INDEX.tsv)
	[ "$runs" -eq 25 ]
}

@test "every annotation is counted as the trace processor counts it" {
	need_data
	cd "$DATA/perfetto"
	for trace in constructed-edges.pftrace rocprofsys-2026.proto; do
		mapfile -t keys < <(sed -n 's/^debug\.\(.*\)\t.*/\1/p' "expected/${trace%%.*}.argkeys.tsv")
		mapfile -t counts < <(sed -n 's/^debug\..*\t//p' "expected/${trace%%.*}.argkeys.tsv")
		[ "${#keys[@]}" -gt 10 ]
		validate-perfetto-proto -i "$trace" --key-names "${keys[@]}" --key-counts "${counts[@]}"
	done
}
