#!/usr/bin/env bats
load ../lib/helpers

@test "trace-stages labels interleaved micro-batches, and gives transfers and the bubble to them" {
	# Forward passes at 0, 100, 200 and 300, each of two operators; the last two go backward first.
	awk 'BEGIN {
		print "ts\tdur\tpid\tdevice\tclass\tname\tlink\targs"; split("700 800 500 600", back, " ")
		for (i = 0; i < 8; i++) {
			printf "1700000000000000%03d\t10\t1\t\top\tf\tfwdbwd>%d\t\n", int(i / 2) * 100 + i % 2 * 40, i
			printf "1700000000000000%03d\t30\t1\t\top\tb\tfwdbwd<%d\t\n", back[int(i / 2) + 1] + 60 - i % 2 * 60, i
		}
		print "1700000000000000060\t5\t1\t0\tcomm\tk\t\t{\"collective\":\"send\"}"
		print "1700000000000000070\t5\t1\t0\tcomm\tk\t\t{\"collective\":\"recv\"}"
	}' | trace-cut -a 'source="a"' rank=0 >in
	trace-stages --records in | trace-window -z | trace-cut name,batch,ts,dur >stages
	trace-where 'name != "bubble"' stages | is_tsv 'name|batch|ts|dur' 'forward|0|0|50' 'send|0|60|5' 'recv|1|70|5' \
		'forward|1|100|50' 'forward|0|200|50' 'forward|1|300|50' 'backward|0|500|90' 'backward|1|600|90' 'backward|0|700|90' 'backward|1|800|90'
	trace-where 'name == "bubble"' stages | trace-stat | cut -f 2,3 | is_tsv 'count|total' '7|330'
}

@test "trace-stages says what a trace without backward passes lacks" {
	echo '[{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":1,"ts":1,"dur":1}]' |
		trace-stages --records 2>said | cut -f 8 | is_tsv name
	grep -q 'no fwdbwd links' said
}

@test "each process has its own micro-batches, and a receive with no pass after it has none" {
	tsv 'ts|dur|pid|device|class|name|link|args' '0|10|1||op|f|fwdbwd>1|' '5|10|2||op|f|fwdbwd>2|' \
		'10|10|1||op|b|fwdbwd<1|' '30|5|1|0|comm|k||{"collective":"recv"}' '40|10|2||op|b|fwdbwd<2|' |
		trace-cut -a 'source="a"' rank=0 >in
	trace-stages --records in | trace-cut pid,name,batch,ts,dur | is_tsv 'pid|name|batch|ts|dur' \
		'1|forward|0|0|10' '2|forward|0|5|10' '1|backward|0|10|10' '2|bubble|0|15|25' '1|recv||30|5' '2|backward|0|40|10'
}
