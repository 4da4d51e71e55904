#!/usr/bin/env bats
load ../lib/helpers

@test "each XPlane file and trace JSON gives the expected work, links, tracks and Unix time" {
	need_data
	python3 "$TESTS/real/xplane_expected.py" "$DATA/xplane"
}

@test "the JSON beside an XPlane file has the same work, record for record" {
	need_data
	work() { trace-dump "$1" | trace-where 'work()' | trace-cut ts,dur,device,track,class,category,name,link | sort; }
	for run in mi300-jax08-conv v6e-all-reduce; do
		work "$DATA/xplane/$run.xplane.pb" >wanted
		[ "$(wc -l <wanted)" -gt 200 ]
		work "$DATA/xplane/$run.trace.json.gz" | diff - wanted
	done
}
