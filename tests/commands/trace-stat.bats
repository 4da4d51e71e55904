#!/usr/bin/env bats
load ../lib/helpers

records() {
	tsv 'kind|class|name|dur|value' 'slice|op|a|10|' 'slice|op|a|21|' 'slice|api|a|69|' \
		'instant|op|a|0|' 'counter||c|0|1.5' 'counter||c|0|2' 'counter||c|0|'
}

@test "the default groups are class and name, largest total first, without instants or counters" {
	records | trace-stat | is_tsv 'class|name|count|total|pct|mean|min|max|stddev' \
		'api|a|1|69|69.00|69|69|69|0' 'op|a|2|31|31.00|16|10|21|8'
}

@test "without a class the group is the name, and -g '' is all records" {
	tsv 'name|dur' 'b|1' 'a|1' >in
	trace-stat in | cut -f 1-3 | is_tsv 'name|count|total' 'a|1|1' 'b|1|1'
	trace-stat -g '' in | cut -f 1-3 | is_tsv 'count|total|pct' '2|2|100.00'
}

@test "--value prefixes its figures, and keeps the fractions of what is no time" {
	records | trace-stat -g name --value value | cut -f 1-7 |
		is_tsv 'name|count|value_total|value_pct|value_mean|value_min|value_max' 'c|2|3.5|100.00|1.75|1.5|2'
}

@test "-n keeps the top, and pct is still of all" {
	records | trace-stat -n 1 | cut -f 1,5 | is_tsv 'class|pct' 'api|69.00'
}

@test "a slice that never ended is left out, with a warning" {
	tsv 'name|dur' 'a|' 'a|5' | trace-stat 2>said | cut -f 1-3 | is_tsv 'name|count|total' 'a|1|5'
	grep -q 'left out 1 slice that never ended' said
}

@test "sums go past 64 bits" {
	tsv 'name|dur' 'a|9223372036854775807' 'a|9223372036854775805' | trace-stat | cut -f 3,5,8 |
		is_tsv 'total|mean|stddev' '18446744073709551612|9223372036854775806|1'
}

@test "--merge regroups whole outputs, and refuses what it cannot combine" {
	records | trace-stat | trace-stat --merge -g name | cut -f 1-7 |
		is_tsv 'name|count|total|pct|mean|min|max' 'a|3|100|100.00|33|10|69'
	records | trace-stat -p 50 >with-p
	tsv 'name|a|b' 'x|1|100' 'x|1|' | trace-stat --value a,b >uneven
	is_trouble "percentiles such as p50 cannot be merged" trace-stat --merge with-p
	is_trouble "some records lacked this value" trace-stat --merge uneven
}

@test "a value that is no number is trouble, and no total is printed" {
	tsv 'name|dur' 'a|5' 'a|1.2e+9' >in
	is_trouble "in:3: dur is '1.2e+9', not a whole number" trace-stat in
	[ "$(cat trouble.out)" = '\!trace-stat: failed' ]
	is_trouble "expected numbers from 0 to 100" trace-stat -p 101 in
	is_trouble "cannot group by 'count'" trace-stat -g count <(tsv 'count|dur' '1|1')
}

@test "figures, percentiles and merges agree with a naive model, also on disk" {
	property summary
}

@test "percentiles order values of either sign and kind, however close they are" {
	ordered='-1e+300 -9007199254740993 -9007199254740992 -2.5 -2 0 1e-300 2 2.0000001 9007199254740993'
	{ echo x && tr ' ' '\n' <<<"$ordered" | shuf --random-source="$BATS_TEST_FILENAME"; } >in
	trace-stat -g '' --value x -p "$(seq -s , 10 10 100)" in | trace-cut "$(seq -s , -f x_p%g 10 10 100)" | sed 1d |
		is_tsv "${ordered// /|}"
}

@test "--median is the mean of the middle two, rounded only for times" {
	tsv 'name|dur|n' 'a|1|1' 'a|2|2' 'a|5|5' 'a|90|90' 'b|7|' >in
	trace-stat --median --value dur,n -p 50 in | trace-cut name,median,mad,p50,n_median,n_mad |
		is_tsv 'name|median|mad|p50|n_median|n_mad' 'a|4|3|2|3.5|2' 'b|7|0|7||'
}

@test "--median keeps every digit of a moment" {
	tsv 'ts' 1700000000000000001 1700000000000000005 | trace-stat -g '' --value ts --median |
		trace-cut ts_median,ts_mad | is_tsv 'ts_median|ts_mad' '1700000000000000003|2'
}

@test "--each keeps every record in its place, with empty figures if its group has none" {
	records | trace-stat --each -g name | cut -f 3,4,6-8 | is_tsv 'name|dur|count|total|pct' \
		'a|10|3|100|100.00' 'a|21|3|100|100.00' 'a|69|3|100|100.00' 'a|0|3|100|100.00' \
		'c|0|||' 'c|0|||' 'c|0|||'
}

@test "--each replaces a column that has the name of a figure" {
	tsv 'name|count|dur' 'a|7|1' 'a|8|2' | trace-stat --each | cut -f 1-4 |
		is_tsv 'name|count|dur|total' 'a|2|1|3' 'a|2|2|3'
}

@test "medians cannot be merged, and --each takes no limit" {
	records | trace-stat --median >medians
	is_trouble "medians cannot be merged" trace-stat --merge medians
	is_trouble "medians cannot be merged" trace-stat --merge --median medians
	is_trouble "cannot go with --merge or --limit" trace-stat --each -n 1 medians
}

@test "medians and --each agree with a naive model, also on disk" {
	property medians
}
