#!/usr/bin/env bats
load ../lib/helpers

# steps_of TRACE EXPRESSION
steps_of() {
	trace-dump --no-args "$DATA/kineto/$1.json.gz" | trace-link | trace-where "$2"
}

@test "a baseline has the work that the reference counts, and a slower kernel fails by name" {
	need_data
	trace=$DATA/kineto/a100-alexnet.json.gz
	trace-gate record base "$trace"
	trace-gate check base "$trace"
	read -r name count total < <(trace-where 'file == "a100-alexnet.json.gz" && place == 1' \
		"$DATA/kineto/expected/top-kernels.tsv" | trace-cut name,count,sum_ns | sed 1d)
	trace-check --count 1 "name == \"$name\" && count == $count && total == $total" base
	trace-dump "$trace" | trace-cut -a "dur=name == \"$name\" ? int(dur * 1.1) : dur" >slow
	run -1 --separate-stderr trace-gate check --records base slow
	trace-where 'result == "fail"' < <(grep -v '^\\!' <<<"$output") | trace-cut name | is_tsv name "$name"
}

@test "every Perfetto trace passes its own baseline" {
	need_data
	for trace in "$DATA"/perfetto/{*.proto,rocprofv3*,lynx*,chrome*,android*,constructed*}; do
		trace-gate accept base "$trace" >/dev/null
		trace-gate check base "$trace"
	done
}

@test "--steps passes one half of a real run against the other, and catches 10% on a major kernel" {
	need_data
	for halves in v100-cuda-graph:1011 v100-epoch-ns:103; do
		steps_of "${halves%:*}" "step <= ${halves#*:}" >early
		steps_of "${halves%:*}" "step > ${halves#*:}" >late
		for sides in early:late late:early; do
			trace-gate accept --steps --warmup 0 base "${sides%:*}" >/dev/null
			trace-gate check --steps --warmup 0 base "${sides#*:}"
		done
		name=$(trace-where 'class == "compute"' base | trace-sort -k total:r -n 1 | trace-cut name | sed 1d)
		trace-cut -a "dur=name == \"$name\" ? int(dur * 1.1) : dur" early >slow
		run -1 trace-gate check --steps --warmup 0 base slow
	done
}

@test "--steps passes the step of a100-nccl whose communication takes twice as long" {
	need_data
	trace-gate record --steps --warmup 0 base <(steps_of a100-nccl 'step <= 5')
	trace-gate check --steps --warmup 0 base "$DATA/kineto/a100-nccl.json.gz"
	trace-gate check --steps --warmup 0 base <(steps_of a100-nccl 'step >= 5')
}

@test "the default key keeps the kernels of a100-cloverleaf apart, and short() gets a warning" {
	need_data
	trace-dump --no-args "$DATA/nsight/a100-cloverleaf.sqlite.gz" >run
	trace-gate record base run
	trace-check --count 102 'class == "compute"' base
	name=$(trace-where 'class == "compute"' base | trace-sort -k total:r -n 12 | trace-cut name | tail -n 1)
	trace-cut -a "dur=name == \"$name\" ? int(dur * 1.8) : dur" run >slow
	run -1 --separate-stderr trace-gate check --records base slow
	grep ^fail <<<"$output" | cut -f 4 | is_tsv "$name"
	run -0 trace-gate record -k 'name=short(name)' folded run
	[[ $output = *'the key folds 104 kernels into 5 rows'* ]]
}

@test "Ascend runs, whose collectives are numbered anew, have the same structure" {
	need_data
	trace-gate record base "$DATA/ascend/l1r0.db"
	for other in l0r0 l2r0; do trace-gate check --no-time base "$DATA/ascend/$other.db"; done
}

@test "--steps passes a second recording of a job, and fails the job without its loader's workers" {
	need_data
	for workers in 0 4; do
		trace-gate record --steps base$workers "$DATA/analyses/loader$workers-a.json.gz"
		trace-gate check base$workers "$DATA/analyses/loader$workers-b.json.gz"
	done
	run -1 --separate-stderr trace-gate check --records --no-structure base4 "$DATA/analyses/loader0-a.json.gz"
	[[ ${lines[1]} = $'fail\tslower\t\t(step)\t'* ]]
}
