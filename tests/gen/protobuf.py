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


def interned(kind, iid, *fields):
    return field(kind, field(1, iid) + b"".join(fields))


def stage(ts, dur, *fields, **extra):
    """A GpuRenderStageEvent. An underscore in the name of extra data stands for a space."""
    pairs = [field(6, field(1, name.replace("_", " ")) + field(2, str(value)))
             for name, value in extra.items()]
    return packet(field(8, ts), field(53, field(2, dur) + b"".join([*fields, *pairs])))


def pytorch_export():
    """The packets of a step as PyTorch writes it, with render stages and GPU counters."""
    def dims(*sizes):
        return b"".join(field(axis, size) for axis, size in enumerate(sizes, 1))

    def span(start, end, name, category, *fields):
        return event(start, BEGIN, 2, name, *fields, category=category) + event(end, END, 2)

    def queued(kind, number):
        return field(1, number) + field(11, 1) + field(13, 100) + field(14, kind) + field(5, 1)

    labels = {1: "Kernel", 2: "Memcpy", 4: "Annotation", 6: "HostNode", 100: "[7] stream 7"}
    shape = field(12, field(12, field(4, 8)) + field(12, field(4, 4))) + field(12, b"")
    launch = field(1, dims(4, 2, 1)) + field(2, dims(128, 1, 1))
    return [
        process(1, 10, "python"), thread(2, 10, 11, "main"),
        packet(field(13, 1), field(12, b"".join([
            *(interned(24, iid, field(2, name)) for iid, name in labels.items()),
            interned(23, 1, field(2, 10)), interned(1000, 1, field(3, "gemm")),
            interned(1001, 1, field(2, "registers")), interned(2, 1, field(2, "ncclDevKernel")),
            interned(47, 1, field(3, 1), field(2, interned(1, 0, field(2, "Power (W)"))))]))),
        span(100, 900, "ProfilerStep#1", "user_annotation"),
        span(110, 200, "aten::mm", "cpu_op", field(4, field(10, "Input Dims") + shape)),
        span(120, 150, "cudaLaunchKernel", "cuda_runtime", annotation("correlation", 2),
             field(3000, field(1, 1))),
        stage(300, 50, queued(1, 1), field(19, 1),
              field(21, launch + field(3, field(1, 1) + field(4, 96))), device_id=1, correlation=2),
        stage(400, 60, queued(2, 2), device_id=1, bytes=64),
        stage(500, 70, queued(1, 3), field(20, 1), device_id=1, Collective_name="allreduce",
              Group_size=4, In_msg_nelems=8, Out_msg_nelems=8, dtype="Float"),
        stage(290, 300, queued(4, 4), field(17, "forward")), stage(600, 5, queued(6, 5)),
        packet(field(8, 700), field(52, field(4, 1) + field(2, field(1, 0) + field(3, 71.5)))),
    ]
