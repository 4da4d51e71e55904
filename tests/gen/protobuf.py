"""Builds Perfetto traces for tests, from the wire format alone."""
import struct

BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


def varint(value):
    value &= (1 << 64) - 1
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    return bytes(out) + bytes([value])


def field(number, value):
    """An int is a varint, a float a double, and text or bytes have a length."""
    if value is None:
        return b""
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def fixed(number, value):
    return varint(number << 3 | 1) + struct.pack("<Q", value)


def packet(*fields, sequence=1):
    return field(1, field(10, sequence) + b"".join(fields))


def track(uuid, *fields, name=None, parent=None):
    return packet(field(60, field(1, uuid) + field(5, parent) + field(2, name) + b"".join(fields)))


def process(uuid, pid, name):
    return track(uuid, field(3, field(1, pid) + field(6, name)))


def thread(uuid, pid, tid, name=None):
    return track(uuid, field(4, field(1, pid) + field(2, tid) + field(5, name)))


def annotation(name, value):
    number = {str: 6, bytes: 6, float: 5, int: 4}[type(value)]
    return field(4, field(10, name) + field(number, value))


def event(ts, kind, uuid, name=None, *fields, category=None, around=b"", sequence=1):
    body = field(9, kind) + field(11, uuid) + field(23, name) + field(22, category)
    return packet(field(8, ts), around, field(11, body + b"".join(fields)), sequence=sequence)
