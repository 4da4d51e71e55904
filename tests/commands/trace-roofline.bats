#!/usr/bin/env bats
load ../lib/helpers

# A product of 2e9 FLOPs and 12e6 bytes, whose two kernels take 4 ms; an addition of 12e6 bytes in
# 2 ms; an operator with no formula; a collective; and a kernel with no launch. 10 ms in all.
trace() {
	local floats='"Input type":["float","float"]' model=${1-Toy 9000}
	tsv 'kind|ts|dur|pid|tid|device|class|name|link|model|args' \
		'slice|0|9|1|1||op|aten::mm|||{"Input Dims":[[1000,1000],[1000,1000]],'"$floats}" \
		'slice|1|1|1|1||api|launch|launch>1||' 'slice|3|4|1|1||op|aten::inner|||' \
		'slice|4|1|1|1||api|launch|launch>2||' \
		'slice|10|5|1|1||op|aten::add|||{"Input Dims":[[1000000],[1000000]],'"$floats}" \
		'slice|11|1|1|1||api|launch|launch>3||' "slice|20|5|1|1||op|${op:-mystery}|||" \
		'slice|21|1|1|1||api|launch|launch>4||' \
		'slice|30|5|1|1||op|aten::mm|||{"Input Dims":[[1000,1000],[1000,1000]],'"$floats}" \
		"slice|100|3000000|1||0|compute|${gemm:-gemm}|launch<1|$model|" \
		"slice|101|1000000|1||0|memory|fill|launch<2|$model|" \
		"slice|102|2000000|1||0|${add:-compute|add}|launch<3|$model|" \
		"slice|103|2500000|1||0|compute|k|launch<4|$model|" \
		"slice|104|1000000|1||0|comm|nccl||$model|" "slice|105|500000|1||0|compute|k||$model|"
}

toy_peaks() {
	tsv 'device|words|fp32|tf32|GB/s' '||||' 'Toy|Toy 9000 !Mini|1|4|10' >toy.tsv
}

floors() {
	trace-roofline --records "$@" | trace-where 'has(floor_ns)' | trace-cut op,floor_ns,bound
}

@test "a call counts once however many kernels it has, and the rows add up to all the work" {
	trace | trace-roofline --records --peak 1T,10G | is_tsv \
		'op|shape|dtypes|count|total|flops|bytes|floor_ns|bound|roof_pct' \
		'aten::mm|[[1000,1000],[1000,1000]]|["float","float"]|1|4000000|2000000000|12000000|2000000|compute|50' \
		'mystery|||1|2500000|||||' \
		'aten::add|[[1000000],[1000000]]|["float","float"]|1|2000000|1000000|12000000|1200000|memory|60' \
		'(communication)|||1|1000000|||||' '(no operator)|||1|500000|||||'
}

@test "the tables say what share has a floor, and why the rest has none" {
	run -0 trace-roofline --peak 1e12,1e10 < <(trace)
	[ "${lines[0]}" = '60.0% of the 10.00 ms of device work has a floor. That part took 6.00 ms; at the peaks it would take 3.20 ms.' ]
	grep -qE '^no formula +mystery +1 +2.50 ms +25.00%$' <<<"$output"
	grep -q '^no operator: Record CPU activity' <<<"$output"
}

@test "a table of one's own adds a device, and a kernel's name picks the tf32 peak" {
	toy_peaks
	trace | floors --peaks toy.tsv | is_tsv 'op|floor_ns|bound' 'aten::mm|2000000|compute' 'aten::add|1200000|memory'
	gemm=sm80_tf32_gemm trace | TRACEPIPE_PEAKS=toy.tsv floors |
		is_tsv 'op|floor_ns|bound' 'aten::mm|1200000|memory' 'aten::add|1200000|memory'
	trace | floors --peaks toy.tsv --peak ,20G | is_tsv 'op|floor_ns|bound' 'aten::mm|2000000|compute' 'aten::add|600000|memory'
}

@test "a model is matched by whole words, and one that no row fits gets no floor but a warning" {
	trace 'NVIDIA L4' | floors | trace-cut floor_ns | is_tsv floor_ns 66007 40000
	trace 'NVIDIA L40S' | floors | trace-cut floor_ns | is_tsv floor_ns 21834 13889
	trace 'NVIDIA L40' | floors --device l4 | trace-cut floor_ns | is_tsv floor_ns 66007 40000
	for model in 'NVIDIA L40' 'NVIDIA H200 NVL' 'NVIDIA A100-SXM4-40GB MIG 1g.5gb' ''; do
		trace "$model" | floors 2>said | is_tsv 'op|floor_ns|bound'
		grep -q "warning: 60.0% of the work.*$model has no floor.*--device NAME" said
	done
}

@test "records that were saved without a model take one from --device" {
	trace | cut -f 1-9,11 >old.tsv
	floors --device 'H100 SXM' old.tsv | trace-cut floor_ns | is_tsv floor_ns 29851 3582
}

@test "work that is not linked to its operators gets a warning that says what to record" {
	trace | trace-where 'class != "api"' | floors --peak 1T,10G 2>said | is_tsv 'op|floor_ns|bound'
	grep -q '90.0% of the work on Toy 9000 has no floor (no operator). Record CPU activity' said
}

@test "a copy from the host is not held against the device's memory" {
	add='memory|Memcpy HtoD' trace | floors --peak 1T,10G | is_tsv 'op|floor_ns|bound' 'aten::mm|2000000|compute'
}

@test "each row of the installed table has a source, and a name of its own for --device" {
	trace-where '!has(source)' "$TESTS/../scripts/lib/peaks.tsv" | trace-cut device | is_tsv device
	trace-stat -g device --value fp16 "$TESTS/../scripts/lib/peaks.tsv" | trace-where 'count > 1' | trace-cut device | is_tsv device
	run -0 trace-roofline --device 'MI250, one die' < <(trace)
	grep -qE 'MI250, one die +fp32 +22.7 +1640' <<<"$output"
}

@test "each pipeline that --pipelines prints gives the table under it" {
	trace >"it's.tsv"
	toy_peaks
	trace-roofline --peaks toy.tsv --pipelines "it's.tsv" >report
	sed -n '/^\$ /,/^  tx-format$/p' report | sed 's/^\$ //' >pipelines
	[ "$(grep -c '^  tx-format$' pipelines)" -eq 4 ]
	sh -e pipelines >tables
	grep -xFf tables report | diff tables -
}

@test "--svg puts a circle at half its roof for the product, and keeps names as text" {
	toy_peaks
	tsv 'op|total|flops|bytes|peak_bytes|device' '</text><script>&|10|5|5|1e9|<b>' | tx-format -t roofline >hostile.svg
	trace | trace-roofline --peaks toy.tsv --svg >picture.svg
	python3 - <<-'EOF'
		import math
		import xml.etree.ElementTree as tree
		svg = "{http://www.w3.org/2000/svg}"
		assert "</text><script>&" in [t.text for t in tree.parse("hostile.svg").iter(svg + "text")]
		picture = tree.parse("picture.svg")
		product, addition = picture.iter(svg + "circle")
		level = {t.text: float(t.get("y")) - 4 for t in picture.iter(svg + "text") if t.get("text-anchor") == "end"}
		wanted = level["1"] + math.log10(2) * (level["0.1"] - level["1"])
		assert abs(float(product.get("cy")) - wanted) < 1.5
		assert "50% of its roof" in next(picture.iter(svg + "title")).text
	EOF
	grep -q 'Circles hold 60.0% of the 10.00 ms' picture.svg
	trace | trace-where 'class != "op"' | trace-roofline --svg | grep -q 'Nothing to draw'
}

@test "bad options and tables, and a trace with no work, get one message each" {
	trace >t.tsv
	is_trouble 'such as 989T,3350G' trace-roofline --peak 5e12 t.tsv
	is_trouble 'such as 989T,3350G' trace-roofline --peak 1T,-1 t.tsv
	is_trouble 'name one of V100 SXM' trace-roofline --device Z80 t.tsv
	is_trouble 'only one of' trace-roofline --svg --records t.tsv
	tsv 'device|fp32|GB/s' 'Toy|1,5|10' >bad.tsv
	is_trouble "bad.tsv:2: fp32 is '1,5'" trace-roofline --peaks bad.tsv t.tsv
	tsv 'device|GB/s' 'Toy|2.000' >bad.tsv
	is_trouble "GB/s is '2.000'" trace-roofline --peaks bad.tsv t.tsv
	is_trouble missing.json trace-roofline missing.json
	is_trouble 'no device work' trace-roofline --peak 1T,1T < <(trace-where '!has(device)' t.tsv)
	is_trouble "flops is '-1'" tx-format -t roofline < <(tsv 'op|total|flops|bytes' 'a|1|-1|1')
}

@test "an error in a capture names the file that was given" {
	trace >'no capture.tsv'
	is_trouble "'no capture.tsv': holds no capture of a graph" trace-roofline --capture 'no capture.tsv' 'no capture.tsv'
}
