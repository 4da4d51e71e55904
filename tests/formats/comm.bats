#!/usr/bin/env bats
# The one table of communication kernels.
load ../lib/helpers

# all_are CLASS: each line of standard input names a kernel of that class.
all_are() {
	tee names | sed 's/.*/{"ph":"X","cat":"kernel","name":"&","ts":1,"dur":1},/; 1s/^/[/' | trace-dump |
		trace-where "class == \"$1\"" | trace-cut name | sed 1d | diff -u names -
}

@test "the kernels of each communication library are comm, plain or mangled" {
	all_are comm <<-'END'
		ncclDevKernel_Generic_4(ncclDevKernelArgsStorage<4096ul>)
		_Z24ncclDevKernel_SendRecv_2P11ncclDevComm
		NCCLKernel
		void vllm::cross_device_reduce_1stage<half, 8>(int)
		twoShotAllReduceKernel
		_Z9allreduceii
		alltoallv_kernel
		void dpsk::ep::internode::notify_dispatch<8>(int*)
		_ZN4dpsk2ep9internode7combineILb0EEEvPi
		_ZN7deep_ep12internode_ll8dispatchILb1EEEvPv
		void hybrid_ep::combine_kernel<10>(int)
		void mori::moe::EpDispatchIntraNodeKernel<hip_bfloat16>(int)
		EpCombineInterNodeV1Kernel_bf16
		moeA2ADispatchKernel
		a2a_combine_recv_kernel
		oneccl_reduce_base<float, 4>
		_Z34userbuffers_fp16_sum_inplace_gpu_mcILi8EEviPPv
		kuserbuffers_pushsend(int*)
		nvshmemi_proxy_rma_entrypoint(void*)
		void rdxn_on_stream_kernel<float>(int)
		void c10d::symmetric_memory::barrier_kernel(unsigned int**)
	END
}

@test "a compute kernel that only looks like communication is compute" {
	all_are compute <<-'END'
		void map_kernel<FuncClamp<float> >(float*)
		_Z10map_kernelI9FuncClampIfEEvPf
		small_gather_kernel
		recall_reduce
		step_dispatch_kernel
		deepep_permute_triton_kernel
		triton_poi_fused_all_reduce_0
		block_all_reduce_sum_f32_kernel
		_Z99999999999999999999999x
	END
}

@test "a kernel's name gives its collective only where that is sure" {
	for name in ncclDevKernel_Reduce_Sum oneccl_reduce_base fcollect_on_stream_kernel; do
		printf '{"ph":"X","cat":"kernel","name":"%s","ts":1,"dur":1},' "$name"
	done | sed 's/^/[/' | trace-dump | trace-cut class,args.collective |
		is_tsv 'class|args.collective' 'comm|reduce' 'comm|' 'comm|all_gather'
}
