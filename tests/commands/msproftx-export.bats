#!/usr/bin/env bats
load ../lib/helpers
load ../lib/awks

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" && python3 "$TESTS/gen/msproftx.py" PROF
}

@test "msproftx-export writes msprof's four files, also where a fuller form lies beside the marks" {
	python3 "$TESTS/gen/ascend.py" PROF/msprof_20250101000000.db
	msproftx-export -o 'out put' PROF >written
	diff written <(printf 'out put/%s\n' {device_2,host}.{summary.csv,timeline.json})
	cd 'out put'
	diff host.summary.csv <(printf '%b\r\n' \
		'pid,tid,category,event_type,payload_type,payload_value,Start_time(us),End_time(us),message_type,message,domain,mark_id' \
		'40,41,6,push/pop,1,99,1760000000001001.000\t,1760000000001081.000\t,0,load,N/A,N/A' \
		'40,41,N/A,marker,N/A,N/A,1760000000001002.000\t,1760000000001002.000\t,N/A,ready,model:a,2' \
		'40,41,N/A,start/end,N/A,N/A,1760000000001003.000\t,1760000000001033.000\t,N/A,forward,model:a,1')
	diff device_2.summary.csv <(printf '%b\r\n' 'index_id,start_time(us),end_time(us)' \
		'2,1760000000001003.000\t,1760000000001003.000\t' '1,1760000000001004.000\t,1760000000001034.000\t')
	[ "$(jq -c 'map(.name)' host.timeline.json)" = '["process_name","thread_name","thread_sort_index","load","forward","ready"]' ]
	grep -qF '{"name": "forward", "pid": 40, "tid": 3, "ts": "1760000000001004.000", "dur": 30.0, "args": {"Physic Stream Id": 3, "Task Id": 10}, "ph": "X"}' device_2.timeline.json
	grep -qF '{"name": "MsTx_1", "ph": "f", "id": "1", "ts": "1760000000001004.000", "cat": "MsTx", "pid": 40, "tid": 3, "bp": "e"}]' device_2.timeline.json
}

@test "msproftx-export writes nothing for a folder that it cannot read" {
	rm PROF/device_2/start_info.2
	is_trouble 'start_info.2: No such file' msproftx-export -o out PROF
	[ ! -e out ]
	is_trouble 'it has no host/' msproftx-export .
}

@test "any text survives in the exports, and none becomes a formula" {
	sqlite3 PROF/host/sqlite/msproftx.db "UPDATE MsprofTxEx SET message = 'a,\"b\"' || char(10, 9, 27, 92, 128512) || x'ff' WHERE mark_id = 1; UPDATE MsprofTx SET message = '=1+1'"
	msproftx-export PROF 2>/dev/null
	python3 - <<-'EOF'
		import csv, json
		text = 'a,"b"\n\t\x1b\\\U0001f600\ufffd'
		rows = csv.DictReader(open("host.summary.csv", newline="", encoding="utf-8"))
		assert [row["message"] for row in rows] == ["'=1+1", "ready", text]
		for name in "host", "device_2":
		    assert text in [event["name"] for event in json.load(open(name + ".timeline.json", encoding="ascii"))]
	EOF
}

under_this_awk() {
	msproftx-export -o out ../PROF
	diff -r ../wanted out
}

@test "the files are the same under each awk" {
	msproftx-export -o wanted PROF
	with_each_awk under_this_awk
}
