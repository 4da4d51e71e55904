#!/usr/bin/env bats
load ../lib/helpers

gives() {
	need_data
	python3 "$TESTS/real/ascend_expected.py" "$DATA/ascend" "$@"
}

@test "Ascend databases and timelines give the expected layers, counters and vendor's totals" {
	gives layers counters op-statistic
}

@test "pipelines give the figures of Insight's analyses" {
	gives overlap uncovered wait-time merged-spans self-time system-view p2p top-level-api links link-counts
}

@test "an op_summary row that lacks its duration is refused, and the rows before it are exact" {
	need_data
	is_trouble 'op_summary_1.csv:17: the row has 31 cells' trace-dump "$DATA/ascend/op_summary_1.csv"
	sed 17d "$DATA/ascend/op_summary_1.csv" | trace-dump >records
	trace-check --count 20 records
	trace-cut ts,dur,track,name records | sed -n 2p | is_tsv '1695115378713661000|496851|Stream 16|ZerosLike'
}

@test "msproftx-export gives the exporter's files, from databases and from raw slices" {
	need_data
	for name in plain mstx awkward; do
		cp -R "$DATA/msproftx/PROF_$name" raw
		chmod -R u+w raw
		rm -r raw/*/sqlite
		msproftx-export -o $name "$DATA/msproftx/PROF_$name"
		msproftx-export -o $name.raw raw
		diff -r $name $name.raw
		rm -r raw
		for file in "$DATA/msproftx/expected/$name"/{host,device}*; do
			[ ! -e "$file" ] || python3 "$TESTS/real/msproftx_expected.py" "$name/${file##*/}" "$file"
		done
	done
}

@test "one pipeline gives the kernel time of an AMD, an Ascend and an NVIDIA file" {
	need_data
	cd "$DATA"
	amd=$(sqlite3 'file:rocpd/flydsl-gemm.db?immutable=1' 'SELECT sum(end - start) FROM rocpd_kernel_dispatch')
	trace-dump rocpd/flydsl-gemm.db ascend/l1r0.db nsight/a100-cloverleaf.sqlite.gz |
		trace-where 'class == "compute"' | trace-stat -g source | trace-cut source,total | trace-sort -k source |
		is_tsv 'source|total' 'ascend/l1r0.db|8903431' 'nsight/a100-cloverleaf.sqlite.gz|294404540' "rocpd/flydsl-gemm.db|$amd"
}

@test "two ranks of eight know the size of their group, which their files do not state" {
	need_data
	trace-dump "$DATA"/ascend/l1r[01].db "$DATA"/ascend/text/l1r[01] | trace-where 'class == "comm"' |
		trace-check --count 16 'args.group_size == 8'
}

@test "the recipes of tracepipe-ascend(7) give the vendor's tables and Insight's views" {
	need_data
	python3 "$TESTS/real/ascend_recipes.py" "$DATA/ascend" "$TESTS/../man/tracepipe-ascend.7"
}
