#!/usr/bin/env bats
load ../lib/helpers

records() {
	tsv 'ts|dur|name|args' '10|4|a\tb|{"bytes":10,"s":"x\u0022\u0009"}' '20||c|'
}

# gives EXPRESSION VALUE: on a record with no columns that matter.
gives() {
	tsv x 1 | trace-cut "v=$1" | is_tsv v "$2"
}

@test "items pick, order, rename and compute columns" {
	records | trace-cut name,ts 'gbps=args.bytes/dur' args.s 'raw=args' |
		is_tsv 'name|ts|gbps|args.s|raw' 'a\tb|10|2.5|x"\t|{"bytes":10,"s":"x\u0022\u0009"}' 'c|20|||'
}

@test "-a keeps the others, and every expression sees the record as it came" {
	records | trace-cut -a 'ts=ts + 1' 'end=ts + dur' | cut -f 1-4 |
		is_tsv 'ts|dur|name|end' '11|4|a\tb|14' '21||c|'
}

@test "-x drops the columns named" {
	records | trace-cut -x args,ts | is_tsv 'dur|name' '4|a\tb' '|c'
}

@test "operands that name files follow the items" {
	records >in
	trace-cut ts 'twice=2 * ts' in ./in | is_tsv 'ts|twice' '10|20' '20|40' '10|20' '20|40'
	is_trouble "no/file: No such file" trace-cut ts no/file
}

@test "arithmetic is exact where it can be, and absent where it has no answer" {
	gives '1700000000000000001 * 3 - 2' 5100000000000000001
	gives 'int(1700000000000000999 / 1000)' 1700000000000000
	gives '7 / 2' 3.5
	gives '-7 % 3' -1
	gives '1 + 2 * 3 - -1' 8
	gives '1.5ms + 2us' 1502000
	gives '1 / 0' ''
	gives '5 % 0' ''
	gives 'abs(-2.5) + int(-2.5)' 0.5
	gives 'max(1, 3, 2) - min(4, 0.5)' 2.5
	gives 'x > 0 ? "yes" : "no"' yes
	gives 'x > 5' 0
}

@test "functions on text" {
	gives 'lower("GEMM_é")' 'gemm_é'
	gives 'replace("a.b.c", ".", "\t")' 'a\tb\tc'
	gives 'match("a;Module: x;Module: y;b", ".*Module: ([^;]*)")' y
	gives 'match("abc", "z")' ''
	gives 'sub("Step#12;mm", "#[0-9]+", "")' 'Step;mm'
}

@test "stable() drops what changes from run to run, and keeps what tells kernels apart" {
	gives 'stable("hcom_allReduce__210_0_1")' hcom_allReduce
	gives 'stable("hcom_allGather_AicpuKernel_865_12_1")' hcom_allGather_AicpuKernel
	gives 'stable("ProfilerStep#17")' ProfilerStep
	gives 'stable("<built-in method mm of type object at 0x7f3a9c01>")' '<built-in method mm of type object>'
	gives 'stable("mat_mult(float*) [clone .kd]")' 'mat_mult(float*)'
	for name in 'void run<f(int)::[lambda(int) (instance 2)]>(T1)' trans_TransData_10 triton_poi_fused_0 'k<0x1f>' '>'; do
		gives "stable(\"$name\")" "$name"
	done
}

@test "short() strips a signature, and leaves other names whole" {
	gives 'short("void at::native::(anonymous namespace)::k<4, f<(a>b)> >(int, f<x>) [clone .kd]")' at::native::k
	gives 'short("std::enable_if<true, void>::type ns::gemv<int>(P*)")' ns::gemv
	gives 'short("void cut::off<long, templ")' cut::off
	gives 'short("mat_mult(float*, unsigned long).kd")' mat_mult
	gives 'short("Memcpy HtoD (Pinned -> Device)")' 'Memcpy HtoD (Pinned -> Device)'
	gives 'short("train.py(41): forward")' 'train.py(41): forward'
}

@test "a mistyped item is trouble" {
	records >in
	is_trouble "no column 'nmae'" trace-cut ts,nmae in
	is_trouble "column 'ts' is named twice" trace-cut ts 'ts=1' in
	is_trouble "has no name" trace-cut 'dur==4' in
	is_trouble "leaves no column" trace-cut -x ts,dur,name,args in
	is_trouble "in:2: the expression's value does not fit" trace-cut 'v=ts * 9999999999999999999999999999999999999 * 99' in
}

@test "a mistyped table is a missing file, not a column" {
	is_trouble "gone.tsv: No such file" trace-cut name gone.tsv </dev/null
	tsv 'name|args' 'a|{"tsv":1}' | trace-cut name args.tsv | is_tsv 'name|args.tsv' 'a|1'
}

@test "a field is found after any number of empty ones" {
	awk -v OFS='\t' 'BEGIN { for (col = 1; col <= 150; col++) $col = "c" col; print
		for (row = 1; row <= 150; row++) { for (col = 1; col <= 150; col++) $col = col % row ? "" : col; print } }' >in
	for col in 1 15 16 17 18 32 33 34 48 49 63 64 65 66 129 149; do
		trace-cut c$col,c$((col + 1)) in | cmp - <(cut -f $col,$((col + 1)) in)
	done
}
