#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own environment
load ../lib/helpers
load ../lib/job

teardown() {
	local pid_file
	for pid_file in sshd*.pid; do
		[ ! -e "$pid_file" ] || kill "$(cat "$pid_file")"
	done
}

awkward_names() {
	job 4 2 3 1
	# shellcheck disable=SC2016
	NAMES=('a b.json' "it's \"x\".json" -dash.json '{1} $(touch run).json')
	for rank in 0 1 2 3; do mv -- "rank$rank.json" "${NAMES[rank]}"; done
}

without_parallel() {
	mkdir -p hidden
	printf '#!/bin/sh\nexit 127\n' >hidden/parallel
	chmod +x hidden/parallel
	PATH=$PWD/hidden:$PATH "$@"
}

# Starts sshd number $1 on a free loopback port, and adds it to ssh_config as nodeN.
start_sshd() {
	local port
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	printf '%s\n' "ListenAddress 127.0.0.1:$port" "HostKey $PWD/host_key" "PidFile $PWD/sshd$1.pid" \
		"AuthorizedKeysFile $PWD/key.pub" 'StrictModes no' 'UsePAM no' 'PasswordAuthentication no' \
		"SetEnv HOME=$PWD ASAN_OPTIONS=${ASAN_OPTIONS-}" >"sshd$1.conf"
	"$SSHD" -f "$PWD/sshd$1.conf" -E "$PWD/sshd$1.log" 3>&-
	printf '%s\n' "Host node$1" 'HostName 127.0.0.1' "Port $port" "IdentityFile $PWD/key" 'BatchMode yes' \
		'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel ERROR' 'KexAlgorithms curve25519-sha256' >>ssh_config
	for _ in {1..100}; do [ -s "sshd$1.pid" ] || sleep 0.05; done
	[ -s "sshd$1.pid" ]
}

@test "each rank has trace-overlap's figures, and the one that stands out is named" {
	job 5 3 4 1
	trace-ranks --records rank*.json >ranks
	trace-dump rank*.json | trace-overlap -g source,rank | diff - <(cut -f 1-11 ranks)
	trace-where 'has(unusual)' ranks | trace-cut rank 'less_comm=contains(unusual, "comm-")' | is_tsv 'rank|less_comm' '3|1'
	trace-ranks rank*.json | tail -n 1 | grep -q '^ *3  rank3.json'
}

@test "names with spaces, quotes or a leading dash work, with parallel and without" {
	awkward_names
	trace-ranks --records -- "${NAMES[@]}" >ranks
	cut -f 1 ranks | diff - <(printf '%s\n' source "${NAMES[@]}")
	without_parallel trace-ranks --records -- "${NAMES[@]}" | diff - ranks
	[ ! -e run ]
	is_trouble "need GNU parallel" without_parallel trace-ranks --sshlogin node1 -- "${NAMES[0]}"
}

@test "a corrupt rank is named and fails the run; the others are kept, and --resume does only that one" {
	job 3 1 2 1
	mv rank1.json whole
	head -c 300 whole >rank1.json
	run -2 --separate-stderr trace-ranks --records --joblog log rank*.json
	# shellcheck disable=SC2154
	[[ $stderr == *'rank1.json:byte '*'no result for rank1.json' ]]
	cut -f 2 <<<"$output" | is_tsv rank 0 2 '\!trace-ranks: failed'
	mv whole rank1.json
	echo 'not read again' >rank0.json
	trace-ranks --records --joblog log --resume rank*.json | cut -f 2 | is_tsv rank 0 1 2
	is_trouble "a run with other files" trace-ranks --joblog log --resume rank1.json
}

@test "through two sshd servers the result is the local one, also when one is down" {
	SSHD=$(PATH=$PATH:/usr/sbin command -v sshd) || skip "sshd is not installed"
	command -v parallel >/dev/null || skip "GNU parallel is not installed"
	[ "$(id -u)" -ne 0 ] || mkdir -p /run/sshd
	ssh-keygen -q -N '' -t ed25519 -f host_key
	ssh-keygen -q -N '' -t ed25519 -f key
	start_sshd 1
	start_sshd 2
	awkward_names
	trace-ranks --records -- "${NAMES[@]}" >local
	export PARALLEL_SSH="ssh -F $PWD/ssh_config" PARALLEL_HOME=$PWD
	printf '1/node%s\n' 1 2 >sshloginfile
	trace-ranks --records --sshloginfile .. --joblog log -- "${NAMES[@]}" | diff - local
	[ "$(cut -f 2 log | grep -o 'node[12]' | sort -u | wc -l)" -eq 2 ]
	kill "$(cat sshd1.pid)"
	while [ -e sshd1.pid ]; do sleep 0.05; done
	trace-ranks --records --sshlogin 1/node1,1/node2 -- "${NAMES[@]}" | diff - local
	[ ! -e run ]
}

@test "a rank stands out by over a tenth of the median, and in a total by over 1% of the span" {
	# Rank 0's copy is thrice the others' but tiny, and rank 2 computes just a tenth more.
	tsv 'ts|dur|rank|class' '0|'{1000'|0',1000'|1',1100'|2',1101'|3',899'|4',1000'|5',1000'|6'}'|compute' \
		'9000|'{30'|0',10'|'{1..6}}'|memory' | as_one_file >in
	trace-ranks --records in | trace-where 'has(unusual)' | trace-cut rank,unusual |
		is_tsv 'rank|unusual' '3|compute+' '4|compute-'
}

@test "ranks that share a file and a device number each have their own waits and steps" {
	# Each rank's kernels fall into the other's gap. Rank 1 has no step, and process 9 only a step.
	tsv 'ts|dur|rank|pid|class|device|link' '0|900|0|1|step||' '0|500|9|9|step||' \
		'0|5|0|1|api||launch>1' '10|100|0|100|compute|0|launch<1' \
		'200|5|1|2|api||launch>2' '220|100|1|101|compute|0|launch<2' \
		'400|5|0|1|api||launch>3' '410|100|0|100|compute|0|launch<3' \
		'700|5|1|2|api||launch>4' '720|50|1|101|compute|0|launch<4' |
		trace-cut -a 'kind="slice"' 'source="job"' 'name="k"' tid=1 >in
	trace-ranks --records in | trace-cut rank,count,idle,host_wait,step_dur |
		is_tsv 'rank|count|idle|host_wait|step_dur' '0|2|300|300|900' '1|2|400|400|700'
}

@test "the user's defaults for parallel change nothing" {
	job 2 1 1 1
	trace-ranks --records rank*.json >plain
	for option in --compress --dry-run --no-such-option; do
		PARALLEL=$option trace-ranks --records --joblog log rank*.json | diff - plain
		[ "$(wc -l <log)" -eq 3 ] || ! command -v parallel
		rm -f log
	done
}

@test "--sshloginfile takes parallel's names for files, and refuses one that names no machine" {
	command -v parallel >/dev/null || skip "GNU parallel is not installed"
	job 1 0 1 1
	export PARALLEL_HOME=$PWD/home
	mkdir home
	is_trouble "home/sshloginfile: is no file" trace-ranks --sshloginfile .. rank0.json
	is_trouble "home: is no file" trace-ranks --sshloginfile home rank0.json
	echo '# none today' >home/sshloginfile
	is_trouble "names no machine" trace-ranks --sshloginfile .. rank0.json
	# A colon is parallel's name for this machine.
	echo 1/: >home/sshloginfile
	trace-ranks --records rank0.json >plain
	trace-ranks --records --sshloginfile .. rank0.json | diff - plain
	trace-ranks --records --sshloginfile - rank0.json <home/sshloginfile | diff - plain
}

@test "the length of a guessed step is shown under its own name, and never as step_dur" {
	python3 "$TESTS/gen/unmarked.py" solver 301 >plain.tsv
	trace-steps plain.tsv >guessed.tsv
	for file in plain.tsv guessed.tsv; do
		trace-ranks $file >tables
		sed -n 2p tables | grep -q 'step_dur  guessed_step_dur$'
		sed -n 3p tables | grep -q ' 338.00 us$'
		trace-ranks --records $file | trace-cut count,step_dur | is_tsv 'count|step_dur' '904|'
	done
}
