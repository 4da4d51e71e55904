#!/usr/bin/env bats
load ../lib/helpers

analyses() {
	need_data
	python3 "$TESTS/real/$1_analyses.py" "$DATA/$1" "${@:2}"
}

@test "PyTorch traces give their counts, summaries and top kernels" {
	analyses kineto counts summary top-kernels
}

@test "PyTorch traces give their overlap, idle, launch and step figures" {
	analyses kineto temporal overlap idle launch steps
}

@test "Nsight exports give their span, idle time and launch delays" {
	analyses nsight devices
}

@test "Ascend profiles give Insight's overlap, waits, links and micro-batches" {
	analyses ascend overlap uncovered wait-time links link-counts fwdbwd p2p merged-spans
}

@test "Ascend profiles give Insight's statistics and searches" {
	analyses ascend system-view self-time search top-level-api
}

@test "trace-lint fails on lost times, and its overruns and unlinked work are the known ones" {
	need_data
	run -1 trace-lint "$DATA/cases/zero-time-kernels.json"
	cd "$DATA/kineto"
	trace-lint --records ./*.gz | trace-where 'finding != "no-operator"' | trace-cut source,finding,count |
		is_tsv 'source|finding|count' './b200-vllm.json.gz|overrun|74' './v100-cuda-graph.json.gz|overrun|31' \
			'./v100-cuda-graph.json.gz|no-launch|614'
}
