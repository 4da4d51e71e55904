#!/usr/bin/env python3
"""Writes small files that use every feature of each format, as FOLDER/FORMAT/NAME.

They seed the fuzzers, and are what the tests of cut-off files cut. The commands must be on PATH.
"""
import gzip
import json
import pathlib
import sqlite3
import subprocess
import sys
import tempfile
import zlib

import msproftx
import nvidia
import protobuf as pb
import rare_rows
import rocm
import xplane
from protobuf import BEGIN, COUNTER, END, INSTANT, field, fixed

KERNEL = "void at::gemm<float, (anonymous namespace)::Tile<4> >(int, float*)"
EXPRESSIONS = [
    'x=class == "compute" && dur > 1.5us || !has(value)',
    'x=name ~ "^(gemm|relu)[0-9]{1,2}$" ? short(name) : lower(category)',
    'x=args.grid[0] * args["a key"] / 3 % 2 - -args.a.b',
    'x=min(ts, prev(ts), 1e3) + max(abs(dur), inf) + int(dur / 7)',
    'x=replace(sub(name, "a+", "\\t"), match(name, "(e.)"), "\\u00e9") != ""',
    'x=work() && contains(name, "mm") && name !~ "x" && ts <= 2ms && value >= .5',
    "name,ts",
]


def run(*command, given):
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def chrome_events():
    def event(ph, ts, name, **more):
        return {"ph": ph, "ts": ts, "name": name, "pid": 1, "tid": 2, **more}

    collective = {"Collective name": "allreduce", "In msg nelems": 8, "Out msg nelems": 8,
                  "dtype": "Float", "Process Group Name": "0", "Process Group Ranks": "[0, 1]"}
    return [
        event("M", 0, "process_name", args={"name": "python"}),
        event("M", 0, "thread_name", args={"name": "main"}),
        event("X", 1, "ProfilerStep#1", dur=90, cat="user_annotation"),
        event("X", 2.5, "aten::mm", dur=9.125, cat="cpu_op",
              args={"a": {"b": -1.5e3}, "a key": 7, "text": "é\t\"😀\\", "list": [True, None]}),
        event("X", 3, "cudaLaunchKernel", dur=2, cat="cuda_runtime", args={"correlation": 5}),
        event("X", 12, KERNEL, dur=8, cat="kernel", pid=0, tid=7,
              args={"device": 0, "stream": 7, "correlation": 5, "grid": [4, 1, 1]}),
        event("X", 21, "ncclDevKernel_AllReduce", dur=3, cat="kernel", pid=0, args=collective),
        event("X", 25, "Stream Sync", dur=1, cat="cuda_sync", pid=0, tid=1000007),
        event("B", 30, "outer", args={"x": 1}), event("s", 31, "f", id=1, cat="fwdbwd"),
        event("E", 32, "outer", args={"y": 2}), event("f", 33, "f", id="0x1", cat="fwdbwd", bp="e"),
        event("b", 34, "load", id2={"local": "0x2"}, cat="io", scope="s"),
        event("e", 35, "load", id2={"local": "0x2"}, cat="io", scope="s"),
        event("i", "36", "mark", s="g"), event("C", 37, "memory", args={"used": 1.5, "free": 2}),
        event("X", 38, "bound", dur=1, bind_id=3, flow_out=True),
    ]


def chrome():
    events = ",\n".join(map(json.dumps, chrome_events()))
    return {
        "object.json": '{"distributedInfo": {"rank": 1}, "other": [{"}": "\\""}],\n'
                       '"baseTimeNanoseconds": 5, "traceEvents": [\n%s\n]}\n' % events,
        "list.json": "[\n%s\n]\n" % events,
        "faulty.json": '[{"ph": "X", "name": "a "b" c\\d", "pid": 1, "ts": 1, "dur": -2,\n'
                       '"args": {"loss": nan, "none": , "list": [1,],}},]',
    }


def perfetto_packets():
    def interned(kind, iid, text):
        return field(kind, field(1, iid) + field(2, text))

    def clock(number, time, *more):
        return field(1, field(1, number) + field(2, time) + b"".join(more))

    def marker(ts, text):
        return field(2, field(1, ts) + field(2, 9) + field(3, field(2, text)))

    nested = field(8, field(2, "k") + field(3, field(4, field(5, 1)) + field(4, field(8, "s"))))
    notes = [field(1, 1) + field(17, 1), field(10, "json") + field(9, '{"a": [1, {"b": "c"}]}'),
             field(10, "old") + nested, field(10, "new") + field(11, field(12, field(7, 255)))]
    legacy = field(6, field(2, ord("X")) + field(3, 4) + field(6, 1) + field(12, 1) + field(13, 2))
    return [
        pb.packet(field(6, clock(6, 100) + clock(3, 50) + clock(64, 10, field(3, 1), field(4, 2)))),
        pb.packet(field(13, 1), field(59, field(11, field(11, 2) + field(31, 3))),
                  field(12, b"".join(interned(kind, 1, "word") for kind in (1, 2, 3, 29)))),
        pb.process(1, 7, "app"), pb.thread(2, 7, 8, "main"),
        pb.track(3, field(8, field(4, 2) + field(5, 1)), name="GPU Busy [0] (S)", parent=1),
        pb.track(4, name="COMPUTE AGENT [1] QUEUE [0] (GPU)", parent=1),
        pb.event(200, BEGIN, 2, "hipLaunchKernel", fixed(47, 1), pb.annotation("corr_id", 1),
                 category="hip_api"),
        pb.event(210, INSTANT, None, None, field(10, 1), field(3, 1), field(12, 5),
                 *(field(4, note) for note in notes), around=field(13, 2)),
        pb.event(220, END, 2),
        pb.event(230, BEGIN, 4, KERNEL, fixed(48, 1), pb.annotation("agent", "GPU-1"),
                 pb.annotation("ratio", 0.5), category="kernel_dispatch"),
        pb.event(190, END, 4, around=field(58, 3)),
        pb.event(80, COUNTER, 3, None, field(44, 1.5), around=field(58, 64)),
        pb.event(300, None, 2, "legacy", legacy),
        pb.packet(field(2, field(2, field(1, 9) + field(2, "worker") + field(3, 7)))),
        pb.packet(field(1, marker(400, "B|7|draw\n") + marker(410, "E|7") + marker(420, "C|7|n|3")
                        + marker(430, "S|7|io|1") + marker(440, "G|7|lane|io|1"))),
    ]


def perfetto():
    packets = perfetto_packets()
    head, rest = b"".join(packets[:6]), b"".join(packets[6:])
    return {
        "plain.pftrace": head + rest,
        "zlib.pftrace": head + field(1, field(50, zlib.compress(rest))),
        "zstd.pftrace": head + field(1, field(133, run("zstd", "-c", given=rest))),
    }


def rocprof_csv():
    tables = {
        "calls": '"Domain","Function","Process_Id","Thread_Id","Correlation_Id",TIMES\n'
                 '"HIP_RUNTIME_API","hipLaunchKernel",7,8,1,1000,1500\n'
                 '"MARKER_CORE_API","step "one"",7,8,2,900,2500\n',
        "kernels": "Kind,Agent_Id,Queue_Id,Stream_Id,Kernel_Name,Correlation_Id,TIMES,Grid_Size_X\n"
                   'KERNEL_DISPATCH,"Agent 2",1,1,"%s",1,2000,2400,64\n'
                   'KERNEL_DISPATCH,3,1,0,"nccl ""AllReduce""\nSum",2,2500,2600,1\n' % KERNEL,
        "copies": "Kind;Direction;Stream_Id;Source_Agent_Id;Destination_Agent_Id;Bytes;TIMES\r\n"
                  "MEMORY_COPY;MEMORY_COPY_HOST_TO_DEVICE;1;Agent 0;Agent 2;4096;100;200\r\n",
        "allocations": "Kind,Operation,Agent_Id,Allocation_Size,Address,TIMES\n"
                       "MEMORY_ALLOCATION,MEMORY_ALLOCATION_ALLOCATE,Agent 2,64,0x10,10,20\n",
        "counters": "Dispatch_Id,Agent_Id,Queue_Id,Kernel_Name,Counter_Name,Counter_Value,TIMES\n"
                    "1,Agent 2,1,add,SQ_WAVES,1.5e3,10,20\n1,Agent 2,1,add,GRBM_COUNT,7,10,20\n",
        "agents": "Node_Id,Logical_Node_Id,Agent_Type\n0,0,CPU\n2,2,GPU\n",
        "v1": "Index,KernelName,gpu-id,queue-id,pid,tid,grd,SQ_WAVES,DispatchNs,BeginNs,EndNs\n"
              '0,"add(int, int) [clone .kd]",0,1,7,8,64,3,90,100,200\n',
    }
    return {name + ".csv": text.replace(";TIMES", ";Start_Timestamp;End_Timestamp")
            .replace("TIMES", "Start_Timestamp,End_Timestamp") for name, text in tables.items()}


def shrunk(path, sql=""):
    """A file's bytes. Small pages give a small database deep trees and rows that overflow."""
    if path.suffix in (".db", ".insight"):
        database = sqlite3.connect(path)
        database.executescript(f"PRAGMA synchronous = OFF; {sql} PRAGMA page_size = 512; VACUUM")
        database.close()
    return path.read_bytes()


def generated(script, *arguments, sql=""):
    """What a generator writes to the file whose name follows the @ in an argument."""
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "".join(word[1:] for word in arguments if word[0] == "@"))
        run(sys.executable, pathlib.Path(__file__).with_name(script),
            *(path if word[0] == "@" else word for word in arguments), given=b"")
        return shrunk(path, sql)


def databases():
    rare = {"rocpd-counters": rare_rows.ROCPD.replace("@", "_0000c0de_0000_7000_8000_000000004100"),
            "rpd": rare_rows.RPD}
    return {"ascend.db": generated("ascend.py", "@a.db", sql=rare_rows.ASCEND),
            "insight.db": generated("ascend.py", "@a.insight"),
            "nsight.db": generated("nsight.py", "@a.db", sql=rare_rows.NSIGHT),
            **{form + ".db": generated("rocm.py", form, "@a.db", "1", sql=rare.get(form, ""))
               for form in [*rare, "rocpd-4.0", "rocpd-4.1", "v1-db", "v1-traced-db"]}}


def ascend_timelines():
    def event(pid, name, ph="X", **more):
        return {"ph": ph, "ts": "5.5", "dur": 1, "name": name, "pid": pid, "tid": 2, **more}

    device = 900 << 10 | 9 << 5 | 1
    rare = [event(900, "f", cat="python_function"), event(900, "mark", args={"event_type": "x"}),
            event(device, "mark", args={"Physic Stream Id": 2}),
            event(device, "EVENT_WAIT", args={"Task Type": "EVENT_WAIT"}),
            event(900, "MsTx_1", "s", cat="MsTx", id=1),
            event(device, "MsTx_1", "f", cat="MsTx", id=1, bp="e"),
            event(device, "bandwidth", "C", args={"value": 1, "acc_id": 2})]
    return {"ascend.json": json.dumps(json.loads(generated("ascend.py", "@a.json")) + rare),
            "ascend-level-0.json": generated("ascend.py", "--launches=1", "--level=0", "@a.json")}


def packed(write, without=None):
    """The files that `write` puts in a folder, in the form that tests/fuzz/folder.h describes."""
    with tempfile.TemporaryDirectory() as folder:
        write(folder)
        return b"".join(b"\n==> %s <==\n%s" % (bytes(path.relative_to(folder)), shrunk(path))
                        for path in sorted(pathlib.Path(folder).rglob("*"))
                        if path.is_file() and path.parent.name != without)


def prof_folders():
    def write_old(folder):
        marks = [*msproftx.MARKS, (2, 1400, 1500, 3, "é" * 100)]
        msproftx.write(folder, marks, version="8.2.RC1", host_mhz="")

    return {"raw": packed(msproftx.write, without="sqlite"),
            "raw-old": packed(write_old, without="sqlite"),
            "parsed": packed(msproftx.write, without="data")}


def runs():
    """Folders whose files are read together, or stand in for each other."""
    def write_ascend(folder):
        for name, content in {
                "ASCEND_PROFILER_OUTPUT/kernel_details.csv": kernels,
                "profiler_info_3.json": b'{"rank_id": 3}'}.items():
            msproftx.put(folder + "/a_ascend_pt", name, content)
        for stamp in "20250101000000", "20250202000000":
            msproftx.put(folder, f"PROF/mindstudio_profiler_output/op_summary_{stamp}.csv", kernels)

    def write_logged(folder):
        with tempfile.TemporaryDirectory() as live:
            msproftx.put(live, "a.sqlite", generated("rocm.py", "rpd", "@a.db", "1"))
            database = sqlite3.connect(live + "/a.sqlite")
            database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
                                   "DELETE FROM rocpd_op WHERE id > 2")
            for name in "a.sqlite", "a.sqlite-wal":
                msproftx.put(folder, name, pathlib.Path(live, name).read_bytes())
            database.close()

    def write_package(folder):
        msproftx.put(folder, "a.rpdb/index.yaml", b"rocpd:\n  files:\n  - 'a.db' # none\n")
        msproftx.put(folder, "a.rpdb/a.db", b"x")

    kernels = generated("ascend.py", "--launches=1", "@a.csv")
    return {"ascend": packed(write_ascend), "wal": packed(write_logged),
            "package": packed(write_package),
            "rocprof": packed(lambda folder: rocm.write_csvs(folder + "/7", rocm.run(1), 7, True))}


def spm_dump(form):
    return run(sys.executable, pathlib.Path(__file__).with_name("spm.py"), form, "2", given=b"")


def specimens():
    """The bytes of each file of each format."""
    traces = chrome()
    records = run("trace-dump", given=traces["object.json"].encode())
    summary = run("trace-stat", given=records)
    formats = {
        "chrome": {**traces, "list.json.gz": gzip.compress(traces["list.json"].encode(), mtime=0),
                   "utf-16.json": traces["list.json"].encode("utf-16"), **ascend_timelines()},
        "perfetto": perfetto(),
        "perfetto-gpu": {"pytorch.pftrace": b"".join(pb.pytorch_export())},
        "xplane": {"gpu.xplane.pb": b"".join(xplane.job(1)),
                   "tpu.xplane.pb": b"".join(xplane.tpu())},
        "rocprof-csv": rocprof_csv(),
        "rocprof-json": {"run.json": generated("rocm.py", "json-counters", "@a.json", "1")},
        "ascend-csv": {"kernel_details.csv": generated("ascend.py", "--launches=2", "@a.csv")},
        "nsys-rep": {"2025.nsys-rep": nvidia.report(),
                     "2026.nsys-rep": nvidia.report(1, "2026@1", nvidia.rare_events())},
        "nsys-csv": {"gpu-trace.csv": nvidia.gpu_trace()},
        "ncu": {"details.csv": nvidia.ncu_details(1), "raw.csv": nvidia.ncu_raw(1)},
        "database": databases(),
        "msproftx": prof_folders(),
        "runs": runs(),
        "spm": {"dump.txt": spm_dump("text")},
        "spm-binary": {"dump.bin": spm_dump("binary")},
        "records": {"slices.tsv": records,
                    "joined.tsv": b"\xef\xbb\xbf" + records.replace(b"\n", b"\r\n") + records
                    + b"\\!trace-check: check failed\n"},
        "baseline": {"summary.tsv": summary,
                     "summary.csv": run("tx-format", "-t", "csv", given=summary)},
        "expressions": {"%d.txt" % i: text for i, text in enumerate(EXPRESSIONS)},
        "csv": {"slices.csv": run("tx-format", "-t", "csv", given=records)},
        "jsonl": {"slices.jsonl": run("tx-format", "-t", "jsonl", given=records),
                  "slices.json": run("tx-format", "-t", "json", given=records)},
    }
    return {kind: {name: data.encode() if isinstance(data, str) else data
                   for name, data in files.items()} for kind, files in formats.items()}


if __name__ == "__main__":
    for kind, files in specimens().items():
        folder = pathlib.Path(sys.argv[1], kind)
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
