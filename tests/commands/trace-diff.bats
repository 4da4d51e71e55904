#!/usr/bin/env bats
load ../lib/helpers

summary() {
	tsv 'name|count|total' 'f<a, "b">|2|1500' 'é😀|1|40'
}

# The file reads as the summary above.
reads_clean() {
	summary | trace-diff "$1" | trace-cut name,status,total_base,count_base |
		is_tsv 'name|status|total_base|count_base' 'f<a, "b">|both|1500|2' 'é😀|both|40|1'
}

@test "trace-diff joins on the keys, and a missing side counts as 0" {
	tsv 'name|count|total' 'old|1|50' 'gemm|2|300' 'idle|1|0' >base
	tsv 'name|count|total' 'gemm|2|400' 'fresh|3|9' 'idle|1|0' | trace-diff base | is_tsv \
		'name|count|total|status|count_base|count_delta|count_change|total_base|total_delta|total_change' \
		'gemm|2|400|both|2|0|0.00|300|100|33.33' 'fresh|3|9|new|0|3|inf|0|9|inf' \
		'idle|1|0|both|1|0|0.00|0|0|0.00' 'old|0|0|gone|1|-1|-100.00|50|-50|-100.00'
}

@test "rounding never makes a change pass a round threshold" {
	tsv 'name|count' 'a|1000000' 'b|100000' 'c|100000' 'd|1000000000000000000' >base
	tsv 'name|count' 'a|1000001' 'b|105004' 'c|105000' 'd|1000000000000000001' | trace-diff base |
		trace-cut count_change | is_tsv count_change 0.0001 5.004 5.00 0.0000000000000001
}

@test "decimals give a decimal delta, a rise from below 0 is positive, and absent is not 0" {
	tsv 'name|count|pct' 'a|1|18.69' 'b|1|-4' 'c|1|' 'd|1|2' >base
	tsv 'name|count|pct' 'a|1|18.72' 'b|1|-3' 'c|1|2' 'd|1|' | trace-diff base |
		trace-cut pct_delta,pct_change | is_tsv 'pct_delta|pct_change' '0.03|0.16' '1|25.00' '|' '|'
}

@test "source is no key, -k names others, and a column of names gets only its _base" {
	tsv 'rank|source|count|op' '0|monday.json|5|mm' '1|monday.json|6|add' >base
	tsv 'source|rank|count|op' 'tuesday.json|1|9|mul' | trace-diff base | is_tsv \
		'source|rank|count|op|status|count_base|count_delta|count_change|op_base' \
		'tuesday.json|1|9|mul|both|6|3|50.00|add' 'monday.json|0|0||gone|5|-5|-100.00|mm'
	tsv 'dur|name' '10|a' >base
	tsv 'dur|name' '15|a' | trace-diff -k name base | trace-cut dur_change | is_tsv dur_change 50.00
}

@test "a repeated key, an empty side and other columns are trouble" {
	tsv 'name|count' 'a|1' >base
	is_trouble ":3: the key 'a' is repeated" trace-diff base <(tsv 'name|count' 'a|1' 'a|1')
	is_trouble ":4: the key 'b' is repeated" trace-diff base <(tsv 'name|count' 'b|1' 'c|1' 'b|1')
	is_trouble ":3: the key 'a' is repeated" trace-diff <(tsv 'name|count' 'a|1' 'a|2') base
	is_trouble "would pass any threshold" trace-diff base <(tsv 'name|count')
	is_trouble "the baseline has no records" trace-diff <(tsv 'name|count') base
	is_trouble "empty input" trace-diff /dev/null base
	is_trouble "'total' is only in this header" trace-diff <(tsv 'name|count|total' 'a|1|1') base
	is_trouble "'name' is only in the input" trace-diff <(tsv 'op|count' 'a|1') base
	is_trouble "name the keys with -k" trace-diff <(tsv dur 1) <(tsv dur 1)
	is_trouble "was cut off" trace-diff <(printf 'name\tcount\na\t1') base
	is_trouble "Is a directory" trace-diff . base
	is_trouble "binary or compressed" trace-diff "$SAMPLE" base
	run -2 trace-diff <(tsv 'name|count' 'a|1' '\!trace-stat: failed') base
}

@test "a repeated new key is found among more than fit in memory" {
	tsv 'name|count' 'a|1' >base
	{ tsv 'name|count' && seq -f 'k%.0f	1' 50000 && tsv 'k7|1'; } >in
	is_trouble "in:50002: the key 'k7' is repeated" trace-diff -S 64K base in
}

@test "a baseline that went through Windows or a spreadsheet reads as it was" {
	{ printf '\xef\xbb\xbf' && summary | sed 's/$/\r/'; } >windows
	summary | tr '\n' '\r' >mac
	{ printf '\xff\xfe' && summary | sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16LE; } >little
	{ printf '\xfe\xff' && summary | iconv -f UTF-8 -t UTF-16BE; } >big
	tsv '||' 'name|count|total||' '"f<a, ""b"">"|2| 1500 ||' '||||' '' 'é😀|1|40||' '||||' >excel
	tsv '"total"|"name"|"count"' '"1500"|"f<a, ""b"">"|2' '40|"é😀"|1' >quoted
	printf '%s\n' 'sep=;' 'name;count;total' '"f<a, ""b"">";2;1500' 'é😀;1;40' >semicolons
	summary | tx-format -t csv >commas
	summary | head -c -1 >unended
	for file in windows mac little big excel quoted semicolons commas unended; do
		reads_clean "$file"
	done
}

@test "a percentage may have a decimal comma" {
	tsv 'name|count|pct' 'a,1|1|8.5' | trace-diff <(tsv 'name;count;pct' 'a,1;1;8,25') |
		trace-cut status,pct_base,pct_delta | is_tsv 'status|pct_base|pct_delta' 'both|8.25|0.25'
}

@test "what a spreadsheet rounded or made ambiguous is refused" {
	summary >in
	is_trouble ":2: total '1.23457E+11' was rounded" trace-diff <(tsv 'name|count|total' 'a|1|1.23457E+11') in
	is_trouble "separator of thousands" trace-diff <(tsv 'name|count|total' 'a|1|1.500') in
	is_trouble "total is '1,500', not a plain number" trace-diff <(tsv 'name|count|total' 'a|1|"1,500"') in
	is_trouble ":2: is not UTF-8" trace-diff <(printf 'name\tcount\ttotal\n\xe9\t1\t1\n') in
	is_trouble ":2: 4 fields" trace-diff <(tsv 'name|count|total' 'a|1|1|note') in
}

@test "a fraction that a filter computed is no number with a separator of thousands" {
	tsv 'name|dur' 'a|1234' 'b|125' 'c|999999' | trace-stat -g name |
		trace-cut name 'count=count/8' 'total=total/1000' >base
	tx-format -t csv base >base.csv
	for file in base base.csv; do
		trace-diff "$file" base | trace-cut name,total_base,total_delta |
			is_tsv 'name|total_base|total_delta' 'c|999.999|0' 'a|1.234|0' 'b|0.125|0'
	done
}

@test "1.234 is refused in a baseline that has decimal commas" {
	tsv 'name|count|total|pct' 'a|1|1234|50.25' >in
	is_trouble "separator of thousands" trace-diff <(tsv 'name;count;total;pct' 'a;1;1.234;50') in
	is_trouble "separator of thousands" trace-diff <(tsv 'name|count|total|pct' 'a|1|1.234|50,25') in
}

@test "UTF-16 reads alike in a baseline and in trace-dump, across blocks, and is refused where it is broken" {
	{ tsv 'name|count' && seq -f '😀é😀%.0f	1' 20000; } >in
	for order in LE BE; do
		{ printf '\xef\xbb\xbf' && cat in; } | iconv -f UTF-8 -t "UTF-16$order" >wide
		trace-dump wide | cmp - in
		trace-diff wide in | cmp - <(trace-diff in in)
		for size in 25 26 27; do
			head -c "$size" wide >broken
			is_trouble 'broken:2: the UTF-16 text is corrupt or cut off' trace-diff broken in
			is_trouble 'the UTF-16 text is corrupt or cut off' trace-dump broken
		done
	done
}

@test "trace-diff agrees with a model on random summaries" {
	property diff
}

@test "given two traces, trace-diff points to trace-compare" {
	gzip -dc "$SAMPLE" >a.json
	trace-dump "$SAMPLE" >a.tsv
	for trace in "$SAMPLE" a.json a.tsv .; do
		is_trouble 'to compare two traces, use trace-compare' trace-diff "$trace" "$trace"
	done
}
