"""Compares real reports, or Nsight Compute's tables, with the expected figures in their folder."""
import csv
import functools
import glob
import os
import shlex
import sys

from records import from_text, output_of

FOLDER = sys.argv[1]


def expected(table):
    with open(f"{FOLDER}/expected/{table}.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@functools.cache
def run(file, options="", pipeline="cat"):
    text = output_of(f"trace-dump {options} {shlex.quote(f'{FOLDER}/{file}')} | {pipeline}")
    assert "PRIVATE-CANARY" not in text
    return from_text(text)


def figures(file):
    def of(*classes):
        return [r for r in run(file) if r["class"] in classes]

    def total(records):
        return sum(int(r["dur"]) for r in records)

    kernels, copies = of("compute", "comm"), of("memory")
    return {"kernels": len(kernels), "kernel_ns": total(kernels), "comm_kernels": len(of("comm")),
            "copies": len(copies), "copy_ns": total(copies), "syncs": len(of("sync")),
            "calls": len(of("api")), "call_ns": total(of("api")),
            "nvtx_ranges": len(of("range", "op", "step")),
            "first_work_ns": min(int(r["ts"]) for r in kernels + copies),
            "last_work_end_ns": max(int(r["ts"]) + int(r["dur"]) for r in kernels + copies)}


def check_summary(row):
    file = row["file"]
    got = figures(file)
    if "epoch_ns" in row:
        got["epoch_ns"] = int(run(file, "--epoch")[0]["ts"]) - int(run(file)[0]["ts"])
    for column in row.keys() - {"file", "from", "metric_values"}:
        assert got[column] == int(row[column]), (file, column, got[column])


def check_top(row):
    top = run(row["file"], pipeline="trace-where 'work() && class != \"memory\"' | trace-stat -n 5")
    got = top[int(row["place"]) - 1]
    assert ([got[c] for c in ("name", "count", "total", "min", "max")]
            == [row[c] for c in ("name", "count", "sum_ns", "min_ns", "max_ns")]), (got, row)


def check_records(name):
    wanted = expected(name + ".records")
    got = sorted(tuple(r[c] for c in wanted[0]) for r in run(name + ".nsys-rep") if r["class"])
    assert got == sorted(tuple(r.values()) for r in wanted), name


assert expected("summary") and expected("top")
for row in expected("summary"):
    check_summary(row)
for row in expected("top"):
    check_top(row)
for path in glob.glob(glob.escape(FOLDER) + "/expected/*.records.tsv"):
    check_records(os.path.basename(path).removesuffix(".records.tsv"))
