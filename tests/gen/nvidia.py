#!/usr/bin/env python3
"""Writes the capture of nsight.py in NVIDIA's other formats, to standard output."""
import argparse
import csv
import ctypes
import functools
import io
import struct
import sys

import nsight
import protobuf
from nsight import CUPTI
from protobuf import varint

PRIVATE = "PRIVATE-CANARY"
HOST_START, EVENTS_A_FRAME = 5000, 7000
field = functools.lru_cache(maxsize=4096)(protobuf.field)


def message(numbers, values):
    return b"".join(map(field, numbers, values))


def event(kind, number, body):
    return field(1, field(1, kind) + field(number, body))


def device_row(kind, row, number, body):
    """The row starts as the export's do."""
    return event(kind, 107, message((1, 2, 4, 5, 6, 3, 8), row) + field(number, body))


def call(start, end, kind, thread, correlation, name, result):
    return event(48, 108, message((1, 2, 6, 13, 3, 7, 8, 40),
                                  (start, end, kind, thread, correlation, name, result, PRIVATE)))


def nvtx(*row):
    return event(row[2], 102, message((2, 10, 1, 7, 9, 12, 13), row))


def events(rows):
    """Syncs come before the work that tells their device."""
    for row in rows[CUPTI + "SYNCHRONIZATION"]:
        yield device_row(106, row, 105, field(4, row[7]))
    for row in rows[CUPTI + "KERNEL"]:
        yield device_row(79, row, 101,
                         message((1, 2, 21, 10, 11, 12, 13, 14, 15, 16, 17, 18, 20), row[7:]))
    for row in rows[CUPTI + "MEMCPY"]:
        yield device_row(80, row, 102, message((1, 2), row[7:]))
    yield from (call(*row) for row in rows[CUPTI + "RUNTIME"])
    yield from (nvtx(*row) for row in rows["NVTX_EVENTS"])
    for process, _, name in rows["PROCESSES"]:
        yield event(27, 113, message((2, 5, 7, 8, 9), (process, name, PRIVATE, PRIVATE, PRIVATE)))


def rare_events():
    """A range before its domain's name, a wait before its event's recording, and a fill."""
    process = 1 << 48 | 700 << 24
    row = (1, 2, 0, 1, 7, 9, process)
    return [nvtx(3, 4, 60, "early", process | 700, None, 2),
            nvtx(1, None, 75, "lib", process | 700, None, 2),
            device_row(106, row, 105, message((1, 2, 3), (5, 2, 6))),
            device_row(127, (0, 0, 0, 1, 8, 4, process), 106, message((1, 2), (5, 6))),
            device_row(80, row, 103, message((1, 2), (64, 0)))]


def plain(body):
    return varint(len(body)) + body


def packed(body):
    frame = plain(body)
    block = ctypes.create_string_buffer(len(frame) + len(frame) // 100 + 64)
    size = ctypes.CDLL("liblz4.so.1").LZ4_compress_default(frame, block, len(frame), len(block))
    return varint(size) + varint(len(frame)) + block.raw[:size]


def clocks(epoch, has_conversions):
    """The first frame's clock offsets, and the section of conversions."""
    if not has_conversions:
        offsets = [(3, 9, "-7"), (1, 3, str((HOST_START + 7 - epoch) % 2 ** 64))]
        return field(16, b"".join(field(1, message((1, 2, 5), row)) for row in offsets)), b""
    kinds = b"".join(field(1, message((1, 2), row)) for row in [("unix", 11), ("host", 7)])
    piece = field(1, message((1, 2), (epoch + 90, HOST_START + 90)))
    return b"", field(1, kinds) + field(2, field(1, message((1, 2, 3), ("unix", "host", piece))))


def container(version, sections):
    data, contents = f"NVIDIA Tegra Profiler Report {version}.".encode(), b""
    for name, body in sections.items():
        contents += field(1, message((1, 2, 3), (name, len(data), len(body))))
        data += body
    return data + contents + struct.pack("<Q", len(data)) + b"U3w[END]"


def report(launches=3, version="2025@5@1@1-1v0", more=(), frames=lambda frames: frames,
           compression="lz4"):
    """`more` are events to add. `frames` may change the lists of frames around the strings."""
    rows = nsight.capture(launches)
    offsets, conversions = clocks(rows["TARGET_INFO_SESSION_START_TIME"][0][0], version >= "2026")
    listed, strings = [*events(rows), *more], dict(rows["StringIds"])
    front, back = frames((
        [plain(field(2, PRIVATE) + offsets + field(17, HOST_START)), plain(field(1, PRIVATE)),
         *(packed(b"".join(listed[at:at + EVENTS_A_FRAME]))
           for at in range(0, len(listed), EVENTS_A_FRAME))],
        [plain(b"".join(field(1, message((2, 4), row)) for row in rows["ThreadNames"])),
         plain(field(1, field(9, PRIVATE)) + field(10, 3))]))
    names = packed(b"".join(field(1, strings.get(id, "")) for id in range(max(strings) + 1)))
    return container(version, {
        "Analysis Options Data": field(9, PRIVATE),
        "Raw Sampling Data": b"".join([b"QDTEXT00", *front, names, *back]),
        "Sampling Data Offsets": message((1, 2), (compression, sum(map(len, front)))),
        "Time Conversion Data": conversions})


def table(before, rows, quoting):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", quoting=quoting).writerows(rows)
    return (before + text.getvalue()).encode()


def launched(launches):
    """Each kernel's number, start, length, device and name. It needs no table, so it is quick."""
    for device in range(2):
        for number in range(1, launches + 1):
            _, name, dur = nsight.KERNELS[(number - 1) % 3]
            yield number, 50000 * number - 44000 + device, dur + number // 4 % 997, device, name


def gpu_trace(launches=3):
    def rows():
        yield ("Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,Bytes (B),"
               "SrcMemKd,DstMemKd,Device,Ctx,Strm,Name").split(",")
        for number, start, dur, device, name in launched(launches):
            yield (start, dur, number, 64, 2, 1, 256, 1, 1, 32, "", "", "", f"GPU X ({device})", 1,
                   7, name)
        for device in range(2):
            yield (50000 * launches + 13000, 2000, launches + 1, *[""] * 7, 4096, "Device",
                   "Pinned", f"GPU X ({device})", 1, 7, "[CUDA memcpy Device-to-Host]")

    return table(f"\nProcessing [{PRIVATE}.sqlite] with [a script]...\n", rows(), csv.QUOTE_MINIMAL)


NCU_BEFORE = f'[{PRIVATE}] says "hello\n==PROF== Connected to process 700 (/{PRIVATE})\n'
NCU_COLUMNS = ["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream",
               "Block Size", "Grid Size", "Device", "CC"]


def ncu_launches(launches):
    for id, (_, _, dur, device, name) in enumerate(launched(launches)):
        yield [id, 700 + device, "train", PRIVATE, name, 1, 7, "(256, 1, 1)", "(64, 2, 1)", device,
               "9.0"], dur


def ncu_details(launches=3):
    def rows():
        yield NCU_COLUMNS + ["Section Name", "Metric Name", "Metric Unit", "Metric Value",
                             "Rule Name", "Rule Description"]
        for start, dur in ncu_launches(launches):
            yield start + ["Speed", "Memory Throughput", "%", "61.50"]
            yield start + ["Speed", "Duration", "ns", f"{dur:,}"]
            yield start + ["Advice", "", "", "", "Rule", "Use more,\nor less."]
            yield start + ["Memory", "Memory Throughput", "Gbyte/s", "1,204.5"]

    return table(NCU_BEFORE, rows(), csv.QUOTE_ALL)


def ncu_raw(launches=3):
    def rows():
        yield NCU_COLUMNS + ["device__attribute_display_name", "dram__bytes_read.sum",
                             "gpu__time_duration.sum", "launch__func_cache_config", "l2__hits"]
        yield [""] * len(NCU_COLUMNS) + ["", "Mbyte", "usecond", "", ""]
        for start, dur in ncu_launches(launches):
            yield start + ["GPU X", "0.05", f"{dur // 1000}.{dur % 1000:03}", "None", "no data"]

    return table(NCU_BEFORE, rows(), csv.QUOTE_ALL)


FORMS = {"report": report, "gpu-trace": gpu_trace, "ncu-details": ncu_details, "ncu-raw": ncu_raw}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=FORMS)
    parser.add_argument("--launches", type=int, default=3, help="in each process")
    options = parser.parse_args()
    sys.stdout.buffer.write(FORMS[options.form](options.launches))
