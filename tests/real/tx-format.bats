#!/usr/bin/env bats
load ../lib/helpers

# Every trace, and folder of a trace, that might dump.
traces() {
	find "$DATA" -path '*/expected' -prune -o -path "$DATA/spm" -prune -o -name 'PROF_*' -print -prune -o \
		-type f ! -name '*.md' ! -name '*.tsv' ! -name '*.txt' -print | sort
}

essence() {
	trace-cut kind,ts,dur,category,name,value | LC_ALL=C sort
}

@test "every trace comes back from chrome, perfetto and csv with its times, names and values" {
	need_data
	count=0
	while read -r trace; do
		trace-dump "$trace" >records 2>/dev/null || continue
		essence <records >wanted
		echo "$trace"
		tx-format -t csv records | trace-dump | cmp - records
		tx-format -t chrome records 2>/dev/null | trace-dump | essence | cmp - wanted
		tx-format -t perfetto records | trace-dump | essence | cmp - wanted
		count=$((count + 1))
	done < <(traces)
	echo "# $count traces" >&3
	[ $count -ge 60 ]
}

@test "each vendor's pictures are well formed, small, and add up to its device time" {
	need_data
	for trace in kineto/a100-nccl.json.gz kineto/mi250-train.json.gz ascend/l1r0.db \
		nsight/a100-cloverleaf.sqlite.gz perfetto/rocprofv3-csc.pftrace; do
		trace-dump "$DATA/$trace" | trace-link --stack >records
		trace-where 'work()' records >work
		tx-format -t timeline records >"${trace#*/}.timeline.svg"
		tx-format -t flame work >"${trace#*/}.flame.svg"
		trace-stat -g '' work | trace-cut total |
			is_tsv total "$(tx-format -t folded work | awk '{ sum += $NF } END { printf "%.0f", sum }')"
	done
	python3 -c 'import sys, xml.etree.ElementTree as tree; [tree.parse(p) for p in sys.argv[1:]]' ./*.svg
	[ -z "$(find . -name '*.svg' -size +1000k)" ]
	[ "$(grep -l '>compute</text>' ./*.svg | wc -l)" -eq 10 ]
}
