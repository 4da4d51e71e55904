#!/usr/bin/env bats
# The faults that users report in traces, in each vendor's database.
load ../lib/helpers

SET=_0000c0de_0000_7000_8000_000000004100
# A Windows path, quotes, a comma, a control character and a byte that is not UTF-8.
AWKWARD="'C:\\users \"a\", ' || x'01ff'"

# spoil TABLE START END STRINGS COLUMN: gives the rows of TABLE times of zero, no end, and
# overlapping times as text; and gives the first kernel an awkward name.
spoil() {
	sqlite3 a.db "DELETE FROM $1 WHERE rowid > 3;
		UPDATE $1 SET $2 = 0, \"$3\" = 0 WHERE rowid = 1;
		UPDATE $1 SET $2 = '1760000000123456789', \"$3\" = NULL WHERE rowid = 2;
		UPDATE $1 SET $2 = '1760000000123456790', \"$3\" = '1760000000123457891' WHERE rowid = 3;
		UPDATE $4 SET $5 = $AWKWARD WHERE $5 LIKE '%gemm%' OR $5 = 'aclnnMatMul'"
}

reads_spoilt() {
	trace-dump a.db 2>warnings | trace-where "$1" >records
	trace-cut kind,ts,dur records |
		is_tsv 'kind|ts|dur' 'slice|0|0' 'slice|1760000000123456789|' 'slice|1760000000123456790|1101'
	trace-cut name records | grep -qxF 'C:\\users "a", \u0001�'
	grep -q 'not UTF-8' warnings
}

@test "rocpd keeps lost, unended and overlapping times, and awkward names" {
	python3 "$TESTS/gen/rocm.py" rocpd a.db 1
	spoil "rocpd_kernel_dispatch$SET" start end "rocpd_info_kernel_symbol$SET" display_name
	reads_spoilt 'class == "compute"'
}

@test "rpd keeps them, and a reading of nan" {
	python3 "$TESTS/gen/rocm.py" rpd a.db 1
	spoil rocpd_op start end rocpd_string string
	sqlite3 a.db "INSERT INTO rocpd_monitor VALUES (1, 'gpu', 0, 'sclk', 5, 6, 'nan')"
	reads_spoilt 'work()'
	trace-dump a.db | trace-where 'kind == "counter"' | trace-check --count 1 '!has(value)'
	grep -q 'not finite' warnings
}

@test "Ascend's database keeps them, and a counter of NaN" {
	python3 "$TESTS/gen/ascend.py" a.db
	spoil TASK startNs endNs STRING_IDS value
	sqlite3 a.db "UPDATE AICORE_FREQ SET freq = 'NaN'"
	reads_spoilt 'class == "compute"'
	trace-dump a.db | trace-where 'kind == "counter"' | trace-check --count 1 '!has(value)'
}

@test "Nsight's export keeps them" {
	python3 "$TESTS/gen/nsight.py" a.db
	spoil CUPTI_ACTIVITY_KIND_KERNEL start end StringIds value
	reads_spoilt 'category == "KERNEL"'
}

@test "Insight's tables keep them, with words for ids and faulty JSON in args" {
	python3 "$TESTS/gen/ascend.py" a.insight && mv a.insight a.db
	sqlite3 a.db "DELETE FROM flow; UPDATE thread SET pid = 'main', tid = 'worker' WHERE track_id = 0;
		UPDATE slice SET track_id = 0, name = 'gemm', args = '{\"loss\": nan,}'"
	spoil slice timestamp duration slice name
	sqlite3 a.db 'UPDATE slice SET duration = 1101 WHERE rowid = 3'
	reads_spoilt 'pid == "main" && tid == "worker" && args.loss == "nan"'
}

@test "a byte that is not UTF-8 gets its warning where it is only in args" {
	python3 "$TESTS/gen/ascend.py" a.db && python3 "$TESTS/gen/nsight.py" n.db && python3 "$TESTS/gen/rocm.py" rocpd r.db 1
	sqlite3 a.db "UPDATE STRING_IDS SET value = $AWKWARD WHERE value = 'FLOAT'"
	sqlite3 n.db "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridId = $AWKWARD"
	sqlite3 r.db "UPDATE rocpd_arg$SET SET name = $AWKWARD"
	[ "$(trace-dump a.db n.db r.db 2>&1 >/dev/null | grep -c 'not UTF-8')" -eq 3 ]
}
