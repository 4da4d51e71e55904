#!/usr/bin/env bats
load ../lib/helpers

# Writes a run of one step, after a Python statement has changed its `process` or the list of `all`.
changed() {
	python3 -c 'import json, sys, rocm
rocm.write_json("whole.json", rocm.run(1), counters=True)
document = json.load(open("whole.json"))
all = document["rocprofiler-sdk-tool"]
process, events = all[0], all[0]["buffer_records"]
exec(sys.argv[1])
json.dump(document, sys.stdout)' "$1"
}

@test "a cut-off file fails, and --salvage keeps each whole event" {
	property amd_readers json-cuts
}

@test "the layout of the JSON does not matter" {
	property amd_readers json-layouts
}

@test "the JSON gives the records of the run's CSVs, nothing private, and is not read beside them" {
	python3 "$TESTS/gen/rocm.py" json out/7_results.json 2
	trace-dump out | tee all | trace-cut -x source,args >json
	run -1 grep PRIVATE all
	python3 "$TESTS/gen/rocm.py" csv out/7 2
	trace-dump out | trace-cut -x source,args | diff - json
	diff <(trace-dump out | trace-where 'class == "comm"' | trace-cut args) <(trace-where 'class == "comm"' all | trace-cut args)
}

@test "a dispatch that only the counters have is a kernel, and a new name goes to the args" {
	changed 'del events["kernel_dispatch"][1:]
events["kernel_dispatch"][0]["correlation_id"] = {"internal": 0, "external": 2**64 - 1}
process["strings"]["correlation_id"] = {"external": [{"key": 2**64 - 1, "value": "forward"}]}' | trace-dump >all
	trace-where 'has(args.SQ_WAVES)' all | trace-check --count 8
	trace-where 'has(args.region)' all | trace-cut args.dispatch_id,args.region,link | sed 1d | is_tsv '2|forward|'
}

@test "a marker without a text is named by its operation, and GPUs without numbers by their order" {
	changed 'del process["strings"]["marker_api"][0]
for agent in process["agents"]: del agent["logical_node_type_id"]
process["agents"].reverse()' | trace-dump >all
	trace-where 'category ~ "MARKER"' all | trace-cut name,class | sed 1d | is_tsv 'none|' 'checkpoint|range'
	trace-where 'work()' all | trace-cut device | sort -u | is_tsv 1 device
}

@test "--model gives the agent's product" {
	changed 'process["agents"][2]["product_name"] = "AMD Instinct MI350X"' | trace-dump --model |
		trace-where 'work()' | trace-cut model | sort -u | is_tsv 'AMD Instinct MI350X' model
}

@test "each process has its own links and rank" {
	changed 'all.append({**process, "metadata": {"pid": 5}})' | trace-dump | trace-where 'class == "comm"' |
		trace-cut pid,rank,link | sed 1d | is_tsv '4100|1|launch<9' '5|0|launch<1.9'
}

@test "a list of events that is not read is named, unless it is empty" {
	changed 'events["kfd"] = [{"kind": 1}]; events["ompt"] = []' | trace-dump 2>said | trace-check --count 21
	[ "$(cat said)" = 'trace-dump: -: warning: the events of the list "kfd" are not read' ]
}

@test "a bad event gets its place and cause" {
	is_trouble 'kernel 2 is not in the kernel_symbols' trace-dump < <(changed 'del process["kernel_symbols"][1]')
	is_trouble 'is not in the agents' trace-dump < <(changed 'del process["agents"]')
	is_trouble 'counter 7 is not in the counters' trace-dump < <(changed 'del process["counters"]')
	is_trouble 'kind 4 is not in the strings' trace-dump < <(changed 'events["hip_api"][1]["kind"] = 4')
	is_trouble 'has no end_timestamp' trace-dump < <(changed 'del events["memory_copy"][0]["end_timestamp"]')
	is_trouble "start_timestamp '9223372036854775808' is no whole number" \
		trace-dump < <(changed 'events["hip_api"][1]["start_timestamp"] = 2**63')
	is_trouble 'expected an object' trace-dump < <(changed 'events["hip_api"].append(1)')
	is_trouble 'something else than objects' trace-dump < <(changed 'events["hip_api"][0]["args"] = [1]')
	is_trouble 'expected a list' trace-dump < <(changed 'events["hip_api"] = {}')
}

@test "an object may have 16 MiB and be nested 500 deep" {
	changed 'events["hip_api"][0]["x"] = "x" * 16000000' | trace-dump | trace-check --count 21
	is_trouble 'longer than 16 MiB' trace-dump < <(changed 'events["hip_api"][0]["x"] = "x" * 2**24')
	is_trouble 'nested more than 500 deep' trace-dump < <(changed 'events["hip_api"][0]["x"] = json.loads("[" * 501 + "]" * 501)')
}
