#!/usr/bin/env python3
"""An invented ROCm run, in each of AMD's formats: rocm.py FORMAT PATH [STEPS].

For `csv` and `csv-counters`, PATH is the prefix of the files. Each step has 21 events.
"""
import json
import os
import random
import sqlite3
import sys
from collections import namedtuple

PRIVATE = "PRIVATE-CANARY"
KERNELS = [
    "void gemm_tiled<128, 64>(float const*, float const*, float*, int, int, int)",
    "void at::native::vectorized_elementwise_kernel<4, at::native::GeluFunctor<float>, "
    "std::array<char*, 2ul> >(int, at::native::GeluFunctor<float>, std::array<char*, 2ul>)",
    "softmax(float*, int)",
    "Cijk_Ailk_Bljk_BBS_BH_MT128x128x32_MI32x32x8x1_SN_1LDSB0_GRVW8_ISA942_WG64_4_1",
    "layernorm(float*, float const*, int)",
    "__amd_rocclr_fillBufferAligned",
    "add_bias",
    "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
]
CPUS = 2  # agents that precede the two GPUs
AGENT = 2**63 + 5  # the first one's handle
OPERATIONS = ["none", "hipMemcpyAsync", "hipLaunchKernel", "hipDeviceSynchronize",
              "MEMORY_COPY_HOST_TO_DEVICE"]
CATEGORIES = {"call": "HIP_RUNTIME_API_EXT", "range": "MARKER_CORE_RANGE_API",
              "kernel": "KERNEL_DISPATCH", "copy": "MEMORY_COPY"}

# `link` ties a call to its work. `size` is a copy's bytes or a kernel's grid.
Event = namedtuple("Event", "what name start end link gpu size", defaults=(None, None))


def run(steps, seed=1, now=1766660000123456789):
    """The events in the order in which they end on the host, as profilers write them."""
    rng, link, busy = random.Random(seed), 0, now
    for step in range(steps):
        step_start, gpu = now, step % 2
        for name in ["MEMORY_COPY_HOST_TO_DEVICE"] + KERNELS:
            link += 1
            is_copy = name.startswith("MEMORY")
            start, now = now + rng.randint(200, 900), now + rng.randint(3000, 6000)
            size = 4096 << rng.randint(0, 8)
            yield Event("call", "hipMemcpyAsync" if is_copy else "hipLaunchKernel", start, now,
                        link, None, size if is_copy else None)
            start = max(busy, now) + rng.randint(500, 2000)
            busy = start + rng.randint(1000, 1000 + 20 * len(name) ** 2 // 10)
            yield Event("copy" if is_copy else "kernel", name, start, busy, link, gpu, size)
        yield Event("call", "hipDeviceSynchronize", now + 300, busy + 900, link + 1)
        now, link = busy + 2000, link + 3
        yield Event("range", f"step {step}", step_start, now - 500, link - 1)
        mark = "warmup done" if step == 1 else "checkpoint"
        yield Event("range", mark, now - 200, now - 200, link)


def waves(event):
    """A kernel's readings of SQ_WAVES, one for each of two instances."""
    return [event.size // 128, event.size // 128 + 1]


class Tables:
    """Rows for a new database, whose tables have an `id` that counts from 1 unless given."""

    def __init__(self, path, schema, prefix="rocpd_", suffix="", guid=None):
        self.db = sqlite3.connect(path)
        self.db.execute("PRAGMA synchronous = OFF")
        self.columns, self.counts, self.ids, self.inserts = {}, {}, {}, {}
        self.guid = [guid] if guid else []
        for table, columns in schema.items():
            names = ["guid"] * len(self.guid) + columns.split()
            self.columns[table], self.counts[table] = columns.split(), 0
            quoted = '"' + (prefix + table + suffix).replace('"', '""') + '"'
            self.db.execute(f"CREATE TABLE {quoted} (id INTEGER PRIMARY KEY, "
                            + ", ".join(f'"{name}"' for name in names) + ")")
            self.inserts[table] = f"INSERT INTO {quoted} VALUES (?{', ?' * len(names)})"

    def add(self, table, /, **values):
        self.counts[table] += 1
        row = values.get("id", self.counts[table])
        self.db.execute(self.inserts[table],
                        [row, *self.guid, *map(values.get, self.columns[table])])
        return row

    def once(self, table, /, **values):
        key = (table, *values.items())
        if key not in self.ids:
            self.ids[key] = self.add(table, **values)
        return self.ids[key]

    def string(self, text):
        return self.once("string", string=text)

    def close(self):
        self.db.commit()
        self.db.close()


def rocpd_schema(shape):
    times = "start_id end_id" if shape == "4.0.0" else "start end"
    host = f"nid pid tid {times}" if shape == "3" else f"track_id {times}"
    device = host + " agent_id queue_id stream_id" * (shape == "3")
    schema = {
        "metadata": "tag value", "string": "string", "info_node": "hostname",
        "info_process": "pid command environment extdata", "info_thread": "pid tid name",
        "info_agent": "type type_index", "info_queue": "name", "info_stream": "name",
        "info_pmc": "agent_id name",
        "info_kernel_symbol": "kernel_name display_name sgpr_count arch_vgpr_count "
        "accum_vgpr_count",
        "track": "pid tid name_id" + " agent_id queue_id stream_id" * (shape != "3"),
        "event": "category_id stack_id parent_stack_id correlation_id call_stack line_info extdata",
        "arg": "event_id position type name value", "pmc_event": "event_id pmc_id value",
        "region": host + " name_id event_id extdata",
        "sample": "track_id event_id timestamp" + "_id" * (shape == "4.0.0"),
        "kernel_dispatch": device + " kernel_id dispatch_id private_segment_size "
        "group_segment_size workgroup_size_x workgroup_size_y workgroup_size_z "
        "grid_size_x grid_size_y grid_size_z region_name_id event_id extdata",
        "memory_copy": device + " name_id dst_agent_id src_agent_id size event_id extdata",
        "memory_allocate": device + " type level address size event_id"}
    if shape != "3":
        schema["info_category"] = "name"
    if shape == "4.0.0":
        schema["timestamp"] = "value"
    return schema


def add_rocpd_info(tables, shape, pid):
    tables.add("metadata", tag="schema_version", value=shape)
    tables.add("info_node", hostname=PRIVATE)
    tables.add("info_process", pid=pid, command=PRIVATE, environment=PRIVATE, extdata=PRIVATE)
    tables.add("info_thread", pid=1, tid=pid + 1)
    for agent in range(CPUS + 2):
        tables.add("info_agent", id=agent, type="CPU" if agent < CPUS else "GPU",
                   type_index=agent % CPUS)
    tables.add("info_queue", id=7, name="Queue 1")
    tables.add("info_stream", id=0, name="Stream 0")
    tables.add("info_pmc", agent_id=CPUS, name="SQ_WAVES")
    tables.string("file:///" + PRIVATE)


def add_rocpd_event(tables, shape, place, event, counters):
    category = CATEGORIES[event.what]
    row = {"start": event.start, "end": event.end, "timestamp": event.start, "extdata": "{}"}
    row["event_id"] = tables.add(
        "event", stack_id=event.link, parent_stack_id=0, correlation_id=0, call_stack="{}",
        category_id=tables.string(category) if shape == "3"
        else tables.once("info_category", name=category), line_info="{}",
        extdata=json.dumps({"message": event.name}) if event.what == "range" else "{}")
    if event.what == "kernel":
        place = {**place, "agent_id": CPUS + event.gpu, "queue_id": 7, "stream_id": 0}
    elif event.what == "copy":
        place = {**place, "stream_id": 0}
    row.update(place, nid=1, track_id=tables.once("track", **place))
    if shape == "4.0.0":
        row["start_id"] = row["timestamp_id"] = tables.add("timestamp", value=event.start)
        row["end_id"] = tables.add("timestamp", value=event.end)
    if event.what == "kernel":
        symbol = tables.once("info_kernel_symbol", display_name=event.name, kernel_name="_Z.kd",
                             sgpr_count=32, arch_vgpr_count=64, accum_vgpr_count=0)
        tables.add("kernel_dispatch", kernel_id=symbol, dispatch_id=event.link,
                   private_segment_size=0, group_segment_size=512, workgroup_size_x=256,
                   workgroup_size_y=1, workgroup_size_z=1, grid_size_x=event.size, grid_size_y=2,
                   grid_size_z=1, **row)
        for value in waves(event) * counters:
            tables.add("pmc_event", event_id=row["event_id"], pmc_id=1, value=float(value))
    elif event.what == "copy":
        tables.add("memory_copy", name_id=tables.string(event.name), src_agent_id=0,
                   dst_agent_id=CPUS + event.gpu, size=event.size, **row)
    elif event.what == "range" and event.start == event.end:
        tables.add("sample", **row)
    else:
        name = event.name if event.what == "call" else "roctxThreadRangeA"
        tables.add("region", name_id=tables.string(name), **row)
        if event.size:
            tables.add("arg", event_id=row["event_id"], position=2, type="unsigned long",
                       name="sizeBytes", value=str(event.size))


def write_rocpd(path, events, shape="3", pid=4100, counters=False, suffix=None):
    guid = f"0000c0de-0000-7000-8000-{pid:012}"
    tables = Tables(path, rocpd_schema(shape), guid=guid,
                    suffix="_" + guid.replace("-", "_") if suffix is None else suffix)
    add_rocpd_info(tables, shape, pid)
    # Only the 4.1 draft has real numbers where the others have row ids.
    place = {"pid": pid, "tid": pid + 1} if shape == "4.1.0" else {"pid": 1, "tid": 1}
    for event in events:
        add_rocpd_event(tables, shape, place, event, counters)
    tables.close()


def write_rpd(path, events, pid=4100):
    tables = Tables(path, {
        "metadata": "tag value", "string": "string", "api_ops": "api_id op_id",
        "api": "pid tid start end apiName_id args_id", "copyapi": "api_ptr_id size",
        "op": "gpuId queueId start end description_id opType_id",
        "kernelapi": "api_ptr_id gridX gridY gridZ", "counter": "op_id name_id value",
        "monitor": "deviceType deviceId monitorType start end value"})
    tables.add("metadata", tag="schema_version", value="2")
    for event in events:
        times, text = {"start": event.start, "end": event.end}, tables.string
        if event.gpu is None:
            name, args = ("UserMarker", event.name) if event.what == "range" else (event.name, "")
            tables.add("api", id=event.link, pid=pid, tid=pid + 1, apiName_id=text(name),
                       args_id=text(args), **times)
            continue
        is_copy = event.what == "copy"
        op = tables.add("op", gpuId=event.gpu, queueId=1, **times,
                        description_id=text("" if is_copy else event.name),
                        opType_id=text("CopyHostToDevice" if is_copy else "KernelExecution"))
        tables.add("api_ops", api_id=event.link, op_id=op)
        tables.add("copyapi" if is_copy else "kernelapi", api_ptr_id=event.link, size=event.size,
                   gridX=event.size, gridY=2, gridZ=1)
        for value in [] if is_copy else waves(event):
            tables.add("counter", op_id=op, name_id=text("SQ_WAVES"), value=float(value))
    tables.close()


def write_csv(path, columns, rows):
    """As rocprofv3 does: text in quotes, and the quotes inside it not doubled."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        for row in [columns.split()], rows:
            file.writelines(",".join(f'"{cell}"' if isinstance(cell, str) else str(cell)
                                     for cell in cells) + "\n" for cells in row)


def write_kernel_csv(path, events, pid=4100):
    write_csv(path, "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name "
              "Correlation_Id Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count "
              "Accum_VGPR_Count SGPR_Count Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z "
              "Grid_Size_X Grid_Size_Y Grid_Size_Z",
              (["KERNEL_DISPATCH", f"Agent {CPUS + e.gpu}", 1, 0, pid + 1, e.link,
                KERNELS.index(e.name) + 1, e.name, e.link, e.start, e.end, 512, 0, 64, 0, 32,
                256, 1, 1, e.size, 2, 1] for e in events if e.what == "kernel"))


def write_csvs(prefix, events, pid=4100, counters=False):
    events = list(events)
    write_kernel_csv(prefix + "_kernel_trace.csv", events, pid)
    for what, kind in ("call", "hip"), ("range", "marker"):
        write_csv(f"{prefix}_{kind}_api_trace.csv",
                  "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp "
                  "End_Timestamp",
                  ([CATEGORIES[what], e.name, pid, pid + 1, e.link, e.start, e.end]
                   for e in events if e.what == what))
    write_csv(prefix + "_memory_copy_trace.csv", "Kind Direction Stream_Id Source_Agent_Id "
              "Destination_Agent_Id Correlation_Id Start_Timestamp End_Timestamp",
              (["MEMORY_COPY", e.name, 0, "Agent 0", f"Agent {CPUS + e.gpu}", e.link, e.start,
                e.end] for e in events if e.what == "copy"))
    write_csv(prefix + "_agent_info.csv", "Node_Id Logical_Node_Id Agent_Type",
              ([10 + agent, agent, "CPU" if agent < CPUS else "GPU"] for agent in range(CPUS + 2)))
    write_csv(prefix + "_kernel_stats.csv", "Name Calls TotalDurationNs", [[KERNELS[0], 1, 1]])
    if counters:
        write_csv(prefix + "_counter_collection.csv", "Correlation_Id Dispatch_Id Agent_Id "
                  "Queue_Id Process_Id Thread_Id Grid_Size Kernel_Name Counter_Name Counter_Value "
                  "Start_Timestamp End_Timestamp",
                  ([e.link, e.link, f"Agent {CPUS + e.gpu}", 1, pid, pid + 1, 2 * e.size, e.name,
                    "SQ_WAVES", float(waves(e)[instance]), e.start, e.end]
                   for instance in (0, 1) for e in events if e.what == "kernel"))


V1_COLUMNS = "Index KernelName gpu-id queue-id pid tid grd arch_vgpr SQ_WAVES BeginNs EndNs"


def v1_rows(events, pid=4100):
    return ([e.link, e.name, e.gpu, 1, pid, pid + 1, 2 * e.size, 64, sum(waves(e)), e.start, e.end]
            for e in events if e.what == "kernel")


def write_v1_db(path, events):
    tables = Tables(path, {"KERN": V1_COLUMNS}, prefix="")
    for row in v1_rows(events):
        tables.add("KERN", **{**dict(zip(V1_COLUMNS.split(), row)), "KernelName": f'"{row[1]}"'})
    tables.db.commit()
    tables.db.executescript(f"""CREATE TABLE plain AS SELECT "{V1_COLUMNS.replace(' ', '", "')}"
                                FROM KERN; DROP TABLE KERN; ALTER TABLE plain RENAME TO KERN""")
    tables.close()


def write_v1_traced_db(path, events, pid=4100):
    host = "BeginNs EndNs pid tid Name Index"
    tables = Tables(path, {"KERN": "Index KernelName", "HIP": host, "rocTX": host, **dict.fromkeys(
        ["OPS", "COPY"], host + " dev-id queue-id")}, prefix="")
    for e in events:
        tables.add({"call": "HIP", "range": "rocTX", "kernel": "OPS", "copy": "COPY"}[e.what],
                   BeginNs=e.start, EndNs=e.end, pid=pid, tid=pid + 1, Name=e.name, Index=e.link,
                   **{"dev-id": e.gpu, "queue-id": 1})
    tables.close()


def json_record(event, pid):
    def handle(number):
        return {"handle": number}

    record = {"size": 56, "kind": list(CATEGORIES).index(event.what),
              "operation": OPERATIONS.index(event.name) if event.name in OPERATIONS else 0,
              "thread_id": pid + 1, "correlation_id": {"internal": event.link, "external": 0},
              "start_timestamp": event.start, "end_timestamp": event.end}
    if event.what == "call":
        record["args"] = [{"type": "char const*", "name": "path", "value": PRIVATE},
                          {"type": "size_t", "name": "size", "value": str(event.size or 0)}]
    elif event.what == "copy":
        record.update(dst_agent_id=handle(AGENT + CPUS + event.gpu), src_agent_id=handle(AGENT),
                      bytes=event.size)
    elif event.what == "kernel":
        record["dispatch_info"] = {
            "size": 72, "agent_id": handle(AGENT + CPUS + event.gpu), "queue_id": handle(1),
            "kernel_id": KERNELS.index(event.name) + 1, "dispatch_id": event.link,
            "private_segment_size": 0, "group_segment_size": 512,
            "workgroup_size": {"x": 256, "y": 1, "z": 1},
            "grid_size": {"x": event.size, "y": 2, "z": 1}}
    return {**record, "stream_id": handle(0)}


def write_json(path, events, pid=4100, counters=False):
    """As rocprofv3 does, on one line. The long lists are written piece by piece."""
    def compact(value):
        return json.dumps(value, separators=(",", ":"))

    events = list(events)
    names = {
        "metadata": {"node": {"hostname": PRIVATE}, "pid": pid, "command": [PRIVATE]},
        "agents": [{"id": {"handle": AGENT + agent}, "type": 1 + (agent >= CPUS),
                    "logical_node_type_id": agent % CPUS} for agent in range(CPUS + 2)],
        "counters": [{"id": {"handle": 7}, "name": "SQ_WAVES"}],
        "strings": {"buffer_records": [{"kind": kind, "operations": OPERATIONS}
                                       for kind in CATEGORIES.values()],
                    "marker_api": [{"key": e.link, "value": e.name}
                                   for e in events if e.what == "range"]},
        "kernel_symbols": [{"kernel_id": i + 1, "sgpr_count": 32, "arch_vgpr_count": 64,
                            "accum_vgpr_count": 0, "formatted_kernel_name": name}
                           for i, name in enumerate(KERNELS)],
        "callback_records": {"counter_collection": [
            {"dispatch_data": json_record(e, pid),
             "records": [{"counter_id": {"handle": 7}, "value": float(n)} for n in waves(e)]}
            for e in events if counters and e.what == "kernel"]}}
    with open(path, "w", encoding="utf-8") as file:
        file.write('{"rocprofiler-sdk-tool":[' + compact(names)[:-1] + ',"buffer_records":{')
        for what, key in zip(CATEGORIES, "hip_api marker_api kernel_dispatch memory_copy".split()):
            file.write(f'"{key}":[')
            file.writelines("," * (i > 0) + compact(json_record(e, pid))
                            for i, e in enumerate(e for e in events if e.what == what))
            file.write("],")
        file.write('"scratch_memory":[]}}]}')


WRITERS = {
    "json": write_json, "json-counters": lambda path, events: write_json(path, events, 4100, True),
    "rocpd": write_rocpd, "rpd": write_rpd, "csv": write_csvs, "kernel-csv": write_kernel_csv,
    "rocpd-4.0": lambda path, events: write_rocpd(path, events, "4.0.0"),
    "rocpd-4.1": lambda path, events: write_rocpd(path, events, "4.1.0"),
    "rocpd-counters": lambda path, events: write_rocpd(path, events, counters=True),
    "csv-counters": lambda path, events: write_csvs(path, events, counters=True),
    "v1-csv": lambda path, events: write_csv(path, V1_COLUMNS, v1_rows(events)),
    "v1-db": write_v1_db, "v1-traced-db": write_v1_traced_db,
}

if __name__ == "__main__":
    os.makedirs(os.path.dirname(sys.argv[2]) or ".", exist_ok=True)
    WRITERS[sys.argv[1]](sys.argv[2], run(int(sys.argv[3]) if len(sys.argv) > 3 else 4))
