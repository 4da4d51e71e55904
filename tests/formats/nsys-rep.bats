#!/usr/bin/env bats
load ../lib/helpers

# report ARGUMENTS: writes a.nsys-rep, with these Python arguments for report() of gen/nvidia.py.
report() {
	python3 -c "from nvidia import *
T = 1 << 48 | 700 << 24 | 700
ROW = (1, 2, 0, 1, 7, 9, T - 700)
sys.stdout.buffer.write(report($1))" >a.nsys-rep
}

EXPORT='nsys export --type sqlite -o a.sqlite a.nsys-rep'

@test "a report gives the records of its export, with either kind of clock, also from a pipe" {
	python3 "$TESTS/gen/nsight.py" --launches 1300 a.sqlite
	trace-dump --epoch a.sqlite | trace-cut -x source >wanted
	for version in 1 2026@1@1@1-1v0; do
		report "1300, '$version'"
		trace-dump --epoch a.nsys-rep 2>err | trace-cut -x source | cmp - wanted
		[ ! -s err ]
	done
	gzip <a.nsys-rep | trace-dump --epoch | trace-cut -x source | cmp - wanted
	run -1 grep CANARY wanted
}

@test "a range gets its domain's name, and a wait its event, from events that come later" {
	report 'more=rare_events()'
	trace-dump a.nsys-rep | trace-where 'ts < 10 && class != "step"' | trace-sort -k name | trace-cut name,args |
		is_tsv 'name|args' 'Memset|{"value":0,"bytes":64}' \
			'Sync|{"syncType":2,"eventId":5,"eventSyncId":6,"wait_on_stream":8,"wait_on_cuda_event_record_corr_id":4}' \
			'early|{"domain":"lib","event_type":"start/end"}'
}

@test "device work of an unknown kind is an error with the export command, and --salvage keeps the rest" {
	for event in "device_row(130, ROW, 109, b'')" "device_row(79, ROW, 104, b'')" "event(130, 140, b'')"; do
		report "more=[$event]"
		is_trouble 'device work of a kind that cannot be read' trace-dump a.nsys-rep
		grep -qF "$EXPORT" trouble.err
	done
	trace-dump --salvage a.nsys-rep | trace-where 'work()' | trace-check --count 8
}

@test "frames out of order, unknown strings and rows without a device are errors" {
	for arguments in 'frames=lambda f: (f[0][1:], f[1])' 'frames=lambda f: (f[0][:1] + f[0], f[1])' \
		'frames=lambda f: (f[0], f[1][:1])' 'frames=lambda f: (f[0], f[1][:1] + f[1])' 'compression="zstd"' \
		'more=[call(1, 2, 0, T, 1, 999, 0)]' 'more=[device_row(79, (1, 2, None) + ROW[3:], 101, field(1, 1))]' \
		'more=[event(48, 108, bytes([8]))]'; do
		report "$arguments"
		is_trouble "$EXPORT" trace-dump a.nsys-rep
	done
	report 'frames=lambda f: (f[0], f[1][1:])'
	trace-dump a.nsys-rep 2>/dev/null | trace-where 'has(tid)' | trace-check 'track ~ "^thread 70"'
}

@test "a frame past the limit is refused before it is unpacked" {
	report 'frames=lambda f: (f[0] + [varint(1) + varint((256 << 20) + 1) + bytes(1)], f[1])'
	is_trouble 'larger than 256 MiB' trace-dump a.nsys-rep
}

@test "what is left out is named, and a newer version is doubted" {
	report "version='2026@4@1@1-1v0', more=[event(31, 104, b'')] * 2 + [call(1, 2, 28, T, 0, 1, 0), call(1, 1, 6, T, 0, 1, 0)]"
	trace-dump a.nsys-rep 2>err | trace-where 'work()' | trace-check --count 8
	[ "$(wc -l <err)" -eq 3 ]
	grep 'versions after 2026.3' err
	grep 'a CPU sample is not read (2 times)' err
	grep "other than CUDA's or C's is not read (1 time)" err
}

@test "a folder's capture is read once, from its export if it has one" {
	mkdir run && report ''
	mv a.nsys-rep run
	python3 "$TESTS/gen/nvidia.py" gpu-trace >run/a_cuda_gpu_trace.csv
	trace-dump run | trace-stat -g source | trace-cut source | is_tsv source run/a.nsys-rep
	python3 "$TESTS/gen/nsight.py" run/a.sqlite
	trace-dump run | trace-stat -g source | trace-cut source | is_tsv source run/a.sqlite
}

@test "a cut report fails, and a changed byte never crashes or shows what is private" {
	property nvidia_damage report
}
