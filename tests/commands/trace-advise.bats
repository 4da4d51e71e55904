#!/usr/bin/env bats
load ../lib/helpers

# advice RECORD...: the rules that found something. Times are microseconds.
advice() {
	tsv 'ts|dur|rank|pid|tid|device|track|class|name|link|args' "$@" |
		trace-cut -a 'kind="slice"' 'source="run"' 'ts=ts * 1000' 'dur=dur * 1000' >run.tsv
	trace-advise --records run.tsv | trace-where 'status != "missing"' | trace-cut rule,status,gain_pct | sed 1d
}

host() { echo "$1|$2|${RANK-0}|1${RANK-}|1||t|$3|$4|${5:+launch>$5}|"; }
device() { echo "$1|$2|${RANK-0}|1${RANK-}||0|${7:-s}|$3|$4|launch<$5|${6-}"; }

# One step of 1,000 us, all but 20 us of it in one piece of work: CLASS NAME [ARGS].
step_of() {
	host 0 1000 step 'ProfilerStep#1'
	host 0 10 api cudaLaunchKernel 1
	host 10 990 api cudaDeviceSynchronize
	device 15 980 "$1" "$2" 1 "${3-}"
}

advice_of() {
	local records
	mapfile -t records
	advice "${records[@]}"
}

@test "a kind of kernel or copy that fills the step gets the gain of its change" {
	for case in 'compute|volta_sgemm|fp32-matrices|49' 'compute|vectorized_elementwise_kernel|unfused-elementwise|49' \
		'compute|nchwToNhwcKernel|layout-conversion|49' 'compute|cutlass_align2|unaligned-matrices|49' \
		'comm|nccl|exposed-collectives|98' 'memory|Memcpy HtoD|host-transfers|98' 'memory|Memcpy DtoD|device-copies|98'; do
		IFS='|' read -r class name rule gain <<<"$case"
		step_of "$class" "$name" | advice_of | is_tsv "$rule|fires|$gain"
	done
	[ -z "$(step_of compute cutlass_align16 | advice_of)" ]
}

@test "pageable copies gain what the pinned rate would save" {
	step_of memory 'Memcpy HtoD (Pageable -> Device)' '{"bytes":12000000}' | advice_of |
		is_tsv 'host-transfers|fires|98' 'pageable-copies|fires|50'
}

@test "the loader comes first, and what it hides is latent" {
	advice "$(host 0 1000 step 'ProfilerStep#1')" "$(host 0 10 api cudaLaunchKernel 1)" \
		"$(host 10 900 range 'enumerate(DataLoader)#next')" "$(host 20 800 op aten::stack)" "$(device 15 50 compute sgemm 1)" |
		is_tsv 'slow-loader|fires|90' 'fp32-matrices|latent|0'
	trace-advise run.tsv | sed -n '/^What to fix/,$p' | cut -c 1-27 | grep -v '^  ' | head -n 5 |
		is_tsv 'What to fix, best first. Ga' '* slow-loader, gain 90%: Lo' '' 'Real, but hidden behind som' '* fp32-matrices: Matrix wor'
}

@test "allocation in the first step is start-up, and later it is not" {
	{
		step_of compute k
		host 1000 1000 step 'ProfilerStep#2'
		host 1000 990 api cudaMalloc
	} | advice_of | is_tsv 'allocation|fires|49.5'
	advice "$(host 0 10 api cudaLaunchKernel 1)" "$(device 12 1 compute k 1)" "$(host 10 980 api cudaMalloc)" \
		"$(host 990 5 api cudaLaunchKernel 2)" "$(device 997 3 compute k 2)" | is_tsv 'start-up|fires|98'
}

@test "a host outside any slice is halved too, and syncs after each kernel are dropped" {
	for n in {0..9}; do host $((100 * n)) 10 api cudaLaunchKernel "$n" && device $((100 * n + 10)) 5 compute k "$n"; done |
		advice_of | is_tsv 'host-bound|fires|49.73' 'short-kernels|fires|49.73'
	trace-advise run.tsv | grep '^No call on the path is known to wait'
	for n in {0..9}; do
		host $((100 * n)) 10 api cudaLaunchKernel "$n"
		device $((100 * n + 10)) 85 compute k "$n"
		host $((100 * n + 10)) 90 api cudaStreamSynchronize
	done | advice_of | is_tsv 'sync-after-kernels|fires|13.57'
}

@test "small collectives gain all but one of a run, and a straggler its lateness" {
	{
		host 0 10 step 'ProfilerStep#1'
		host 0 0 api cudaGraphLaunch 1
		for n in {0..9}; do device $((100 * n)) 100 comm nccl 1 '{"bytes":1000}'; done
	} | advice_of | is_tsv 'exposed-collectives|fires|99' 'small-collectives|fires|90'
	for RANK in 0 1 2; do
		length=$((RANK == 1 ? 800 : 300))
		host 0 1000 step 'ProfilerStep#1'
		host 0 5 api cudaLaunchKernel "${RANK}1" && device 10 $length compute k "${RANK}1"
		host 5 5 api cudaLaunchKernel "${RANK}2"
		device $((10 + length)) $((985 - length)) comm nccl "${RANK}2" '{"collective":"all_reduce","group":"a","group_size":3}'
		host 10 990 api cudaDeviceSynchronize
	done | advice_of | grep straggler | is_tsv 'straggler|fires|50'
}

@test "a path that is not understood gives no gains, and says what to record" {
	advice "$(host 0 10 api cudaLaunchKernel 1)" "$(device 500 500 compute sgemm 1)" |
		is_tsv 'unexplained|fires|' 'fp32-matrices|unmeasured|'
	trace-advise run.tsv | tr -s ' \n' ' ' | grep '49.0% is unexplained.*Record whole steps'
	trace-advise --records run.tsv | trace-where 'status == "unmeasured" && contains(fix, "The gain is")' | trace-cut rule | is_tsv rule
}

@test "a rule whose data is missing says what to record, and so does a trace without work" {
	advice "$(device 0 500 comm nccl 1)" >/dev/null
	trace-advise --records run.tsv | trace-where 'status == "missing"' | trace-cut rule |
		is_tsv rule host-bound unfused-optimizer straggler far-from-roofline unfused-attention
	advice "$(host 0 10 op mm)" >/dev/null
	trace-advise run.tsv | is_tsv 'Not checked' "* all: The trace has no device work. Record the device's activity too."
}

@test "--step names the steps, and a faulty rule of one's own fails the run" {
	step_of comm nccl | sed 's/step|ProfilerStep/range|iteration/' | advice_of | is_tsv 'exposed-collectives|fires|98.49'
	trace-advise --records --step iteration run.tsv | trace-cut gain_pct | sed -n 2p | is_tsv 98
	is_trouble 'absent: --rules needs a folder' trace-advise --rules absent run.tsv
	mkdir rules && echo "evidence() { on_path 'nonsense > 1'; }" >rules/bad.sh
	is_trouble "no column 'nonsense'" trace-advise --rules rules run.tsv
}

# Four rounds of two kernels that mark no steps. The rounds named allocate for 600 us first.
rounds() {
	local round
	for round in 0 1 2 3; do
		[[ $1 != *$round* ]] || host $((round * 1000 + 200)) 600 api cudaMalloc
		host $((round * 1000)) 10 api cudaLaunchKernel $((2 * round + 1))
		device $((round * 1000 + 15)) 100 compute a $((2 * round + 1))
		host $((round * 1000 + 810)) 10 api cudaLaunchKernel $((2 * round + 2))
		device $((round * 1000 + 825)) 175 compute b $((2 * round + 2))
	done
}

@test "guessed steps tell start-up from later allocation, say that they are guessed, and keep the window" {
	rounds 0 | advice_of | grep -q '^start-up'
	trace-advise --records run.tsv | grep -q 'takes 15% of the critical path, by the end of the first guessed step'
	rounds 123 | advice_of >found
	run -1 grep start-up found
	trace-advise --records run.tsv >plain
	grep -q '^allocation.*after the first guessed step takes 45%' plain
	trace-dump run.tsv | trace-steps | trace-advise --records | diff plain -
}
