#!/usr/bin/env bats
load ../lib/helpers

@test "the means of rocprofv3's counters are those that SQLite finds in the file" {
	need_data
	file=$DATA/rocpd/v3csv/decode_stall_counter_collection.csv
	sqlite3 -tabs :memory: ".import --csv $file rows" "SELECT count(*), round(avg(Counter_Value), 3) FROM rows
		WHERE Counter_Name = 'L2CacheHit' GROUP BY Kernel_Name ORDER BY 1, 2" >wanted
	trace-counters --records "$file" >got
	sqlite3 -tabs :memory: '.import got got' 'SELECT 0 + count, round(L2CacheHit, 3) FROM got ORDER BY 1, 2' | diff wanted -
}

@test "an Ascend timeline has the counters of the kernel table beside it" {
	need_data
	trace-counters --records "$DATA/ascend/text/l1r0/kernel_details.csv" >table
	trace-counters --records "$DATA/ascend/text/l1r0" | trace-cut name,count,aiv_vec_ratio | sort >timeline
	trace-where 'has(aiv_vec_ratio)' table | trace-cut name,count,aiv_vec_ratio | sort | diff - timeline
}

@test "a real report of Nsight Compute gives its metrics" {
	need_data
	trace-counters --records --value 'L2 Hit Rate,Elapsed*' "$DATA/ncu/copy-details.csv" | cut -f 2- |
		is_tsv 'count|mean|Elapsed Cycles|L2 Hit Rate' '1|21058944|12319469|4.58'
}
