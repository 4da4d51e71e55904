#!/usr/bin/env python3
"""Writes an invented PROF_* folder, with its marks both as raw slices and in databases."""
import argparse
import json
import os
import struct

import sqlite_tables

PID = 40
TYPES = ["marker", "push/pop", "start/end", "marker_ex"]
SEGMENT = 155
# Type, start, end, mark id (None for the old calls) and message.
MARKS = [(1, 1100, 9100, None, "load"), (2, 1300, 4300, 1, "forward"), (0, 1200, 1200, 2, "ready")]
# Mark id, ticks, stream, task and tag.
DEVICE_MARKS = [(1, 5200, 3, 10, 12), (1, 6700, 3, 12, 12), (2, 5150, 3, 9, 11)]


def put(folder, name, content):
    os.makedirs(os.path.dirname(f"{folder}/{name}"), exist_ok=True)
    with open(f"{folder}/{name}", "wb") as file:
        file.write(content if isinstance(content, bytes) else content.encode())


def put_settings(folder, suffix, version, host_mhz, device_mhz):
    """Host tick 1000 and device tick 5000 are 1760000000.001 s."""
    put(folder, "info.json" + suffix, json.dumps({
        "pid": str(PID), "pid_name": "train", "cannVersion": version, "hostname": "PRIVATE-CANARY",
        "CPU": [{"Frequency": host_mhz}], "DeviceInfo": [{"hwts_frequency": device_mhz}]}))
    put(folder, "start_info" + suffix,
        json.dumps({"collectionTimeBegin": "1760000000000000", "clockMonotonicRaw": "7000000"}))
    put(folder, "host_start.log" + suffix,
        "[Host]\nclock_monotonic_raw: 8000000\ncntvct: 1000\ncntvct_diff: 0\n")


def host_records(marks):
    for kind, start, end, mark_id, message in marks:
        text = message.encode()
        # The last segment comes first, as it can in a recording.
        for at in reversed(range(0, len(text) or 1, SEGMENT)):
            yield struct.pack("<H22xHH8x4IiQ4Qi156s", 0x5a5a, mark_id is not None, at // SEGMENT,
                              PID, PID + 1, 6, kind, 1, 99, start, end, mark_id or 0, 2**63 + 5, 0,
                              text[at:at + SEGMENT])


def write(folder, marks=MARKS, device_marks=DEVICE_MARKS, version="9.1.0", host_mhz="100.000000",
          device_mhz="50"):
    host, device = f"{folder}/host", f"{folder}/device_2"
    put_settings(host, "", version, host_mhz, device_mhz)
    put_settings(device, ".2", version, host_mhz, device_mhz)
    put(device, "dev_start.log.2", "clock_monotonic_raw: 1\ncntvct: 5000\n")
    put(host, "data/unaging.additional.hash_dic.slice_0", f"{2**63 + 5}:model:a\n")
    raw = b"".join(host_records(marks))
    put(host, "data/aging.additional.msproftx.slice_2", raw[:300])
    put(host, "data/aging.additional.msproftx.slice_10", raw[300:])
    put(device, "data/ts_track.data.2.slice_0", b"".join(
        struct.pack("<xB6xQQQHHH2x", 10, ticks, mark_id, 0, stream | 0x800, task, tag)
        for mark_id, ticks, stream, task, tag in device_marks))
    os.makedirs(f"{host}/sqlite")
    os.makedirs(f"{device}/sqlite")
    common = "pid, tid, event_type, start_time, end_time, message, "
    rows = [(mark_id, (PID, PID + 1, TYPES[kind], start, end, message))
            for kind, start, end, mark_id, message in marks]
    sqlite_tables.write(
        f"{host}/sqlite/msproftx.db",
        {"MsprofTx": common + "category, payload_type, payload_value, message_type",
         "MsprofTxEx": common + "mark_id, domain"},
        {"MsprofTx": [(*row, 6, 1, 99, 0) for mark_id, row in rows if mark_id is None],
         "MsprofTxEx": [(*row, mark_id, "model:a")
                        for mark_id, row in rows if mark_id is not None]})
    sqlite_tables.write(f"{device}/sqlite/step_trace.db",
                        {"StepTrace": "index_id, timestamp, stream_id, task_id, tag_id"},
                        {"StepTrace": device_marks})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    write(parser.parse_args().folder)
