#!/usr/bin/env bats
load ../lib/helpers

@test "the database of each recorded window holds the right rows in the vendor's views" {
	need_data
	PYTHONPATH=$TESTS/lib python3 "$TESTS/real/rocpd_windows.py"
}

@test "a database with counters sampled inside kernels reads as the window of its records" {
	need_data
	same_columns() { trace-cut kind,ts,dur,name,value,args; }
	for percent in 25 40 55; do
		rocpd-time-window -i "$DATA/rocpd/constructed-v305.db" --start $percent% --end 80% -o out.db
		trace-dump "$DATA/rocpd/constructed-v305.db" | trace-window -s $percent% -e 80% | same_columns >wanted
		grep -q ^counter wanted
		trace-dump out.db | same_columns | diff - wanted
	done
}
