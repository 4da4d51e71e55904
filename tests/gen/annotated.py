#!/usr/bin/env python3
"""Writes 100 KB of Perfetto trace: 1,720 annotated calls under `main`, and a counter."""
import sys

from protobuf import BEGIN, COUNTER, END, annotation, event, field, process, thread, track

packets = [process(1, 10, "app"), thread(2, 10, 10, "main"),
           track(3, field(8, b""), name="GPU Power", parent=1),
           event(0, BEGIN, 2, "main", category="host")]
for call in range(1720):
    start = 1000 * (call + 1)
    packets += [event(start, BEGIN, 2, "call%d" % (call % 20), annotation("corr_id", call),
                      category="api"), event(start + 500, END, 2)]
    if call % 10 == 0:
        packets.append(event(start, COUNTER, 3, None, field(30, 250)))
sys.stdout.buffer.write(b"".join(packets) + event(2000000, END, 2))
