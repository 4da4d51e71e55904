#!/usr/bin/env bats
# tracepipe-limits(7): input at a limit is read, and input past it is refused at once.
load ../lib/helpers

# One second of processor time, which a busy machine does not stretch, and 1 GiB of memory.
capped() (
	if [ -z "${TRACEPIPE_SANITIZED-}${TRACEPIPE_EMULATED-}" ]; then
		ulimit -t 1 -v 1048576
	fi
	exec "$@"
)

is_refused() {
	is_trouble "$1" capped "${@:2}"
}

# repeat COUNT TEXT
repeat() {
	awk -v count="$1" 'BEGIN { while (count--) printf "%s", ARGV[1]; exit }' "$2"
}

# That start, and then a line that never ends.
endless() {
	printf '%b' "$1"
	tr '\0' x </dev/zero 2>/dev/null
}

perfetto() {
	python3 "$TESTS/gen/oversize.py" "$@"
}

EVENT='"ph": "X", "pid": 1, "ts": 1, "dur": 1'

@test "a line of records may have 64 MiB" {
	[ "$({ echo name && head -c $((64 << 20)) < <(endless '') && echo; } | capped trace-cut name | wc -c)" -eq $(((64 << 20) + 6)) ]
	is_refused '-:2: line is longer than 64 MiB' trace-cut ts < <(endless 'ts\n')
	is_refused '-:1: line is longer than 64 MiB' trace-sort < <(endless '')
	is_refused '-:2: line is longer than 64 MiB' trace-dump < <(endless 'ts\n')
	is_refused '-:2: line is longer than 64 MiB' trace-dump < <(endless 'ts\n' | zstd -1 2>/dev/null)
	is_refused '-:2: line is longer than 64 MiB' trace-dump < <(endless '{"ts":1}\n{"ts":"')
}

@test "a table may have 4096 columns" {
	{ printf 'ts\t' && seq -s $'\t' 4095; } >most.tsv
	capped trace-cut -x ts most.tsv | cmp - <(seq -s $'\t' 4095)
	sed 's/$/\tmore/' most.tsv >more.tsv
	is_refused 'more.tsv:1: more than 4096 columns' trace-cut ts more.tsv
	is_refused 'more.tsv:1: more than 4096 columns' trace-dump more.tsv
	repeat 5000 $'ts\tdur\r' >old-mac.tsv
	is_refused 'old-mac.tsv:1: lines end in CR alone' trace-cut ts old-mac.tsv
	is_refused '-:1: lines end in CR alone' trace-cut ts < <(cat old-mac.tsv)
	is_refused '-:2: 1000001 fields, but the header has 1' trace-cut ts < <(echo ts && repeat 1000000 $'\t' && echo)
	is_refused 'more than 4096 columns' trace-dump < <(echo "{\"ts\":1$(printf ',"%d":1' $(seq 4096))}")
}

@test "a row of CSV may have 8 MiB and 4096 cells" {
	is_refused '-:2: the row is longer than 8 MiB' trace-dump < <(endless 'ts,name\n1,')
	is_refused '-:2: the row is longer than 8 MiB, or a quote is never closed' \
		trace-dump < <(printf 'ts,name\n1,"' && yes 'a line inside the quotes')
	is_refused '-:2: the row has more than 4096 cells' trace-dump < <(echo ts,name && seq -s , 100000)
	is_refused '-:2: the row is longer than 8 MiB' \
		trace-dump < <(endless 'Kind,Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp\nKERNEL_DISPATCH,')
}

@test "an event in JSON may have 16 MiB" {
	{ printf '[{%s, "name": "' "$EVENT" && head -c 16000000 < <(endless '') && echo '"}]'; } >most.json
	[ "$(capped trace-dump most.json | tail -n 1 | cut -f 14 | wc -c)" -eq 16000001 ]
	{ head -c -4 most.json && head -c 777216 < <(endless '') && echo '"}]'; } >more.json
	is_refused 'more.json:byte 1: an event is longer than 16 MiB' trace-dump more.json
	is_refused '-:byte 1: an event is longer than 16 MiB' trace-dump < <(endless "[{$EVENT, \"name\": \"")
	is_refused '-:byte 1: an event is longer than 16 MiB' trace-dump < <(printf '[{"args": [' && yes 1234567,)
	is_refused 'longer than 16 MiB' trace-dump < <(endless '{"')
}

@test "JSON may nest 500 deep" {
	nested() {
		echo "{\"a\":$(repeat $(($1 - 1)) '[')$(repeat $(($1 - 1)) ']')}"
	}
	echo "[{$EVENT, \"args\": $(nested 500)}]" | capped trace-dump | trace-cut args | is_tsv args "$(nested 500)"
	for depth in 501 100000; do
		is_refused 'JSON is nested more than 500 deep' trace-dump <<<"[{$EVENT, \"args\": $(nested $depth)}]"
		is_refused 'JSON is nested more than 500 deep' trace-dump <<<$'{"ts":1,"args":{}}\n'"{\"args\":$(nested $depth)}"
	done
}

@test "JSON that is only skipped may nest to any depth" {
	deep="$(repeat 100000 '[')$(repeat 100000 ']')"
	capped trace-dump <<<"{\"a\": $deep, \"traceEvents\": [{$EVENT}]}" | trace-cut ts | is_tsv ts 1000
	tsv args "{\"a\":$deep,\"b\":7}" | capped trace-cut b=args.b | is_tsv b 7
}

@test "a Perfetto packet may have 64 MiB" {
	is_refused 'cut off inside a packet' trace-dump < <(perfetto packet $((64 << 20)))
	is_refused 'a packet is longer than 64 MiB' trace-dump < <(perfetto packet $(((64 << 20) + 1)) && endless '')
	is_refused 'a packet is longer than 64 MiB' trace-dump < <(perfetto packet -1)
}

@test "a compressed Perfetto packet may expand to 64 MiB, and only once" {
	perfetto inflated 64 | capped trace-dump | trace-cut ts | is_tsv ts
	is_refused 'it expands to more than 64 MiB' trace-dump < <(perfetto inflated 65)
	is_refused 'a compressed packet holds another' trace-dump < <(perfetto twice-compressed 1)
}

@test "Perfetto annotations may nest 100 deep and make 32 MiB of args" {
	for form in nesting old-nesting; do
		perfetto $form 100 | capped trace-dump | grep -qF '[0][0]":1}'
		is_refused 'annotations are nested more than 100 deep' trace-dump < <(perfetto $form 101)
	done
	is_refused 'annotations are longer than 32 MiB' trace-dump < <(perfetto annotations 100000)
}

@test "a Perfetto event may have 1 MiB of categories and 65536 ids of a kind" {
	perfetto categories 15 | capped trace-dump | trace-cut name | is_tsv name big
	is_refused 'categories are longer than 1 MiB' trace-dump < <(perfetto categories 60000)
	is_refused 'more than 65536 ids of one kind' trace-dump < <(perfetto flows 65537)
}

@test "rocprof may list 4096 agents" {
	is_refused '-:4098: more than 4096 agents' trace-dump < <(echo Node_Id,Logical_Node_Id,Agent_Type && seq 5000 | sed 's/.*/&,&,GPU/')
}

@test "a line of an SPM dump is a word, however long it goes on" {
	is_refused 'is not a word of four hex digits' spm-extract < <(endless '')
}

@test "a file may be compressed four times over, with a zstd window of 128 MiB" {
	echo "[{$EVENT}]" | gzip | zstd --long=27 | gzip | zstd >four
	capped trace-dump four | trace-cut ts | is_tsv ts 1000
	is_refused '-: is compressed more than 4 times over' trace-dump < <(gzip <four)
	# The header of a frame whose window is 2 GiB.
	is_refused 'pipe the file through zstd -dc --long=31' trace-dump < <(printf '\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00')
}

@test "an expression may nest 1000 deep" {
	tsv ts 1 >one.tsv
	capped trace-cut "x=$(repeat 999 '(')ts$(repeat 999 ')')" "y=$(repeat 1000 ts+)1" one.tsv | is_tsv 'x|y' '1|1001'
	for opening in '(' - '!' 'abs(' 'ts>1?1:' 'ts>1?'; do
		is_refused 'nested more than 1000 deep' trace-where -- "$(repeat 10000 "$opening")" one.tsv
	done
	is_refused 'more than 1000 operators deep' trace-cut "x=$(repeat 1001 ts+)1" one.tsv
	is_refused 'more than 1000 operators deep' trace-cut "x=min($(repeat 10000 1,)1)" one.tsv
}

@test "an expression's value may be as long as a line, or fill 128 bits" {
	{ echo name && repeat 100000 x && echo; } >long.tsv
	is_refused "long.tsv:2: the expression's value is longer than a line may be" \
		trace-cut 'x=replace(name, "x", name)' long.tsv
	is_refused 'does not fit 128 bits' trace-cut 'x=ts*ts*ts' < <(tsv ts 9000000000000000000)
}

@test "a regular expression may nest 100 deep, and have 2000 operators with its repeats written out" {
	tsv name kernel_0500 '((' >names.tsv
	capped trace-where "name ~ \"^($(seq -f kernel_%04g -s '|' 1000))\$\"" names.tsv | is_tsv name kernel_0500
	capped trace-where "name ~ \"$(repeat 100 '(')[0-9]{2,4}$(repeat 100 ')')\"" names.tsv | is_tsv name kernel_0500
	capped trace-where "name ~ \"$(repeat 101 '[[:digit:](]?\(?')^\(\"" names.tsv | is_tsv name '(('
	is_refused 'nested more than 100 deep' trace-where "name ~ \"$(repeat 30000 '(')\"" names.tsv
	for regex in '((a{255}){255}){255}' "a$(repeat 30 +)" "$(seq -s '|' 16000)"; do
		is_refused 'too large: over 2000 operators' trace-where "name ~ \"$regex\"" names.tsv
	done
	is_refused 'too large' trace-dump --comm 'a{30000}{30000}' "$SAMPLE"
}

@test "a regular expression may match nothing in 100 ways where it has an anchor or an empty loop" {
	tsv name ab >names.tsv
	for regex in '(||){40}*' '(||){40}()*' '(a?|b?){40,}' '(\\b){60}' '(^|$|\\b|\\B)*' '(a|$){200}b' \
		'((a\\B)*.*){200}' '(\\<(){200}){3,}' '()(\\1\\1)*'; do
		is_refused 'can match nothing in too many ways' trace-where "name ~ \"$regex\"" names.tsv
	done
	for regex in '(a*)*b' '(a?|b?){40}' '^(a?|b?){6}$' '(^|,)*a' '^(\\w*,?)*$' '(a)\\1*b' \
		"$(seq -f '\\bk%g\\b' -s '|' 200)|^ab$" "($(seq -f '^k%g$' -s '|' 200))?ab"; do
		capped trace-where "name ~ \"$regex\"" names.tsv | is_tsv name ab
	done
}

@test "trace-bin refuses bins that would cut a slice into many millions" {
	is_refused '-:2: ' trace-bin -w 1 < <(tsv 'ts|dur' '0|1000000000000')
}
