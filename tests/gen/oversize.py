#!/usr/bin/env python3
"""Writes a Perfetto trace at or past a limit: oversize.py KIND SIZE."""
import sys
import zlib

import protobuf as pb
from protobuf import field


def instant(*fields):
    return pb.event(1, pb.INSTANT, 2, "big", *fields)


def nested(number, innermost, depth):
    for _ in range(depth):
        innermost = field(number, innermost)
    return innermost


def inflating(mebibytes):
    filler, packer = field(1, field(900, bytes((1 << 20) - 9))), zlib.compressobj(1)
    return field(1, field(50, b"".join(packer.compress(filler) for _ in range(mebibytes))
                          + packer.flush()))


KINDS = {
    "packet": lambda size: b"\n" + pb.varint(size),
    "inflated": inflating,
    "twice-compressed": lambda _: field(1, field(50, zlib.compress(inflating(1)))),
    "nesting": lambda depth: instant(field(4, field(10, "a") + nested(12, field(4, 1), depth))),
    "old-nesting": lambda depth: instant(
        field(4, field(10, "a") + field(8, nested(4, field(5, 1), depth - 1)))),
    "annotations": lambda count: instant(
        field(4, field(10, "k" * 65536) + field(12, field(4, 1)) * count)),
    "categories": lambda count: instant(field(3, b"\1" * count)),
    "flows": lambda count: instant(field(36, b"\1" * count)),
}

if __name__ == "__main__":
    category = field(12, field(1, field(1, 1) + field(2, "c" * 65536)))
    sys.stdout.buffer.write(pb.packet(field(13, 1), category) + pb.thread(2, 7, 8)
                            + KINDS[sys.argv[1]](int(sys.argv[2])))
