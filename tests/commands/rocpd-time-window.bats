#!/usr/bin/env bats
load ../lib/helpers
load ../lib/awks

CALLS='"Domain","Function","Process_Id","Thread_Id","Correlation_Id","Start_Timestamp","End_Timestamp"'

@test "rocpd-time-window is exact at Unix times, and tells a marker from a call" {
	printf '%s\n' "$CALLS" HIP_RUNTIME_API,go,1,1,1,1766660000000000001,1766660000000000101 \
		MARKER_CORE_API,go,1,1,2,1766660000000000026,1766660000000000051 >calls.csv
	rocpd-time-window -i calls.csv --start-marker go --end=50% | is_tsv \
		'#  Initial time bounds: 1766660000000000001 : 1766660000000000101 nsec (delta=100 nsec)' \
		'# Windowed time bounds: 1766660000000000026 : 1766660000000000051 nsec (delta=25 nsec)' \
		'# Time windowing reduced the duration by  75.00%'
	run -0 rocpd-time-window -i calls.csv --end 1766660000000000050.9
	[[ $output == *'keeps nothing'*'by 100.00%' ]]
	rocpd-time-window -i - --start 90% --inclusive no <calls.csv | tail -n 1 | grep 'by   0.00%'
	is_trouble "no marker is named 'stop'" rocpd-time-window -i calls.csv --end-marker stop
	is_trouble 'either --end or --end-marker' rocpd-time-window -i calls.csv --end 5% --end-marker go
	is_trouble 'No such file' rocpd-time-window -i absent.db --start 5%
	is_trouble 'no timing data' rocpd-time-window -i - --start 5% <<<"$CALLS"
}

@test "messages name the input, and --nth picks among markers of one name" {
	tsv 'kind|ts|dur|class|name' 'slice|0|10|range|go' 'slice|60|20|range|go' 'slice|90||op|hung' |
		trace-cut -a 'device=""' >'a"\b'
	is_trouble "'go' occurs 2 times; pick one with --nth" rocpd-time-window -i 'a"\b' --start-marker go
	grep -q ': a"\\*b: ' trouble.err
	rocpd-time-window -i 'a"\b' --start-marker go --nth 2 | is_tsv \
		'#  Initial time bounds: 0 : 90 nsec (delta=90 nsec)' '# Windowed time bounds: 60 : 80 nsec (delta=20 nsec)' \
		'# Time windowing reduced the duration by  77.78%'
}

under_this_awk() {
	tsv 'ts|dur' '1766660000000000001|3000000001' '1766660008000000003|2' | trace-cut -a 'kind="slice"' 'device=""' 'class=""' 'name=""' >in
	rocpd-time-window -i in --end 50% | is_tsv \
		'#  Initial time bounds: 1766660000000000001 : 1766660008000000005 nsec (delta=8000000004 nsec)' \
		'# Windowed time bounds: 1766660000000000001 : 1766660003000000002 nsec (delta=3000000001 nsec)' \
		'# Time windowing reduced the duration by  62.50%'
}

@test "spans past 32 bits come out right under each awk" {
	with_each_awk under_this_awk
}

SET=_0000c0de_0000_7000_8000_000000004100

# rocpd PATH [SHAPE [PID [FIRST_TIME]]]: four steps with counters.
rocpd() {
	PYTHONPATH=$TESTS/gen python3 -c 'import sys, rocm
path, shape, pid, now = sys.argv[1:]
rocm.write_rocpd(path, rocm.run(4, now=int(now)), shape, int(pid), counters=True)' \
		"$1" "${2:-3}" "${3:-4100}" "${4:-1766660000123456789}"
}

events() {
	trace-cut kind,ts,dur,pid,device,name,args | sort
}

@test "-o writes a database that reads as the window of the records, in each shape of the schema" {
	for shape in 3 4.0.0 4.1.0; do
		rocpd "$shape.db" "$shape"
		for overlap in '' --overlap; do
			inclusive=${overlap:+false}
			rocpd-time-window -i "$shape.db" --start-marker 'step 1' --end 70% --inclusive "${inclusive:-true}" -o out.db
			trace-dump "$shape.db" | trace-window --start-marker 'step 1' -e 70% \
				${overlap:+"$overlap"} | events >wanted
			[ "$(wc -l <wanted)" -gt 20 ]
			trace-dump out.db | events | diff - wanted
			# Each record has one event, and each kernel two counter readings.
			sqlite3 out.db "SELECT count(*) + 1 FROM rocpd_event$SET" | is_tsv "$(wc -l <wanted)"
			sqlite3 out.db "SELECT count(*) - 2 * (SELECT count(*) FROM rocpd_kernel_dispatch$SET) FROM rocpd_pmc_event$SET;
				SELECT count(*) FROM rocpd_arg$SET WHERE event_id NOT IN (SELECT id FROM rocpd_event$SET)" | is_tsv 0 0
		done
	done
	rocpd-time-window -i 4.0.0.db --start 1 --end 2 -o out.db
	# Four timestamps belong to no row of the input, so no window takes them away.
	sqlite3 out.db "SELECT count(*) FROM rocpd_"{timestamp,event,region}"$SET" | is_tsv 4 0 0
}

@test "several inputs share one window, and one view of each table" {
	rocpd 'a?%41 #.db' 3 4100 1000000
	rocpd b.db 3 4200 900000
	sqlite3 'a?%41 #.db' "CREATE VIEW rocpd_region AS SELECT * FROM rocpd_region$SET;
		CREATE VIEW processes AS SELECT DISTINCT guid FROM rocpd_region"
	rocpd-time-window -i 'a?%41 #.db' b.db --start-marker 'step 2' --nth 1 -o file:out.db
	trace-dump -- 'a?%41 #.db' b.db | trace-sort -k ts | trace-window --joint --start-marker 'step 2' --nth 1 | events >wanted
	trace-dump file:out.db | events | diff - wanted
	sqlite3 ./file:out.db 'SELECT count(*) FROM processes' | is_tsv 2
}

@test "inputs are untouched, also with a log beside them, whose rows are copied" {
	mkdir in
	rocpd in/a.db
	sqlite3 in/a.db 'PRAGMA journal_mode = WAL'
	kernels_are() {
		cksum in/* >before
		rocpd-time-window -i in/a.db -o out.db
		cksum in/* | diff - before
		sqlite3 out.db "SELECT count(*) FROM rocpd_kernel_dispatch$SET" | is_tsv "$1"
	}
	kernels_are 32
	sqlite3 in/a.db '.dbconfig no_ckpt_on_close on' "DELETE FROM rocpd_kernel_dispatch$SET WHERE id > 30"
	[ -s in/a.db-wal ]
	kernels_are 30
	rm in/a.db-shm
	kernels_are 30
}

@test "a failure leaves no output, and an older one as it was" {
	rocpd a.db
	rocpd v4.db 4.0.0 4200
	gzip -k a.db
	ln -s a.db link.db
	cp a.db copy.db
	cp a.db unknown.db
	sqlite3 unknown.db "CREATE TABLE rocpd_note$SET (about REFERENCES rocpd_region$SET (id)); INSERT INTO rocpd_note$SET VALUES (1)"
	python3 "$TESTS/gen/rocm.py" rpd a.rpd
	mkdir to
	echo older >to/out.db
	refused() { is_trouble "$1" rocpd-time-window --start 50% -o to/out.db -i "${@:2}"; }
	refused 'a.rpd: is no rocpd database' a.db a.rpd
	refused 'not compressed' a.db.gz
	refused 'plain files' -
	refused 'give each recording once' a.db copy.db
	refused 'each version of the schema' a.db v4.db
	refused 'refers to rows outside the window' unknown.db
	refused 'no marker is named' a.db --end-marker absent
	refused 'is an input' a.db -o link.db
	refused 'to: is not a plain file' a.db -o to
	refused 'cannot make a file' a.db -o absent/out.db
	refused 'at most 500' a.db{,}{,,,,}{,,,,}{,,,,}{,,}
	echo log >to/out.db-wal
	refused 'the output is in use' a.db
	grep -r '' to | sort | is_tsv to/out.db-wal:log to/out.db:older
}

@test "events go with their rows whatever their ids: huge, negative, or written as text" {
	rocpd a.db
	rocpd-time-window -i a.db --start 30% --end 70% -o out.db
	sqlite3 out.db "SELECT stack_id, correlation_id FROM rocpd_event$SET ORDER BY 1, 2" >wanted
	[ "$(wc -l <wanted)" -lt "$(sqlite3 a.db "SELECT count(*) FROM rocpd_event$SET")" ]
	for new in 'ID + 4294967280' '-ID' 'ID * 1000000' "ID || ''"; do
		cp a.db b.db
		for table in region sample kernel_dispatch memory_{copy,allocate} arg pmc_event; do
			echo "UPDATE rocpd_$table$SET SET event_id = ${new/ID/event_id};"
		done | sqlite3 b.db
		sqlite3 b.db "UPDATE rocpd_event$SET SET id = ${new/ID/id}"
		rocpd-time-window -i b.db --start 30% --end 70% -o out.db
		sqlite3 out.db "SELECT stack_id, correlation_id FROM rocpd_event$SET ORDER BY 1, 2" | diff - wanted
	done
}
