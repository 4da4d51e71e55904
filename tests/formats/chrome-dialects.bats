#!/usr/bin/env bats
# The Chrome JSON of producers other than PyTorch.
load ../lib/helpers
load ../lib/chrome

# linked COLUMNS EVENT...: what is on a device, tied to its call.
linked() {
	chrome_trace "${@:2}" | trace-dump | trace-link | trace-where 'has(device)' | trace-cut "$1"
}

@test "rocprof v1: sections give devices, args the nanoseconds, and flows the calls" {
	span() { echo "'pid':'40','BeginNs':'$1','EndNs':'$2'"; }
	linked pid,device,track,class,ts,dur,api,range "$(named process 0 0 'Markers and Ranges')" \
		"$(named process 2 0 'CPU HIP API')" "$(named process 1 0 COPY)" "$(named process 7 0 GPU1)" \
		"$(named process 519 0 'GPU Barriers1')" "$(slice '' solve 0 41 1 20 "$(span 1000 21000)")" \
		"$(slice '' hipLaunchKernel 2 41 2 1 "$(span 2900 3950)")" "$(slice '' hipMemcpy 2 41 5 4 "$(span 5100 9200)")" \
		"$(slice '' saxpy 7 3 4 0 "$(span 4250 4750)")" "$(slice '' CopyHostToDevice 1 0 7 1 "$(span 7001 8002),'dev-id':'2'")" \
		"$(slice '' '<barrier packet>' 519 3 9 1 "$(span 9000 10000)")" \
		"$(flow s DataFlow 0 2 41 2)" "$(flow t DataFlow 0 7 3 4)" "$(flow s DataFlow 1 2 41 7)" "$(flow t DataFlow 1 1 0 7)" |
		is_tsv 'pid|device|track|class|ts|dur|api|range' '40|1|stream 3|compute|4250|500|hipLaunchKernel|solve' \
			'40|2|stream 0|memory|7001|1001|hipMemcpy|solve' '40|1|stream 3 (sync)|sync|9000|1000||'
}

@test "rocmProfileData: frames and graphs are no work, and a stream is its caller's" {
	linked pid,device,class,name,api "$(named process 2 0 GPU2)" "$(named thread 40 41 'Hip 41')" \
		"$(slice '' saxpy 2 0 10 5 "'desc':'KernelExecution'")" "$(slice '' CopyDeviceToHost 2 0 20 5 "'desc':'CopyDeviceToHost'")" \
		"$(slice '' Marker 2 0 30 1 "'desc':'Marker'")" "$(slice '' 'Graph 0x1' 2 0 9 20 "'kernels':'1'")" \
		"$(slice '' hipLaunchKernel 40 41 1 5 "'desc':''")" "$(flow s api_op 1 40 41 4)" "$(flow f api_op 1 2 0 10)" \
		"$(slice '' solve 2 0 8 30 "'desc':'UserMarker frame: 2 ops'")" |
		is_tsv 'pid|device|class|name|api' '40|2|range|solve|' '40|2|range|Graph 0x1|' '40|2|compute|saxpy|hipLaunchKernel' \
			'40|2|memory|CopyDeviceToHost|' '40|2||Marker|'
}

@test "ONNX Runtime: work has the stream of its args, and the node before it" {
	linked pid,track,class,op "$(slice Session model_run 9 9 1 90)" "$(slice Node c_kernel_time 9 9 2 5 "'op_name':'Conv'")" \
		"$(slice Kernel fprop -1 -1 10 5 "'stream':'7','op_name':'Conv'")" "$(slice Kernel bias -1 -1 16 1 "'stream':'7','op_name':'Conv'")" \
		"$(slice Kernel MemcpyDeviceToHost -1 -1 20 5 "'stream':'0x0'")" |
		is_tsv 'pid|track|class|op' '9|stream 7|compute|c_kernel_time' '9|stream 7|compute|c_kernel_time' '9|stream 0x0|memory|'
}

@test "unitrace: names give ranks, devices and tiles, and flows the calls" {
	linked rank,pid,device,class,api "$(named process 77 0 'RANK 0 HOST<a>')" "$(named process 78 0 'RANK 1 HOST<a>')" \
		"$(named process 900 0 'RANK 0 DEVICE<a>[Max] 0:3a:0:0 #2')" "$(named process 800 0 'RANK 1 DEVICE<a>[Max] 0:9a:0:0 #2.1')" \
		"$(slice cpu_op zeCommandListAppendLaunchKernel 77 77 1 2)" "$(flow s Flow_H2D_1_0 1 77 77 1)" \
		"$(slice cpu_op zeCommandListAppendMemoryCopy 78 78 2 2)" "$(flow s Flow_H2D_1_1 1 78 78 2)" \
		"$(slice gpu_op gemm 900 1 5 1)" "$(flow t Flow_H2D_1_0 1 900 1 5)" \
		"$(slice gpu_op 'zeCommandListAppendMemoryCopy(M2D)' 800 1 6 1)" "$(flow t Flow_H2D_1_1 1 800 1 6)" \
		"$(slice gpu_op 'Tile #0: zeCommandListAppendBarrier' 900 1 7 1)" |
		is_tsv 'rank|pid|device|class|api' '0|77|2|compute|zeCommandListAppendLaunchKernel' \
			'1|78|5|memory|zeCommandListAppendMemoryCopy' '0|77|2|sync|'
}

@test "TensorFlow 1: work counts once, on its stream if the file has streams" {
	summaries=("$(named process 1 0 '/job:a/replica:0/task:0/device:GPU:1 Compute')" "$(named process 3 0 '/device:GPU:1/stream:all Compute')"
		"$(named process 5 0 '/device:GPU:1/memcpy Compute')" "$(slice Op MatMul 1 0 1 1)" "$(slice Op MatMul 3 0 2 5)" "$(slice Op MEMCPYDtoH 5 0 9 1)")
	linked device,track,class "${summaries[@]}" | is_tsv 'device|track|class' '1|stream:all|compute' '1|memcpy|memory'
	linked device,track,class "$(named process 7 0 '/gpu:1/stream:12 Compute')" "${summaries[@]}" \
		"$(slice Op MatMul 7 0 2 5)" "$(slice Op MEMCPYDtoH 7 1 9 1)" |
		is_tsv 'device|track|class' '1|stream:all|' '1|stream:12|compute' '1|memcpy|' '1|stream:12|memory'
}
