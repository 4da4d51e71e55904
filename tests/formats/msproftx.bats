#!/usr/bin/env bats
load ../lib/helpers

setup_file() {
	python3 "$TESTS/gen/msproftx.py" "$BATS_FILE_TMPDIR/PROF"
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" && cp -R "$BATS_FILE_TMPDIR/PROF" .
}

@test "marks have Unix time, and those on a device take their name from the host" {
	trace-dump PROF | trace-cut kind,ts,dur,process,tid,device,track,name,link |
		is_tsv 'kind|ts|dur|process|tid|device|track|name|link' \
			'slice|1760000000001001000|80000|train|41||Thread 41|load|' \
			'instant|1760000000001002000|0|train|41||Thread 41|ready|launch>2' \
			'slice|1760000000001003000|30000|train|41||Thread 41|forward|launch>1' \
			'instant|1760000000001003000|0|train||2|Stream 3|ready|launch<2' \
			'slice|1760000000001004000|30000|train||2|Stream 3|forward|launch<1'
}

@test "ticks, segments and pairing agree with a model, from databases and from raw slices" {
	property prof_folder
}

@test "a clock is never guessed" {
	try() {
		rm -rf P && cp -R PROF P
		eval "$1"
		is_trouble "$2" trace-dump P
	}
	try 'rm P/host/start_info' 'P/host/start_info: No such file or directory; without it ticks cannot be turned into time'
	try 'rm P/host/info.json' 'P/host/info.json: No such file'
	try 'rm P/device_2/dev_start.log.2' 'P/device_2/dev_start.log.2: No such file'
	try 'sed -i /cntvct:/d P/host/host_start.log' 'P/host/host_start.log: cntvct is missing'
	try 'sed -i s/Frequency/Speed/ P/host/info.json' 'info.json: CPU[0].Frequency is missing'
	try 'sed -i s/100.000000/fast/ P/host/info.json' 'CPU[0].Frequency is not a number'
	try 'sed -i s/\"50\"/\"0\"/ P/device_2/info.json.2' 'info.json.2: hwts_frequency is not above 0'
	try 'rm -r P/host/sqlite && truncate -s -1 P/host/data/*slice_10' 'slice_10: cut off inside a record'
	try 'sqlite3 P/host/sqlite/msproftx.db "ALTER TABLE MsprofTxEx DROP mark_id"' 'msproftx.db: the table MsprofTxEx has no column mark_id'
	try 'rm -r P/*/sqlite P/*/data' 'P: holds no msproftx or mstx marks'
	is_trouble 'has times in ticks and no clock; name its PROF_* folder' trace-dump PROF/host/sqlite/msproftx.db
}

@test "compressed databases read the same" {
	trace-dump PROF >wanted
	rm -r PROF/*/data
	gzip PROF/device_2/sqlite/*.db && zstd -q --rm PROF/host/sqlite/*.db
	trace-dump PROF | cmp - wanted
}

@test "settings saved on Windows read the same" {
	trace-dump PROF >wanted
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' PROF/*/{info.json,start_info,host_start.log}*
	trace-dump PROF | cmp - wanted
}

@test "other vendors' ranges come out in the same form" {
	tsv 'kind|ts|dur|pid|tid|device|track|class|name|link' 'slice|1500|20|7|8|||range|load|' 'slice|1501|5|7|8|||api|call|' \
		'instant|1600|0|7|main|||range|mark|launch>4' 'slice|1700|1|7||0|stream 9 (ranges)|range|load|launch<4' >records
	tx-format -t tx-summary records | tr -d '\t\r' | sed 1d |
		is_tsv '7,8,N/A,push/pop,N/A,N/A,1.500,1.520,N/A,load,default,N/A' '7,main,N/A,marker,N/A,N/A,1.600,1.600,N/A,mark,default,4'
	[ "$(tx-format -t tx-timeline records | jq -c 'map(select(.ph == "X") | [.tid, .dur])')" = '[[8,0.02],["main",0]]' ]
	[ "$(tx-format -t tx-device-timeline records | jq -c '.[3:] | map([.name, .tid])')" = '[["load",9],["MsTx_4",9]]' ]
	[ "$(head -n 1 records | tx-format -t tx-device-timeline)" = '[]' ]
	tsv 'slice|1800|1|7||1|stream 9|range|load|' >>records
	is_trouble "pick one with trace-where 'device == 0'" tx-format -t tx-device-summary records
}

@test "two streams of slices do not mingle, and none is passed over for being compressed" {
	rm -r PROF/*/sqlite
	cd PROF/host/data
	cp aging.additional.msproftx.slice_2 unaging.additional.msproftx.slice_2
	cp aging.additional.msproftx.slice_10 unaging.additional.msproftx.slice_10
	sed -i 's/$/\r/' ./*hash_dic*
	cd ../../..
	gzip -k PROF/device_2/data/*
	trace-dump PROF | trace-where 'has(tid)' | trace-cut name,dur,d=args.domain | uniq -c | tr -s ' ' |
		is_tsv ' 1 name|dur|d' ' 2 load|80000|' ' 2 ready|0|model:a' ' 2 forward|30000|model:a'
	rm PROF/device_2/data/*_0
	is_trouble 'ts_track.data.2.slice_0.gz: is compressed' trace-dump PROF
}

@test "a cut in the settings, and a tick that is too large, give no wrong time" {
	cp -R PROF P
	truncate -s -2 P/device_2/dev_start.log.2
	trace-dump P 2>&1 >/dev/null | grep 'dev_start.log.2: warning: the last line is not ended'
	cp PROF/device_2/dev_start.log.2 P/device_2
	printf '{"collectionTimeBegin": "1760000000000000", "clockMonotonicRaw": 70' >P/host/start_info
	is_trouble 'P/host/start_info: cut off, or not JSON' trace-dump P
	rm -r PROF/*/sqlite
	printf '\377\377\377\377\377\377\377\377' | dd of=PROF/device_2/data/ts_track.data.2.slice_0 bs=8 seek=1 conv=notrunc 2>/dev/null
	is_trouble 'slice_0: the record that ends at byte 40 has a time of 2^63 ticks or more' trace-dump PROF
}

@test "a range without an end never ended, and a marker needs none" {
	sqlite3 PROF/host/sqlite/msproftx.db 'UPDATE MsprofTxEx SET end_time = NULL'
	trace-dump PROF | trace-where 'has(tid)' | trace-cut kind,dur,name |
		is_tsv 'kind|dur|name' 'slice|80000|load' 'instant|0|ready' 'slice||forward'
}
