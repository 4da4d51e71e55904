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

# save_midway SQL: copies a.db and its logs to saved/ while the connection that ran SQL is open.
save_midway() {
	mkdir saved
	python3 - "$1" <<-EOF
		import glob, shutil, sqlite3, sys
		db = sqlite3.connect("a.db", isolation_level=None)
		db.executescript("PRAGMA cache_size = 1;" + sys.argv[1])
		for name in glob.glob("a.db*"): shutil.copy(name, "saved")
	EOF
}

all_kernels_take() {
	trace-where 'category == "KERNEL"' | trace-stat -g dur | trace-cut dur,count | is_tsv 'dur|count' "$1|600"
}

@test "committed rows of a -wal file are read, others are not, and the folder stays as it was" {
	save_midway "PRAGMA journal_mode = WAL; UPDATE $KERNEL SET end = start + 7;
		BEGIN; UPDATE $KERNEL SET end = start + 9; CREATE TABLE big AS SELECT zeroblob(99999)"
	ln -s saved/a.db 'link?x=%41.db'
	for gone in nothing a.db-shm; do
		rm -f saved/$gone
		cksum saved/* >before
		trace-dump saved/a.db | all_kernels_take 7
		trace-dump <saved/a.db | all_kernels_take 7
		chmod a-w saved saved/*
		trace-dump link* | all_kernels_take 7
		chmod u+w saved saved/*
		cksum saved/* | cmp - before
	done
}

@test "in WAL mode, a -wal file may be missing, empty, only a header or no log at all" {
	save_midway "PRAGMA journal_mode = WAL; CREATE TABLE more (x)"
	mv saved/a.db-wal whole
	rm saved/a.db-shm
	trace-dump saved/a.db | same_as_clean
	[ "$(ls saved)" = a.db ]
	for spoil in 'head -c 0' 'head -c 32' 'head -c 99' 'tail -c 999'; do
		$spoil whole >saved/a.db-wal
		trace-dump saved/a.db | same_as_clean
	done
}

@test "a database that is being written gives a committed state" {
	property database live
}

@test "a write that its -journal file shows to be unfinished is blamed, not what follows from it" {
	save_midway "BEGIN; UPDATE $KERNEL SET demangledName = 999; CREATE TABLE big AS SELECT zeroblob(99999)"
	cksum saved/* >before
	is_trouble 'a.db: its -journal file shows a write that was never finished' trace-dump saved/a.db
	is_trouble 'its -journal file shows' trace-dump <saved/a.db
	trace-dump --salvage saved/a.db 2>/dev/null | trace-where 'category == "RUNTIME"' | trace-check --count 604
	cksum saved/* | cmp - before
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
	sqlite3 a.db "ALTER TABLE $KERNEL ADD hex DEFAULT 0x10; ALTER TABLE $KERNEL ADD yes DEFAULT TRUE"
	trace-dump a.db | trace-where 'category == "KERNEL"' | trace-check --count 600 'args.hex == 16 && args.yes == 1'
}

@test "UTF-16, WITHOUT ROWID, generated columns and a column called rowid read like plain tables" {
	(echo 'PRAGMA encoding = "UTF-16be";' && sqlite3 a.db .dump) | sqlite3 wide.db
	trace-dump wide.db | same_as_clean
	sqlite3 a.db "ALTER TABLE StringIds RENAME TO old;
		CREATE TABLE StringIds (value, id INTEGER PRIMARY KEY) WITHOUT ROWID;
		INSERT INTO StringIds SELECT value, id FROM old;
		ALTER TABLE ThreadNames RENAME nameId TO rowid; ALTER TABLE ThreadNames ADD nameId AS (rowid)"
	trace-dump a.db | same_as_clean
	sqlite3 a.db "UPDATE ThreadNames SET _rowid_ = 9000, globalTid = 'main' WHERE _rowid_ = 2"
	is_trouble 'ThreadNames row 9000: globalTid is text' trace-dump a.db
}

@test "a table that is a view is read, whatever the names in it" {
	sqlite3 a.db "ALTER TABLE $KERNEL RENAME TO k; CREATE VIEW $KERNEL AS SELECT * FROM k;
		ALTER TABLE StringIds RENAME TO copy1; CREATE VIEW StringIds AS SELECT * FROM copy1 ORDER BY value"
	trace-dump a.db | same_as_clean
	gzip <a.db | trace-dump | same_as_clean
	sqlite3 a.db 'ALTER TABLE k ADD "x"" FROM k; -- %s" DEFAULT 3'
	trace-dump a.db | trace-where 'category == "KERNEL"' | trace-cut args | sed -n 2p | jq -e '.["x\" FROM k; -- %s"] == 3'
}

@test "a view cannot run for ever, fill the memory or the disk, or reach outside the file" {
	try() {
		cp a.db b.db
		sqlite3 b.db "CREATE VIEW OSRT_API AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
			SELECT 1 AS start, 2 AS end, 3 AS globalTid, 0 AS nameId, $1"
		is_trouble "b.db: the view or virtual table OSRT_API cannot be read: $2" timeout 60 trace-dump b.db
	}
	try 'count(*) FROM n' 'it takes too long'
	try 'zeroblob(99999) FROM n' 'it takes too much temporary space'
	try 'zeroblob(999999999)' 'it has a row or a value of over 1 MiB'
	try "$(printf 'max(randomblob(99%04d)), ' $(seq 50)) 1" 'it takes too much memory'
	try "instr('a', 'b')" 'instr() is not run'
	try "load_extension('absent')" 'unsafe use of load_extension'
	try 'file FROM pragma_database_list' 'unsafe use of virtual table'
	try 'x FROM gone' 'no such table'
	trace-dump --salvage b.db 2>/dev/null | same_as_clean
	sqlite3 a.db 'CREATE VIRTUAL TABLE OSRT_API USING fts4(start)'
	is_trouble 'OSRT_API cannot be read: no such module' trace-dump a.db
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
