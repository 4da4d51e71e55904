#!/usr/bin/env bats
load ../lib/helpers

setup() {
	need_data
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

# dump NAME: the trace's records in marked, and without its steps or a server's ranges in unmarked.
dump() {
	trace-dump -q "$DATA"/*/"$1".*gz >marked 2>/dev/null
	trace-where 'class != "step" && !(name ~ "^(execute_|step[[])")' marked >unmarked
}

# The step of each launched kernel of the busiest stream, counted from 1.
steps_of_kernels() {
	trace-link | trace-where 'work() && class != "memory" && has(launch_ts)' >"$1"
	trace-stat -g track "$1" | trace-sort -k count:r -n 1 | trace-cut track busiest=1 |
		trace-join -k track - "$1" | trace-where 'has(busiest)' |
		trace-stat -g '' --value step --each | trace-cut 'step=step - step_min + 1'
}

@test "without their markers, training runs give their steps, and all but one kernel its own" {
	strays=0
	for case in a100-nccl:3 mi300-resnet:3 two-rank-0:2 two-rank-1:2 v100-epoch-ns:5 v100-cuda-graph:6 \
		a100-recsys:6 loader0-a:6 loader4-a:6; do
		dump "${case%:*}"
		trace-steps unmarked >guessed
		[ "$(grep -c 'guessed step#' guessed)" -eq "${case#*:}" ]
		run -1 grep '"phase"' guessed
		steps_of_kernels work <marked >stated
		steps_of_kernels work <guessed >found
		[ "$(wc -l <stated)" -gt 900 ]
		strays=$((strays + $(paste stated found | awk '$1 != $2' | wc -l)))
		echo "$case: $strays strays so far"
	done
	[ "$strays" -le 1 ]
}

@test "the layers of one step are not taken for steps" {
	for case in 'h100-bert:12 kernels repeat 4 times' 'a100-cloverleaf:250 kernels repeat 5 times' 'mi250-train:nothing repeats'; do
		dump "${case%:*}"
		trace-steps unmarked 2>said | cmp - unmarked
		grep -q "${case#*:}" said
	done
}

@test "servers give their batches by their ranges, and their phases without them" {
	batch() {
		trace-steps "$1" | trace-where 'class == "step"' |
			trace-cut args.phase args.tokens args.requests args.inferred | sed 1d
	}
	for case in 'b200-vllm prefill 888 1' 'sglang-prefill prefill 15360 15' 'vllm-mixed mixed 8192 46' \
		'vllm-decode decode 32 32' 'sglang-decode decode 32 32'; do
		read -r name phase tokens requests <<<"$case"
		dump "$name"
		batch marked | is_tsv "$phase|$tokens|$requests|0"
		batch unmarked | is_tsv "$phase|||1"
	done
}
