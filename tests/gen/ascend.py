#!/usr/bin/env python3
"""Writes an invented Ascend run in any of its forms; the ending of each path picks the form."""
import argparse
import csv
import json
from collections import defaultdict, namedtuple

import sqlite_tables

EPOCH = 1760000000000000001
NONE = 4294967295
PID, MAIN, WORKER = 900, 900, 901
GROUP = "192.0.2.7%PRIVATE-CANARY_60000_0"
KERNELS = [("aten::mm", "MatMul", "AI_CORE", 40003), ("aten::add", "Add", "AI_VECTOR_CORE", 7001),
           ("aten::relu", "Relu", "AI_VECTOR_CORE", 3002)]
SCHEMA = {
    "STRING_IDS": "id INTEGER PRIMARY KEY, value TEXT",
    "PYTORCH_API": "startNs TEXT, endNs TEXT, globalTid INTEGER, connectionId INTEGER, "
                   "name INTEGER, inputShapes INTEGER, type INTEGER",
    "CONNECTION_IDS": "id INTEGER, connectionId INTEGER",
    "CANN_API": "startNs INTEGER, endNs INTEGER, type INTEGER, globalTid INTEGER, "
                "connectionId INTEGER PRIMARY KEY, name INTEGER",
    "TASK": "startNs INTEGER, endNs INTEGER, deviceId INTEGER, connectionId INTEGER, "
            "globalTaskId INTEGER, globalPid INTEGER, taskType INTEGER, streamId INTEGER, "
            "taskId INTEGER",
    "COMPUTE_TASK_INFO": "name INTEGER, globalTaskId INTEGER PRIMARY KEY, blockDim INTEGER, "
                         "taskType INTEGER, opType INTEGER, inputShapes INTEGER, "
                         "inputDataTypes INTEGER",
    "COMMUNICATION_TASK_INFO": "globalTaskId INTEGER, taskType INTEGER, planeId INTEGER, "
                               "groupName INTEGER, size INTEGER, srcRank INTEGER, "
                               "dstRank INTEGER",
    "COMMUNICATION_OP": "opName INTEGER, startNs INTEGER, endNs INTEGER, connectionId INTEGER, "
                        "groupName INTEGER, opId INTEGER PRIMARY KEY, dataType INTEGER, "
                        "count INTEGER",
    "AICORE_FREQ": "deviceId INTEGER, timestampNs INTEGER, freq INTEGER",
    "RANK_DEVICE_MAP": "rankId INTEGER, deviceId INTEGER",
    "HOST_INFO": "hostUid INTEGER, hostName TEXT",
}
INSIGHT_SCHEMA = {
    "slice": "timestamp INTEGER, duration INTEGER, name TEXT, cat TEXT, track_id INTEGER, "
             "args TEXT",
    "flow": "timestamp INTEGER, name TEXT, cat TEXT, track_id INTEGER, flow_id TEXT, type TEXT",
    "counter": "timestamp INTEGER, name TEXT, pid TEXT, args TEXT",
    "thread": "track_id INTEGER PRIMARY KEY, pid TEXT, tid TEXT, thread_name TEXT",
    "process": "pid TEXT, process_name TEXT, label TEXT, parentPid TEXT",
}
# An operator at `at` enqueues work, which starts 9 us later. A collective has no `core`.
Launch = namedtuple("Launch", "id at op name type core dur")


def launches(options):
    at = EPOCH + 1000
    for number in range(1, options.launches + 1):
        op, kind, core, dur = KERNELS[(number - 1) % 4 % 3]
        if number % 4:
            yield Launch(number, at, op, f"aclnn{kind}", kind, core, dur + number // 4 % 997)
        else:
            yield Launch(number, at, "HcclAllreduce", f"hcom_allReduce__586_{number // 4 - 1}_1",
                         "hcom_allReduce_", None, 20000)
        at += 50000


def host_slices(launch):
    """Start, length, thread, name and category."""
    return [(launch.at, 3000, MAIN, launch.op, "cpu_op"),
            (launch.at + 1000, 1000, MAIN, "Enqueue", "enqueue"),
            (launch.at + 4000, 3000, WORKER, "Dequeue@" + launch.type, "dequeue")]


def write_database(path, options):
    ids, rows = sqlite_tables.Strings(), defaultdict(list)

    def add_task(launch, kind, stream, dur):
        start, task = launch.at + 9000, len(rows["TASK"])
        rows["TASK"].append((start, start + dur, options.device, launch.id, task, PID, ids[kind],
                             stream, launch.id % 65536))
        return task

    for launch in launches(options):
        for start, dur, tid, name, category in host_slices(launch):
            is_op, row = category == "cpu_op", len(rows["PYTORCH_API"])
            rows["PYTORCH_API"].append((start, start + dur, PID << 32 | tid, row, ids[name],
                                        ids["4,4"] if is_op else None, 50001 if is_op else 50002))
            rows["CONNECTION_IDS"].append((row, launch.id + (0 if is_op else 10**8)))
        rows["CANN_API"].append((launch.at + 5000, launch.at + 6000, 10000, PID << 32 | WORKER,
                                 launch.id, ids["launch"]))
        if launch.core:
            rows["COMPUTE_TASK_INFO"].append((
                ids[launch.name], add_task(launch, "KERNEL_AICORE", 2, launch.dur), 8,
                ids[launch.core], ids[launch.type], ids['"4,4"'], ids["FLOAT"]))
            continue
        add_task(launch, "AI_CORE", 4, launch.dur)
        rows["COMMUNICATION_TASK_INFO"].append((add_task(launch, "SDMA", 4, launch.dur - 1),
                                                ids["Memcpy"], 0, ids[GROUP], 4096,
                                                options.rank, launch.id // 4 % 2))
        rows["COMMUNICATION_OP"].append((
            ids[launch.name], launch.at + 9000, launch.at + 9000 + launch.dur, launch.id,
            ids[GROUP], launch.id, 4, 1024))
    rows["PYTORCH_API"].append((EPOCH, EPOCH + 50000 * options.launches, PID << 32 | MAIN, None,
                                ids["ProfilerStep#7"], None, 50001))
    rows |= {"AICORE_FREQ": [(options.device, EPOCH, 1800)], "STRING_IDS": ids.rows(),
             "RANK_DEVICE_MAP": [(options.rank, options.device)],
             "HOST_INFO": [(1, "PRIVATE-CANARY")]}
    sqlite_tables.write(path, SCHEMA, rows)


def timeline(options):
    """Events with times in nanoseconds. As in real files, names come late."""
    cann, hardware, hccl, overlap, clock = (PID << 10 | index << 5 | options.device
                                            for index in (7, 13, 15, 23, 14))

    def event(phase, pid, tid, ts, name, **rest):
        return {"ph": phase, "name": name, "pid": pid, "tid": tid, "ts": ts, **rest}

    yield event("X", PID, MAIN, EPOCH, "ProfilerStep#7", dur=50000 * options.launches, cat="cpu_op")
    for launch in launches(options):
        start, connection = launch.at + 9000, {"connection_id": launch.id}
        for ts, dur, tid, name, category in host_slices(launch):
            yield event("X", PID, tid, ts, name, dur=dur, cat=category)
            if category != "cpu_op":
                yield event("s" if tid == MAIN else "f", PID, tid, ts, "enqueue_to_dequeue",
                            cat="async_task_queue", id=10**8 + launch.id, bp="e")
        if options.level:
            yield event("X", cann, WORKER, launch.at + 5000, "Node@launch", dur=1000,
                        args={"level": "node", **connection})
        lane = (hardware, 2) if launch.core else (hccl, 0)
        yield event("X", hardware, 2 if launch.core else 4, start,
                    launch.name if launch.core else "wrapper", dur=launch.dur,
                    args={"Task Type": launch.core or "AI_CORE", **connection})
        if not launch.core:
            yield event("X", hccl, 1, start, "Memcpy", dur=launch.dur - 1)
            yield event("X", hccl, 0, start, launch.name, dur=launch.dur,
                        args={**connection, "data_type": "FP32", "alg_type": "MESH", "count": 1024})
        yield event("X", overlap, 0, start, "Computing", dur=launch.dur)
        yield event("s", PID, MAIN, launch.at, "torch_to_npu", cat="async_npu", id=start)
        yield event("f", *lane, start, "torch_to_npu", cat="async_npu", id=start, bp="e")
    yield event("C", clock, 0, EPOCH, "AI Core Freq", args={"MHz": 1800})
    for pid, name, threads in [
            (PID, "Python", []), (cann, "CANN", []), (hardware, "Ascend Hardware", []),
            (hccl, "HCCL", [f"Group {GROUP} Communication", "Plane 0"]),
            (overlap, "Overlap Analysis", ["Computing"]), (clock, "AI Core Freq", [])]:
        yield {"ph": "M", "name": "process_name", "pid": pid, "tid": 0, "args": {"name": name}}
        yield {"ph": "M", "name": "process_labels", "pid": pid, "tid": 0,
               "args": {"labels": "CPU" if pid in (PID, cann) else "NPU"}}
        for tid, thread in enumerate(threads):
            yield {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid,
                   "args": {"name": thread}}


def microseconds(ns):
    return f"{ns // 1000}.{ns % 1000:03}"


def write_json(path, options):
    events = list(timeline(options))
    for event in events:
        if "ts" in event:
            event["ts"] = microseconds(event["ts"])
        if "dur" in event:
            event["dur"] /= 1000
    with open(path, "w") as file:
        json.dump(events, file)


def write_insight(path, options):
    tracks, rows, names = sqlite_tables.Strings(), defaultdict(list), defaultdict(str)
    for event in timeline(options):
        phase, name, args = event["ph"], event["name"], event.get("args")
        track = tracks[event["pid"], event["tid"]]
        if phase == "X":
            rows["slice"].append((event["ts"], event["dur"], name, event.get("cat"), track,
                                  args and json.dumps(args)))
        elif phase in "sf":
            rows["flow"].append((event["ts"], name, event["cat"], track, event["id"], phase))
        elif phase == "C":
            rows["counter"].append((event["ts"], name, event["pid"], json.dumps(args)))
        else:
            names[name, track], = args.values()
    for (pid, tid), track in tracks.items():
        rows["thread"].append((track, pid, tid, names["thread_name", track]))
        if names["process_name", track]:
            rows["process"].append((pid, names["process_name", track],
                                    names["process_labels", track], 0))
    sqlite_tables.write(path, INSIGHT_SCHEMA, rows)


def write_csv(path, options):
    with open(path, "w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Device_id", "Stream ID", "Name", "Type", "Accelerator Core",
                       "Start Time(us)", "Duration(us)", "Input Shapes", "aic_mac_ratio"])
        rows.writerows([options.device, 2 if launch.core else "N/A", launch.name, launch.type,
                        launch.core or "HCCL", microseconds(launch.at + 9000) + "\t",
                        microseconds(launch.dur),
                        *(('"4,4"', 0.25) if launch.core else ["N/A"] * 2)]
                       for launch in launches(options))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", help="*.db, *.insight, *.json or *.csv")
    for name, default in [("launches", 4), ("rank", 5), ("device", 1), ("level", 1)]:
        parser.add_argument("--" + name, type=int, default=default)
    options = parser.parse_args()
    writers = {"db": write_database, "insight": write_insight, "json": write_json, "csv": write_csv}
    for path in options.paths:
        writers[path.rpartition(".")[2]](path, options)


if __name__ == "__main__":
    main()
