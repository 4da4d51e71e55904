#!/usr/bin/env bats
# Perfetto traces give the records, messages and status of one thread, with any number of threads.
load ../lib/helpers

@test "Perfetto in tiny pieces, with look-alikes, changing interned texts, cuts and errors anywhere" {
	property perfetto_pieces
}

@test "counters, which are amended as they are written, keep their places among records in parts" {
	python3 -c "import sys; from protobuf import *; sys.stdout.buffer.write(b''.join([
		*(event(ts, INSTANT, 1, 'a', annotation('text', 'x' * 200), fixed(47, ts // 2)) +
		  event(ts, COUNTER, 2 + ts % 2, None, field(30, ts)) for ts in range(8000)),
		track(2, field(8, field(4, 10)), name='even')]))" >a.pftrace
	trace-dump -j 1 a.pftrace >wanted
	trace-dump -j 3 -S 3M a.pftrace | cmp - wanted
	[ "$(grep -c '^counter' wanted)" -eq 4000 ]
	[ "$(grep '^counter' wanted | tail -n 1 | cut -f 2,14,15)" = $'7998\teven\t79980' ]
}
