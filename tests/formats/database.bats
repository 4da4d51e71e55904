#!/usr/bin/env bats
# What all readers of SQLite share, seen through the Nsight reader.
load ../lib/helpers

setup_file() {
	python3 "$TESTS/gen/nsight.py" --launches 300 "$BATS_FILE_TMPDIR/clean.db"
}

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/clean.db" a.db
	trace-dump a.db | trace-cut -x source >clean.tsv
}

same_as_clean() {
	trace-cut -x source | cmp - clean.tsv
}

KERNEL=CUPTI_ACTIVITY_KIND_KERNEL

@test "a database reads the same compressed, on a pipe and on standard input" {
	mkdir tmp
	gzip -k a.db
	zstd -q a.db
	export TMPDIR=$PWD/tmp
	trace-dump a.db.gz | same_as_clean
	trace-dump a.db.zst | same_as_clean
	gzip -dc a.db.gz | trace-dump | same_as_clean
	trace-dump <a.db | same_as_clean
	[ -z "$(ls -A tmp)" ]
}

@test "the size of pages, auto-vacuum and the case of names do not matter" {
	for size in 512 65536; do
		sqlite3 a.db "PRAGMA page_size = $size; PRAGMA auto_vacuum = FULL; VACUUM"
		trace-dump a.db | same_as_clean
	done
	sqlite3 a.db "ALTER TABLE $KERNEL RENAME start TO START; ALTER TABLE StringIds RENAME TO x; ALTER TABLE x RENAME TO stringids"
	trace-dump a.db | same_as_clean
}

@test "committed rows of a -wal file are read, others are not, and the folder stays as it was" {
	mkdir saved
	python3 - <<-EOF
		import shutil, sqlite3
		db = sqlite3.connect("a.db", isolation_level=None)
		db.executescript("""PRAGMA journal_mode = WAL; PRAGMA cache_size = 1;
		    UPDATE $KERNEL SET end = start + 7;
		    BEGIN; UPDATE $KERNEL SET end = start + 9; CREATE TABLE big AS SELECT zeroblob(99999)""")
		for name in "a.db", "a.db-wal": shutil.copy(name, "saved")
	EOF
	ln -s saved/a.db link.db
	cksum saved/* >before
	chmod a-w saved saved/*
	for input in saved/a.db link.db; do
		trace-dump $input | trace-where 'category == "KERNEL"' | trace-stat -g dur | trace-cut dur,count |
			is_tsv 'dur|count' '7|600'
	done
	chmod u+w saved
	cksum saved/* | cmp - before
}

@test "a write that its -journal file shows to be unfinished is trouble" {
	python3 - <<-EOF
		import shutil, sqlite3
		db = sqlite3.connect("a.db", isolation_level=None)
		db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE $KERNEL SET end = start")
		for suffix in "", "-journal": shutil.copy("a.db" + suffix, "b.db" + suffix)
	EOF
	is_trouble 'b.db: its -journal file shows a write that was never finished' trace-dump b.db
}

@test "a cut-off database is trouble at every length, and --salvage keeps its whole rows" {
	size=$(wc -c <a.db)
	for length in 16 99 100 4095 4096 $((size / 3)) $((size - 4096)) $((size - 1)); do
		head -c "$length" a.db >cut.db
		is_trouble 'the database is cut off' trace-dump cut.db
	done
	grep -q 'cut.db:NVTX_EVENTS row [0-9]' trouble.err
	trace-dump --salvage cut.db 2>/dev/null | trace-where 'category == "KERNEL"' | trace-check --count 600
}

@test "a missing, retyped or empty column is named, with its table and row" {
	try() {
		cp a.db b.db
		sqlite3 b.db "$1"
		is_trouble "$2" trace-dump b.db
	}
	try "ALTER TABLE $KERNEL DROP deviceId" "b.db: the table $KERNEL has no column deviceId"
	try "UPDATE $KERNEL SET start = 'soon' WHERE rowid = 5" "b.db:$KERNEL row 5: start is text, not a whole number"
	try "UPDATE $KERNEL SET end = 1.76e18 WHERE rowid = 6" "row 6: end is the real number 1.76e+18, not an exact whole one"
	try "UPDATE $KERNEL SET start = NULL WHERE rowid = 7" "row 7: start has no value"
	try "UPDATE $KERNEL SET start = -9e18 + 0, end = 1 WHERE rowid = 1" "row 1: start is the real number"
	try "UPDATE $KERNEL SET start = -9000000000000000000, end = 9000000000000000000" "longer than 64 bits hold"
	try "UPDATE $KERNEL SET demangledName = 999 WHERE rowid = 8" "row 8: demangledName is the string id 999, which StringIds does not have"
	trace-dump --salvage b.db 2>/dev/null | trace-where 'category == "KERNEL"' | trace-check --count 599
}

@test "times stored as digits or as exact reals are read" {
	sqlite3 a.db "UPDATE $KERNEL SET start = CAST(start AS TEXT), end = end + 0.0"
	trace-dump a.db | same_as_clean
}

@test "a column that was added later has its default in older rows" {
	sqlite3 a.db "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD \"it's \"\"new\"\"\" DEFAULT 5"
	trace-dump a.db | trace-where 'class == "memory"' | trace-cut args | sed -n 2p | jq -ce '. == {"bytes": 4096, "it'\''s \"new\"": 5}'
	sqlite3 a.db "ALTER TABLE $KERNEL ADD r DEFAULT -1.5; ALTER TABLE $KERNEL ADD t DEFAULT 'it''s'"
	trace-dump a.db | trace-where 'category == "KERNEL"' | trace-check "args.r == -1.5 && args.t == \"it's\""
}

@test "a view is not run, even under a table's name" {
	sqlite3 a.db "CREATE VIEW OSRT_API AS WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start + 1 FROM n) SELECT start, 2 AS end, 3 AS globalTid, 0 AS nameId FROM n"
	timeout 20 trace-dump a.db | same_as_clean
}

@test "a database of another program, an empty one and a corrupt schema each say so" {
	sqlite3 notes.db 'CREATE TABLE notes (text)'
	is_trouble 'notes.db: is an SQLite database, but of no profiler that this reads; its first table is notes' trace-dump notes.db
	sqlite3 notes.db 'DROP TABLE notes'
	is_trouble 'notes.db: the database has no tables' trace-dump notes.db
	printf 'garbage' | dd of=a.db bs=1 seek=100 conv=notrunc 2>/dev/null
	is_trouble 'a.db: the database is corrupt' trace-dump a.db
	is_trouble 'clean.tsv: is not an SQLite database' trace-dump --from nsight clean.tsv
}

@test "rows and joins agree with SQLite's own, and damaged files end with a message" {
	property database
}
