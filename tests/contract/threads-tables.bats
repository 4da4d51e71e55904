#!/usr/bin/env bats
# CSVs and databases, which jobs read ahead, give the records, messages and status of one thread.
load ../lib/helpers

# in_pieces FILE: a small -S makes the pieces small.
in_pieces() {
	trace-dump -j 1 "$1" >wanted 2>&1
	trace-dump -j 4 -S 400K "$1" 2>&1 | cmp - wanted
	[ "$(wc -l <wanted)" -gt 500 ]
}

@test "CSV in tiny pieces, with look-alikes in quoted cells, repairs, cuts and errors anywhere" {
	property csv_pieces
}

@test "databases in tiny runs of pages, with long and odd rows, joins out of order and damage" {
	property database_pieces
}

@test "the CSVs of calls, of Nsight Compute and of records read the same in pieces" {
	python3 "$TESTS/gen/rocm.py" csv run/a 300
	in_pieces run
	for form in ncu-details ncu-raw; do
		python3 "$TESTS/gen/nvidia.py" $form --launches 800 >$form.csv
		in_pieces $form.csv
	done
	trace-dump run | tx-format -t csv >records.csv
	in_pieces records.csv
}
