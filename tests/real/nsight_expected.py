"""Compares the records of the real Nsight exports with the tables of expected figures."""
import csv
import functools
import shlex
import sys

from records import from_text, output_of

FOLDER = sys.argv[1]


def expected(table):
    with open(f"{FOLDER}/expected/{table}.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@functools.cache
def run(file, pipeline="cat"):
    path = shlex.quote(f"{FOLDER}/{file}")
    return from_text(output_of(f"trace-dump --no-args {path} | {pipeline}"))


def check_counts():
    """Runtime and driver calls are one class, so their rows are added up. Names give no records."""
    wanted, got = {}, {}

    def add(totals, key, count, total, first, last):
        before = totals.get(key, (0, 0, first, last))
        totals[key] = (before[0] + count, before[1] + total,
                       min(before[2], first), max(before[3], last))

    for row in expected("counts"):
        if row["rows"] not in ("eventType=39", "eventType=75"):
            category = row["table"].removeprefix("CUPTI_ACTIVITY_KIND_")
            add(wanted, (row["file"], category, row["rows"] == "eventClass=67"),
                *(int(row[c]) for c in ("count", "dur_ns", "first_start_ns", "last_end_ns")))
    for file in {key[0] for key in wanted}:
        for r in run(file):
            ts, dur = int(r["ts"]), int(r["dur"])
            is_wrapper = r["category"] == "RUNTIME" and not r["class"]
            add(got, (file, r["category"], is_wrapper), 1, dur, ts, ts + dur)
    assert wanted and got == wanted, got.items() ^ wanted.items()


def check_top_kernels():
    for row in expected("top-kernels"):
        top = run(row["file"], """trace-where 'category == "KERNEL"' | trace-stat -n 5""")
        got = top[int(row["place"]) - 1]
        assert ([got[c] for c in ("name", "count", "total", "min", "max")]
                == [row[c] for c in ("name", "count", "sum_ns", "min_ns", "max_ns")]), (got, row)


def check_devices():
    for row in expected("devices"):
        mine = f"trace-where 'work() && pid == {row['pid']} && device == {row['device']}'"
        work = run(row["file"], f"trace-link | {mine}")
        kernels = [int(r["dur"]) for r in work if r["category"] == "KERNEL"]
        delays = [int(r["delay"]) for r in work if r["delay"]]
        overlap, = run(row["file"], f"{mine} | trace-overlap")
        got = (len(kernels), sum(kernels), sum(r["class"] == "memory" for r in work),
               sum(r["category"] == "GRAPH_TRACE" for r in work), overlap["span"], overlap["busy"],
               overlap["idle"], len(delays), len(work) - len(delays), sum(d < 0 for d in delays),
               sum(delays), min(delays), max(delays))
        assert list(map(str, got)) == list(row.values())[3:], (got, row)


check_counts()
check_top_kernels()
check_devices()
