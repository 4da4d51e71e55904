#!/usr/bin/env bats
# An option means one thing in every command, and scripts read options as filters do.
load ../lib/helpers

# Records of command, letter, name and value, from each --help. Left out are the older names, and
# the drop-ins whose flags are their vendors'.
setup_file() {
	export OPTIONS=$BATS_FILE_TMPDIR/options
	tsv 'command|letter|name|value' >"$OPTIONS"
	for path in "$BUILD"/bin/*; do
		case ${path##*/} in *.* | da-16b | rocpd-time-window | validate-perfetto-proto) continue ;; esac
		"$path" --help | sed -nE "/an older name of/d; s/^  (-(.),|   ) --([a-z-]+)=?([^ ]*) .*/${path##*/}\t\2\t\3\t\4/p"
	done >>"$OPTIONS"
}

# Each kind of record, on these columns.
distinct() {
	trace-cut -a dur=1 | trace-stat -g "$1" | trace-sort -k "$1" | trace-cut "$1"
}

@test "a letter stands for one name, but for trace-bin's -n" {
	trace-where 'has(letter)' "$OPTIONS" | distinct letter,name | trace-where 'letter == prev(letter)' |
		is_tsv 'letter|name' 'n|limit'
	trace-where 'letter == "n" && name != "limit"' "$OPTIONS" | cut -f 1 | is_tsv command trace-bin
}

# Before adding a line here, see that the commands mean the same by it.
@test "the names that commands share are these, each with one letter and one kind of value" {
	shared=$(cut -f 3 "$OPTIONS" | sort | uniq -d | paste -sd '|')
	trace-where "name ~ \"^($shared)\$\"" "$OPTIONS" | distinct name,letter,value | is_tsv 'name|letter|value' \
		'buffer-size|S|size' 'by||key' 'capture||file' 'comm||regex' 'device||n' 'device||name' \
		'during||name' 'each||' 'end|e|bound' 'end-marker||name' 'group|g|cols' 'html||' \
		'ignore-case|i|' 'joblog||file' 'jobs|j|n' 'joint||' 'key|k|cols' 'launched||' 'limit|n|n' 'merge|m|' 'nth||n' 'pipelines||' 'quiet|q|' \
		'records||' 'repeats||' 'resume||' 'retries||n' 'salvage||' 'se||n' 'section||' 'sshlogin||logins' 'sshloginfile||file' \
		'stack||' 'start|s|bound' 'start-marker||name' 'step||regex' 'svg||' 'to|t|format' \
		'value||cols' 'value||expr'
}

@test "the older names do what the present ones do" {
	tsv 'ts|dur|name' '0|20|Step#1' '20|5|Step#2' | trace-depth --stack >in
	for names in 'trace-depth --count --tally' 'trace-bin --width=10 --bin-width=10' \
		'tx-format --merge --ignore-numbers -tfolded' 'tx-format --rows=1 --limit=1 -tmarkdown' \
		'tx-format --rows=0 --limit=all -thtml'; do
		read -r command older present more <<<"$names"
		"$command" "$older" ${more:+"$more"} in >out
		"$command" "$present" ${more:+"$more"} in | cmp - out
	done
}

@test "tx-format -n cuts a table and says so, and a format that it cannot cut refuses it" {
	tsv name a b c >in
	tx-format -n 2 in | is_tsv name a b 'The first 2 of 3 records.'
	tx-format -n 3 in | cmp - in
	tx-format --rows 2 in | cmp - in
	is_trouble '-t csv takes no --limit' tx-format -t csv -n 2 in
	is_trouble '1 or more, or all' tx-format -n 0 in
}

@test "a script takes options after operands, and values attached or apart" {
	tsv 'ts|dur|name' '0|9|a' '9|5|b' | tx-format -t chrome >in
	trace-report -n 1 in >wanted
	run -1 grep -w b wanted
	trace-report in -n1 | cmp - wanted
	trace-report --limit=01 -- in | cmp - wanted
	trace-report -n 08 in | grep -w b
	cp in ./-dash
	trace-lint in -dash --records | cut -f 1 | is_tsv source
}

@test "a script names a faulty option" {
	is_trouble '--html takes no value' trace-report --html=yes
	is_trouble 'unknown option --htm;' trace-report --htm=yes
	is_trouble 'unknown option -x' trace-stages in -x
	is_trouble '--comm needs a value' trace-lint in --comm
	is_trouble "--jobs 'many': expected a whole number" trace-ranks -jmany in
	is_trouble 'at most 18 digits' trace-report -n 99999999999999999999
}

@test "on a closed pipe each script ends quietly, also if SIGPIPE was ignored" {
	tsv 'ts|dur|name' '1|9|a' '20||open' | tx-format -t chrome >in
	trace-gate record base in
	{ printf '\012' && head -c 319 /dev/zero; } >spm.bin
	python3 -c 'import os, subprocess, sys
reading, writing = os.pipe()
os.close(reading)
for command in sys.argv[1:]:
    done = subprocess.run(command.split(), stdout=writing, stderr=subprocess.PIPE,
                          restore_signals=False)
    assert done.returncode in (2, 141) and not done.stderr, done' \
		'trace-report in' 'trace-lint in' 'trace-lint --records in' 'trace-gate check -t tap base in' \
		'trace-gate check --records base in' "trace-stages --records $SAMPLE" 'trace-ranks --help' \
		'trace-lint --version' 'rocpd-time-window -i in --start 1%' 'validate-perfetto-proto -p -i in' \
		'da-16b -b spm.bin' 'da-16b -h'
}
