#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # the helpers read what their own run gave
load ../lib/helpers
load ../lib/awks

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# shellcheck disable=SC2016 # a name that looks like shell
	tsv 'kind|ts|dur|tid|depth|category|name|value|args' \
		'slice|0|100|1|0|host|main||{"debug.note":"","debug.n":1}' \
		'slice|10|10|1|1|a,b|"q, é" \\ $(x)||{"debug.n":2,"debug.s":"debug.note"}' \
		'slice|12|2|1|2|a|-1||' 'instant|30|0|1|1|b|main||' \
		'counter|40|0||||GPU [0] (W)|1.5|{"debug.n":3}' 'counter|50|0||||GPU [1] (W)|2.5|' >t
}

# says STATUS LINES ARGUMENT...: the lines between the first and the last.
says() {
	run "-$1" validate-perfetto-proto -i t "${@:3}"
	diff -u <(printf '%s' "${2:+$2$'\n'}") <(sed '1d;$d' <<<"$output")
	[ "${lines[-1]}" = "$([ "$1" = 0 ] && echo 't validated' || echo 'Failure validating t')" ]
}

@test "-p prints the rows, padded by characters, and -m selects after depth is set" {
	says 0 "Printing Perfetto Data []
| main                                     |      1 |      0 |
| |_main                                   |      1 |      1 |
| |_\"q, é\" \\ \$(x)                          |      1 |      1 |
|   |_-1                                   |      1 |      2 |" -p
	says 0 "Printing Perfetto Data ['a', \"it's\"]
|   |_-1                                   |      1 |      2 |" -p -m a "it's"
	says 0 '' -m a b -l -1 main -c 1 1 -d 2 1
	says 0 '' -m a,b -s q -c 1 -d 1
	says 1 'Fail: Missing row: -1' -m a,b -s q -1 -c 1 1 -d 1 2
}

@test "labels are text, -l wants the whole name, and a missing row fails" {
	# shellcheck disable=SC2016
	says 0 '' -l main main '"q, é" \ $(x)' -1 -c 1 1 1 1 -d 0 1 1 2
	says 1 'Fail: Mismatched prefix: main vs. mai' -l mai -c 1 -d 0
	says 0 '' -s mai -c 1 -d 0
	says 1 'Fail: Mismatched prefix: main does not contain m.' -s m. -c 1 -d 0
	says 1 'Fail: Mismatched count: 1 vs. 2' -l main -c 2 -d 5
	says 1 'Fail: Mismatched depth: 0 vs. -1' -l main -c 1 -d -1
	says 1 'Fail: Data is empty but labels are not' -m none -l main -c 1 -d 0
}

@test "options take their values as argparse gives them" {
	says 0 '' --labels=main -c1 --dep 0
	says 0 '' -l other -l main -c +01 -d=0 --key-names --counter-names
	run -0 validate-perfetto-proto -pit -m none
	[ "${lines[1]}" = "Printing Perfetto Data ['none']" ]
	is_trouble "ambiguous option: --label" validate-perfetto-proto -i t --label a
	is_trouble "unrecognized argument: b" validate-perfetto-proto -i t --labels=a b
	is_trouble "unrecognized argument: u" validate-perfetto-proto -i t u
	is_trouble "--labels needs a value" validate-perfetto-proto -i t -l -p
	is_trouble "expected a whole number" validate-perfetto-proto -i t -c 1.5
	is_trouble "required: -i/--input" validate-perfetto-proto -p
	run -1 validate-perfetto-proto -i t -l a -s a -c 1 -d 0
	run -1 validate-perfetto-proto -i t -l main -d 0
}

@test "keys are counted on slices, an empty value too, and one without a count must be there" {
	says 0 'Number of entries with note = 1 (expected: 1)
Number of entries with n = 2 (expected: at least 1)' --key-names note n --key-counts 1
	says 1 'Number of entries with "no" = 0 (expected: at least 1)' --key-names '"no"'
	says 1 'Number of entries with n = 2 (expected: 3)' --key-names n --key-counts 3
}

@test "counter names match as SQL's LIKE does, and nothing else in them is special" {
	says 0 "Printing Perfetto Data ['none']
Total value of gpu [0] ( is 1.5
Total value of GPU_%W) is 4.0" -p -m none --counter-names 'gpu [0] (' 'GPU_%W)'
	says 1 'Fail: Counter G.U is not found in the traces
Fail: Counter \ is not found in the traces' --counter-names G.U \\
}

@test "a missing or cut-off trace is trouble, and is never called validated" {
	gzip -dc "$SAMPLE" 2>/dev/null | head -c 20000 >cut.json
	for trace in gone.proto cut.json /dev/null; do
		run -2 validate-perfetto-proto -i "$trace"
		[[ $output != *validated* ]]
	done
}

under_this_awk() {
	{ tsv 'kind|ts|dur|tid|depth|category|name|value|args' &&
		tsv 'slice|170000000000000000'{1..8}'|0|1|0|h|010||{"debug.n":9007199254740993}' \
			'slice|1700000000000000009|0|1|0|h|漢é%s&||' 'counter|1700000000000000010|0||||far|inf|' \
			'counter|1700000000000000010|0||||wide|4294967296|' \
			'counter|1700000000000000010|0||||huge|123456789012345678|'; } >t
	says 0 '' -l 010 -c 08 -d 00
	says 1 'Fail: Mismatched count: 8 vs. 10' -l 010 -c 010 -d 0
	says 1 'Fail: Mismatched count: 8 vs. 9007199254740993' -l 010 -c 9007199254740993 -d 0
	says 1 'Number of entries with n = 8 (expected: 10)' --key-names n --key-counts 010
	LC_ALL=C.UTF-8 says 0 "Printing Perfetto Data ['h', 'a\\'\"&']
| 010                                      |      8 |      0 |
| 漢é%s&                                    |      1 |      0 |
Total value of far is inf
Total value of wide is 4294967296.0
Total value of huge is 1.2345678901234568e+17" -p -m h "a'\"&" --counter-names far wide huge
	validate-perfetto-proto -i t -p --key-names n >said
	grep -q ' ts  *:: 1700000000000000001$' said
	grep -q ' display_value  *:: 9007199254740993$' said
}

@test "leading zeros, large numbers, infinity and UTF-8 come out right under each awk" {
	with_each_awk under_this_awk
}

# by_name STATUS LINES ARGUMENT...: the lines between those on the mode and processor, and the last.
by_name() {
	run "-$1" validate-perfetto-proto -i t "${@:3}"
	[[ ${lines[0]} == 'Perfetto slice validation mode: aggregate-by-name ('* ]]
	diff -u <(printf '%s' "${2:+$2$'\n'}") <(sed '1,2d;$d' <<<"$output")
}

newer_forms() {
	cp ../t ../counters .
	by_name 0 '' -l -1 main -c 1 02
	# shellcheck disable=SC2016
	by_name 0 '' -l '"q, é" \ $(x)' main
	by_name 0 '' -s ai '' absent -c 2 4 0
	by_name 0 '' -m b -l main -c 1
	by_name 1 "Fail: Mismatched count for expected label 'main': got 2, expected 1" -l main -1 -c 1 5
	by_name 1 "Fail: No slice found for expected label 'mai'" -l main mai
	by_name 1 "Fail: No slice found for expected label '-1.0'" -l -1.0
	by_name 1 "Fail: No slice found for expected label '\\\\'" -s "\\\\"
	run -1 validate-perfetto-proto -i t -l main -c 1 2
	[[ $output == *'one count per label' ]]

	cp counters t
	says 1 'Fail: Counter idle is not found in the traces' --counter idle
	says 0 "Printing Perfetto Data []
Tracks matching 'IDLE': 1
Tracks matching 'sent': 2" -p --counter-names IDLE sent --counter-names-presence-only
	says 1 "Fail: No counter tracks matching 'x' found in the traces" --counter-names-p --counter-names x
	says 0 '' --counter-names good --check-counter-pairing
	says 1 "Fail: Counter track 'sent' has 1 entries (expected even number for paired start/end)
Fail: Counter track 'sent' has 1 entries (expected even number for paired start/end)
Fail: Counter track 'open' last value is 3.0 (expected 0 for end marker)" --check --counter-names sent good open
	is_trouble 'takes no value' validate-perfetto-proto -i t --check-counter-pairing=1
}

@test "labels without depths or counts, and counters that are paired or only present, under each awk" {
	tsv 'ts|pid|name|value' '1|1|idle|0' '2|1|good|5' '3|1|good|0' '4|1|sent|1' '5|2|sent|0' '6|1|open|0' '7|1|open|3' |
		trace-cut -a 'kind="counter"' dur=0 'depth=""' 'category=""' 'tid=""' >counters
	with_each_awk newer_forms
}
