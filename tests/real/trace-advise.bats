#!/usr/bin/env bats
# shellcheck disable=SC2086 # a trace may be a wildcard
load ../lib/helpers

# advice TRACE [+FIRES | ~HOLDS | =LATENT | -SILENT]...
advice() {
	trace-advise --records "$DATA"/$1 2>/dev/null | trace-where 'status != "missing"' | trace-cut rule,status >found
	for verdict in "${@:2}"; do
		status=$(sed -n "s/^${verdict#?}	//p" found)
		case ${verdict::1}$status in
		+fires | =latent | '~'?* | -) ;;
		*) echo "$1: $verdict, but it is '$status'" && return 1 ;;
		esac
	done
}

setup() {
	need_data
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

@test "the loader is the first advice without workers, and none with them" {
	advice analyses/loader0-a.json.gz =fp32-matrices -pageable-copies
	sed -n 2p found | is_tsv 'slow-loader|fires'
	advice analyses/loader4-a.json.gz -slow-loader +host-bound '~unfused-optimizer' '~pageable-copies'
}

@test "the rules fire or stay silent on PyTorch's traces" {
	for trace in sglang-decode sglang-prefill vllm-mixed vllm-decode; do advice analyses/$trace.json.gz +unexplained; done
	advice analyses/a100-recsys.json.gz -unexplained +reading-back +exposed-collectives =unaligned-matrices
	advice analyses/h100-bert.json.gz +host-bound +short-kernels =unaligned-matrices -far-from-roofline
	advice analyses/h100-qwen.json.gz -host-bound -fp32-matrices +unfused-elementwise -unaligned-matrices \
		'~far-from-roofline' -unfused-attention
	advice analyses/mi300-qwen.json.gz +unfused-elementwise
	advice analyses/mi300-resnet.json.gz +exposed-collectives -small-collectives =layout-conversion
	advice kineto/a100-alexnet.json.gz +start-up
	advice kineto/a100-nccl.json.gz +host-bound -short-kernels -unfused-optimizer -exposed-collectives =layout-conversion
	advice kineto/b200-vllm.json.gz +host-bound +short-kernels -exposed-collectives -unfused-elementwise
	advice kineto/two-rank-0.json.gz =unaligned-matrices
	advice kineto/v100-cuda-graph.json.gz -host-bound =reading-back '~device-copies' +exposed-collectives +fp32-matrices
	advice kineto/v100-epoch-ns.json.gz -host-bound -host-transfers -device-copies +fp32-matrices -unfused-elementwise \
		-layout-conversion
}

@test "the rules fire or stay silent on Nsight's and Ascend's traces" {
	advice nsight/a100-cloverleaf.sqlite.gz -start-up -short-kernels +sync-after-kernels -page-migration
	advice nsight/rtx3090-unified-memory.sqlite.gz +sync-after-kernels '~page-migration'
	advice nsight/a100-mpi-saxpy.sqlite.gz '~pageable-copies'
	advice nsight/h100-two-process.sqlite.gz -pageable-copies '~host-transfers' =fp32-matrices '~unfused-attention'
	advice ascend/l1r0.db -slow-loader -sync-after-kernels +exposed-collectives -small-collectives =layout-conversion
	advice 'ascend/l1r[01].db' -straggler
}
