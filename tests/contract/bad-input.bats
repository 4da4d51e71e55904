#!/usr/bin/env bats
# Files that are cut off, that have the faults which profilers write, or that people saved again.
load ../lib/helpers

# CUTS=all make check TESTS=tests/contract/bad-input.bats cuts each file at every byte.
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

@test "a CSV without its last newline is read, with a warning if nothing ends its last cell" {
	printf '%s\n%s' Kernel_Name,Kind,Agent_Id,Queue_Id,Start_Timestamp,End_Timestamp,VGPR_Count k,K,1,1,5,6,12 >in
	trace-dump in 2>said | trace-cut ts,dur,args.vgpr | is_tsv 'ts|dur|args.vgpr' '5|1|12'
	is_tsv 'trace-dump: in:2: warning: the last line is not ended, so VGPR_Count may be cut off' <said
	printf '%s\n%s' Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp \
		D,f,1,1,342331487543011,342331487543019 >in
	trace-dump in 2>&1 | trace-cut dur | is_tsv dur 8
	truncate -s -1 in
	is_trouble 'in:2: cut off in End_Timestamp' trace-dump in
	printf 'ts,name\n5,"a"' >in
	trace-dump in 2>&1 | is_tsv 'ts|name' '5|a'
}

@test "a row of totals in a CSV is trouble, or doubted where a record may start so" {
	printf '%s\n' Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp D,f,1,1,5,6 Total,,,,5,6 >calls
	is_trouble "calls:3: this looks like a spreadsheet's row of totals" trace-dump calls
	printf '%s\n' name,dur a,5 Total,5 >own
	trace-dump own 2>said | is_tsv 'name|dur' 'a|5' 'Total|5'
	grep 'own:3: warning: .* row of totals' said
}

@test "a vendor's CSV with a call named count or TS is not taken for ours" {
	for name in count TS; do
		printf '%s\n' Domain,Function,Process_Id,Thread_Id,Start_Timestamp,End_Timestamp "D,$name,1,1,5,7" |
			trace-dump | trace-cut name,dur | is_tsv 'name|dur' "$name|2"
	done
}

@test "grouped digits in Ascend's figures are trouble, and a shape keeps its comma" {
	header='Name,Task Type,Start Time(us),Duration(us),Input Shapes,aic_total_cycles'
	printf '%s\n' "$header" 'k,AI_CORE,1,2,"8,128",2910' | trace-dump | trace-cut args.inputShapes |
		is_tsv args.inputShapes 8,128
	is_trouble ":2: aic_total_cycles '2,910' may have a thousands separator" \
		trace-dump < <(printf '%s\n' "$header" 'k,AI_CORE,1,2,,"2,910"')
}

@test "our tables read as pandas and jq save them" {
	tsv 'kind|ts|dur|device|value' 'slice|1|5|0|2.0' 'slice|2|||' >clean
	tsv 'kind|ts|dur|device|value' 'slice|1|5.0|0.0|2.0' 'slice|2|||' >pandas.tsv
	tr '\t' , <pandas.tsv >pandas.csv
	sed 's/,/, /g' pandas.csv >typed.csv
	printf '[{"kind":"slice","ts":1.0,"dur":5.0,"device":0.0,"value":2.0},{"kind":"slice","ts":2}]' >pandas.json
	sed 's/[][{},]/&\n/g' pandas.json >spread.json
	for saved in pandas.tsv pandas.csv typed.csv pandas.json spread.json; do
		trace-dump "$saved" 2>&1 | diff clean -
	done
	is_trouble "ts is '1760000000123456768.0'" trace-dump <<<'{"ts":1760000000123456768.0}'
	is_trouble 'has its header in capitals' trace-dump <<<'TS,DUR'
}

@test "a baseline may have titles above it and spaces after its commas, and its totals get a warning" {
	tsv 'name|count|total' 'a|1|5' 'b|2|7' >now
	printf '%s\n' '```' 'Run 7,,' '' 'name, count, total' 'a, 1, 5' 'b, 2, 7' '```' >base
	trace-check --golden base now
	tsv 'name|count|total' 'a|1|5' 'b|2|7' 'Total|3|12' >base
	trace-diff base now 2>&1 >/dev/null | grep 'base:4: warning: .* row of totals'
	tsv 'name|count|total' 'a|1|5' 'b|2|7' 'Total|3|11' >base
	[ -z "$(trace-diff base now 2>&1 >/dev/null)" ]
}

@test "a time with grouped digits is trouble in every filter that would take it for a fraction" {
	tsv 'name|count|total' 'a|1|90.000' >in
	for filter in 'trace-sort -k total' tx-format 'trace-stat -g name --value total'; do
		# shellcheck disable=SC2086
		is_trouble "in:2: total '90.000' may have a thousands separator" $filter in
	done
	is_trouble "in:2: total '90.000' may have" trace-diff <(tsv 'name|count|total' 'a|1|9') in
}

@test "a comment above JSON, and capitals in a baseline's header, are named as the cause" {
	is_trouble 'starts with a comment' trace-dump < <(printf '// run 7\n[]\n')
	is_trouble "one is spelled 'NAME'" trace-diff <(tsv 'NAME|COUNT' 'a|1') <(tsv 'name|count' 'a|1')
}

@test "a PyTorch trace keeps its links if its ids were saved as floats or as text" {
	for id in 5.0 '"5"'; do
		printf '[{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":1,"dur":1,%s}]' \
			"\"args\":{\"correlation\":$id,\"device\":$id}" |
			trace-dump | trace-cut device,link | is_tsv 'device|link' '5|launch<5'
	done
}

@test "trace-sort warns once of text among times, as in a row of units" {
	tsv 'name|dur' '|ns' 'a|7' 'b|us' | trace-sort -k dur 2>said | is_tsv 'name|dur' 'a|7' '|ns' 'b|us'
	[ "$(cat said)" = "trace-sort: -:2: warning: dur is 'ns', not a time; it is sorted as text" ]
}
