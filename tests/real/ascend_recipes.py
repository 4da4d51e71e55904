"""Runs the recipes of tracepipe-ascend(7), as that page prints them, on the real profiles.

usage: ascend_recipes.py FOLDER PAGE
"""
import csv
import re
import shlex
import sqlite3
import sys
from decimal import Decimal

from expected import agree, named
from records import from_text, output_of

FOLDER, PAGE = sys.argv[1:]
RANKS = {"l1r0.db": {"0": 0}, "constructed.db": {"0": 4, "1": 5}}
OVERLAP = {"Computing": "compute", "Communication": "comm", "Free": "idle",
           "Communication(Not Overlapped)": "exposed"}


def recipe(title, file, only="has(ts)"):
    """All the records of the recipe under that heading, with none of its limits on rows."""
    with open(PAGE, encoding="utf-8") as page:
        example = page.read().partition(f".Ss {title}\n")[2].partition(".Ed")[0]
    lines = re.findall(r"(?m)^\$ ((?:.*(?:\||\\e)\n)*.*)", example)
    script = re.sub(r" -n \d+|\| tx-format", "", "\n".join(lines).replace("\\e", "\\"))
    operand = shlex.quote(f"{FOLDER}/{file}")
    return from_text(output_of(script.replace("run_ascend_pt",
                                              f"{operand} | trace-where '{only}'")))


def table(path, **options):
    with open(f"{FOLDER}/{path}", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, **options))


def expected(name, **key):
    rows = table(f"expected/{name}.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if key.items() <= row.items()]


def ns(microseconds):
    return int(Decimal(microseconds) * 1000)


def op_statistic():
    got = {(row["type"], row["core"]): row
           for row in recipe("Time by type of operator", "text/l1r0")}
    wanted = table("text/l1r0/op_statistic.csv")
    assert len(got) == len(wanted) > 1
    for row in wanted:
        ours = got[row["OP Type"], row["Core Type"]]
        assert ours["count"] == row["Count"], (ours, row)
        assert abs(int(ours["total"]) - ns(row["Total Time(us)"])) <= int(row["Count"]), (ours, row)


def matrix():
    for run in "l1r0", "l1r1":
        got = {(row["from"], row["to"]): row
               for row in recipe("The communication matrix", run + ".db")}
        wanted = sqlite3.connect(f"file:{FOLDER}/{run}.analysis.db?immutable=1", uri=True).execute(
            "SELECT src_rank, dst_rank, transit_size, transit_time FROM CommAnalyzerMatrix "
            "WHERE hccl_op_name = 'allreduce-total'").fetchall()
        assert len(got) == len(wanted) == 8
        for source, target, megabytes, milliseconds in wanted:
            ours = got[source, target]
            assert int(ours["bytes"]) == round(megabytes * 1e6), (ours, megabytes)
            assert abs(int(ours["total"]) - milliseconds * 1e6) < 20, (ours, milliseconds)


def system_views():
    for layer, title in [("Communication", "communication"), ("Python", "Python"),
                         ("Overlap Analysis", "overlap")]:
        for file, ranks in RANKS.items():
            for device, rank in ranks.items():
                wanted = expected("system-view", file=file, device=device, layer=layer)
                assert wanted or device != "0", (file, layer)
                got = recipe(f"Insight's system view of {title}", file, f"rank == {rank}")
                if title == "overlap":
                    wanted = [{**row, "name": OVERLAP[row["name"]]} for row in wanted]
                agree(got, wanted,
                      named("name", total_ns="total", calls="count", min_ns="min", max_ns="max"))
                shares = {row["name"]: float(row["pct"]) for row in got}
                for row in wanted:
                    assert abs(shares[row["name"]] - float(row["percent"])) < 0.0051, row


def kernel_details():
    title = "Insight's kernel details"
    for file, ranks in RANKS.items():
        for device, rank in ranks.items():
            agree(recipe(title, file, f"rank == {rank}"),
                  expected("wait-time", file=file, device=device),
                  named("name", start_ns="ts", dur_ns="dur", wait_ns="wait"))
    got = recipe(title, "text/l1r0")
    got.sort(key=lambda row: int(row["ts"]))
    wanted = table("text/l1r0/kernel_details.csv")
    assert len(got) == len(wanted) == 191
    for ours, row in zip(got, wanted):
        assert ours["name"] == row["Name"], (ours, row)
        assert abs(int(ours["ts"]) - ns(row["Start Time(us)"])) <= 1, (ours, row)
        assert abs(int(ours["wait"]) - ns(row["Wait Time(us)"])) <= 2, (ours, row)
        if row["Accelerator Core"] != "HCCL":
            agree([ours], [{key: text.replace("N/A", "") for key, text in row.items()}],
                  {"Type": "type", "Accelerator Core": "core", "Block Dim": "blocks",
                   "Input Shapes": "shapes", "Input Data Types": "dtypes"})


def tree():
    tracks = {"pytorch": "PyTorch|Python stack", "cann": "CANN", "mstx": "MSTX", "osrt": "OS ",
              "hardware": "Stream", "communication_op": "Group .* Communication",
              "communication_task": "Group .* Plane", "overlap": "Overlap"}
    for file in "l1r0.db", "constructed.db", "text/l1r0/trace_view.json.gz":
        got = recipe("Insight's tree of processes and tracks", file)
        wanted = [row for row in expected("layers", file=file) if row["layer"] in tracks]
        assert wanted, file
        for row in wanted:
            assert int(row["events"]) == sum(
                int(track["count"]) for track in got if track["device"] == row["device"]
                and re.match(tracks[row["layer"]], track["track"])), row


for check in op_statistic, matrix, system_views, kernel_details, tree:
    check()
