#!/usr/bin/env bats
# Files that are cut off, that have the faults which profilers write, or that people saved again.
load helpers

# CUTS=all make check TESTS=tests/bad-input.bats cuts each file at every byte.
@test "a file that is cut anywhere gives its whole events, and fails unless it is still valid" {
	property cut_off "${CUTS:-12}" json perfetto tables gzip zstd databases spm
}

@test "records that are cut inside args are cut off, though no field is missing" {
	printf 'ts\targs\n1\t{"a":1}\n2\t{"a":12' >cut.tsv
	is_trouble 'cut.tsv:3: cut off inside a record' trace-dump cut.tsv
	is_tsv 'ts|args' '1|{"a":1}' '\!trace-dump: failed' <trouble.out
	printf 3\} >>cut.tsv
	trace-dump cut.tsv | is_tsv 'ts|args' '1|{"a":1}' '2|{"a":123}'
}

@test "every reader keeps backslashes, quotes, commas and control bytes in a name, and mends stray bytes" {
	property faults names
}

@test "every reader keeps kernels that overlap, at their exact Unix times" {
	property faults overlap
}

@test "every reader keeps a kernel whose times were lost, and puts it first" {
	property faults lost_times
}

@test "every reader gives a kernel that ends before it starts dur 0 and args.bad_dur" {
	property faults backward
}

@test "every reader gives a slice that never ended an empty dur, where its format has such slices" {
	property faults never_ended
}

@test "every reader calls a gzip file of nothing empty" {
	property faults nothing_inside
}

@test "trace-dump undoes a spreadsheet's quotes in records, and expressions point to it" {
	tsv 'ts|name|args' '1|"say ""hi"""|"{""grid"":[4,1],""s"":""""}"' '2|"kept"|{}' >saved.tsv
	trace-dump saved.tsv | is_tsv 'ts|name|args' '1|say "hi"|{"grid":[4,1],"s":""}' '2|"kept"|{}'
	is_trouble "saved.tsv:2: args is in a spreadsheet's quotes; read it through trace-dump" \
		trace-where 'args.grid[0] == 4' saved.tsv
}

@test "a missing column in a table of one column is told with that column's name" {
	for name in name "$(printf 'long%.0s' {1..40})"; do
		is_trouble "no column 'x'; the columns are $name" trace-cut x <<<"$name"
	done
}

@test "trace-dump names the cause when a header was put in capitals" {
	is_trouble "-:1: no column 'ts', but one is spelled 'TS'" trace-dump < <(tsv 'TS|DUR' '1|2')
}
