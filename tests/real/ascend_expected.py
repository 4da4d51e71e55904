"""Compares pipelines on the real Ascend profiles with the tables of expected figures.

usage: ascend_expected.py FOLDER TABLE...
"""
import csv
import functools
import shlex
import sys
from collections import Counter

from records import from_text, output_of

FOLDER = sys.argv[1]
BUSY = """trace-where 'class == "compute" || class == "comm"'"""
LAYERS = {
    "pytorch": lambda r: r["track"] in ("PyTorch", "Python stack"),
    "cann": lambda r: r["track"].startswith("CANN"),
    "mstx": lambda r: r["track"].startswith("MSTX"),
    "osrt": lambda r: r["track"] == "OS runtime",
    "hardware": lambda r: r["track"].startswith("Stream"),
    "hardware_compute": lambda r: r["class"] == "compute",
    "communication_op": lambda r: r["class"] == "comm",
    "communication_task": lambda r: " Plane" in r["track"],
    "overlap": lambda r: r["track"].startswith("Overlap"),
}


def expected(table):
    with open(f"{FOLDER}/expected/{table}.tsv", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert rows, table
    return rows


@functools.cache
def dumped(file):
    return output_of(f"trace-dump --no-args {shlex.quote(f'{FOLDER}/{file}')}")


@functools.cache
def run(file, pipeline="cat"):
    return from_text(output_of(pipeline, dumped(file)))


def agree(got, row, *columns):
    wanted = tuple(row[column] for column in columns)
    assert tuple(map(str, got)) == wanted, f"got {got} for {columns} of {row}"


def one(rows, **key):
    found = [row for row in rows if all(row[name] == value for name, value in key.items())]
    assert len(found) == 1, f"{len(found)} rows have {key}"
    return found[0]


def layers():
    for row in expected("layers"):
        level_0_text = row["file"] == "text/l0r0/trace_view.json.gz"
        for file in [row["file"]] + ["l0r0.textmode.db"] * level_0_text:
            spans = [(int(r["ts"]), int(r["dur"])) for r in run(file)
                     if LAYERS[row["layer"]](r) and r["device"] == row["device"]]
            assert spans, row
            agree((len(spans), sum(dur for _, dur in spans), min(spans)[0], max(map(sum, spans))),
                  row, "events", "total_ns", "first_start_ns", "last_end_ns")


def counters():
    for row in expected("counters"):
        samples = [r for r in run(row["file"]) if r["kind"] == "counter"
                   and (r["name"], r["device"]) == (row["series"], row["device"])]
        values = [float(r["value"]) for r in samples]
        assert samples and (min(values), max(values)) == (float(row["min"]), float(row["max"])), row
        agree((len(samples), samples[0]["ts"], samples[-1]["ts"]),
              row, "samples", "first_ns", "last_ns")


def overlap():
    for row in expected("overlap"):
        got = one(run(row["file"], f"{BUSY} | trace-overlap"), device=row["device"])
        for ours, theirs in [("compute", "computing_ns"), ("comm", "communication_ns"),
                             ("exposed", "not_overlapped_ns"), ("idle", "free_ns")]:
            slack = 25 if row["file"].startswith("text") else 0
            assert abs(int(got[ours]) - int(row[theirs])) <= slack, (got, row)


def uncovered():
    for row in expected("uncovered"):
        got = one(run(row["file"], f"{BUSY} | trace-overlap --each"),
                  name=row["name"], ts=row["start_ns"])
        agree((got["dur"], got["exposed"]), row, "dur_ns", "uncovered_ns")


def wait_time():
    for row in expected("wait-time"):
        got = one(run(row["file"], f"{BUSY} | trace-gaps -g device"),
                  name=row["name"], ts=row["start_ns"])
        agree((got["dur"], got["wait"] or 0), row, "dur_ns", "idle_ns")


def merged_spans():
    for row in expected("merged-spans"):
        spans = run(row["file"], f"""trace-where 'track ~ "^Stream" && device == {row["device"]}' |
                                     trace-union -g device --gap {row["gap_ns"]}""")
        agree((len(spans), sum(int(r["dur"]) for r in spans)), row, "spans", "total_ns")


def self_time():
    tracks = {"pytorch": "PyTorch", "python_stack": "Python stack", "20000": "CANN acl",
              "10000": "CANN node", "5500": "CANN hccl"}
    tracks |= {"45": "MSTX default", "49": "MSTX communication", "51": "MSTX"}
    for row in expected("self-time"):
        if row["name"] == "loss ready":  # an instant, which Insight counts and trace-stat does not
            continue
        got = one(run(row["file"], """trace-where '!has(device)' | trace-depth --self |
                                      trace-stat -g pid,tid,track,name --value dur,self"""),
                  tid=row["tid"], track=tracks[row["lane"] or row["layer"]], name=row["name"])
        agree((got["count"], got["total"], got["self_total"]),
              row, "calls", "wall_ns", "self_ns")


def system_view():
    layers = {"Ascend Hardware": 'track ~ "^Stream"', "Communication": 'track ~ "^Group"',
              "CANN": 'track ~ "^CANN"', "Python": 'track == "PyTorch" || track == "Python stack"',
              "Overlap Analysis": 'track ~ "^Overlap"'}
    for row in expected("system-view"):
        # Only this file has the vendor's overlap rows, and one device.
        if row["file"] == "l1r0.db":
            view = run(row["file"], f"trace-where '{layers[row['layer']]}' | trace-stat -g name")
            got = one(view, name=row["name"])
            agree((got["count"], got["total"], got["min"], got["max"]),
                  row, "calls", "total_ns", "min_ns", "max_ns")


def p2p():
    got = run("constructed.db", """trace-where -i \\
        'class == "comm" && name ~ "^hcom_(send|receive|batchsendrecv)"'""")
    assert (sorted((r["device"], r["name"], r["ts"], r["dur"]) for r in got) == sorted(
        (r["device"], r["name"], r["start_ns"], r["dur_ns"]) for r in expected("p2p")))


def top_level_api():
    for row in expected("top-level-api"):
        got = one(run(row["file"], """trace-where 'name ~ "^(aten|npu)::"' | trace-depth --rows |
                                      trace-where 'row == 0' | trace-stat -g pid,tid"""),
                  tid=row["tid"])
        agree((got["count"], got["total"]), row, "top_level", "top_level_ns")


def pairs(file, category):
    keep, kind = {
        "HostToDevice": ("""class == "api" || class == "compute" || class == "comm" """, "launch"),
        "MsTx": ("""class == "range" """, "launch"),
        "async_npu": ("has(ts)", "flow"),
        "async_task_queue": ("has(ts)", "queue"),
        "fwdbwd": ("has(ts)", "fwdbwd"),
    }[category]
    if file.startswith("text/l0") and category == "async_npu":
        kind = "launch"
    return run(file, f"trace-where '{keep}' | trace-link --pairs {kind}")


def links():
    ends = ("from_name", "from_start_ns", "to_name", "to_start_ns")
    wanted = Counter((row["file"], row["category"], *(row[end] for end in ends))
                     for row in expected("links"))
    got = Counter((file, category, r["from_name"], r["from_ts"], r["to_name"], r["to_ts"])
                  for file, category in {key[:2] for key in wanted} for r in pairs(file, category))
    assert got == wanted, (got - wanted, wanted - got)


def link_counts():
    for row in expected("link-counts"):
        # A timeline's own HostToDevice flows are not read: the connection ids stand for them.
        if not (row["file"].startswith("text") and row["category"] == "HostToDevice"):
            agree([len(pairs(row["file"], row["category"]))], row, "links")


def op_statistic():
    """The vendor's totals, in microseconds, by type of operator."""
    for folder in ("text/l1r0", "text/l1r1", "text/l2r0"):
        with open(f"{FOLDER}/{folder}/op_statistic.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        kernels = """trace-where 'class == "compute"'"""
        by_type = from_text(output_of(
            f"""trace-dump {FOLDER}/{folder}/kernel_details.csv | {kernels} |
                trace-cut dur type=args.opType core=args.taskType | trace-stat -g type,core"""))
        timeline = run(f"{folder}/trace_view.json.gz", f"{kernels} | trace-stat -g class")
        assert len(by_type) == len(rows)
        checks = [(one(by_type, type=r["OP Type"], core=r["Core Type"]), [r]) for r in rows]
        for got, wanted in checks + [(timeline[0], rows)]:
            count = sum(int(r["Count"]) for r in wanted)
            total = sum(round(float(r["Total Time(us)"]) * 1000) for r in wanted)
            # Each length was rounded to a nanosecond on its own.
            assert int(got["count"]) == count and abs(int(got["total"]) - total) <= count, got


for name in sys.argv[2:]:
    globals()[name.replace("-", "_")]()
