"""Compares the XPlane files and trace JSON of the folder given with its expected/."""
import collections
import pathlib
import subprocess
import sys

FOLDER = pathlib.Path(sys.argv[1])


def rows(text):
    header, *lines = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, line)) for line in lines]


def expected(table, name):
    return [row for row in rows((FOLDER / "expected" / table).read_text()) if row["file"] == name]


def dump(name, rest="", option=""):
    text = subprocess.run(["bash", "-o", "pipefail", "-c", f'trace-dump {option} "$0" {rest}',
                           FOLDER / name], check=True, stdout=subprocess.PIPE, text=True).stdout
    assert "PRIVATE-CANARY" not in text, name
    return rows(text)


def of_class(records, *classes):
    return [record for record in records if record["class"] in classes]


def summary(name, records):
    work = of_class(records, "compute", "comm", "memory")
    found = {"file": name, "devices": len({record["device"] for record in work}),
             "linked": sum(record["launch_ts"] != "" for record in work),
             "first_work_ns": min(int(record["ts"]) for record in work),
             "last_work_end_ns": max(int(record["ts"]) + int(record["dur"]) for record in work),
             "host_events": sum(record["device"] == "" for record in records)}
    for count, total, classes in (("kernels", "kernel_ns", ("compute", "comm")),
                                  ("copies", "copy_ns", ("memory",)),
                                  ("comm_kernels", "comm_ns", ("comm",))):
        lengths = [int(record["dur"]) for record in of_class(records, *classes)]
        found[count], found[total] = len(lengths), sum(lengths)
    return {key: str(value) for key, value in found.items()}


def check(wanted):
    name, epoch = wanted["file"], wanted.pop("epoch_ns")
    records = dump(name, "| trace-link")
    assert summary(name, records) == wanted, (summary(name, records), wanted)
    if epoch:
        assert int(dump(name, option="--epoch")[0]["ts"]) - int(records[0]["ts"]) == int(epoch)
    tracks = collections.Counter((row["device"], row["track"]) for row in records if row["device"])
    assert tracks == {(row["device"], row["track"]): int(row["events"])
                      for row in expected("tracks.tsv", name)}, (name, tracks)
    lengths = collections.defaultdict(list)
    for record in of_class(records, "compute", "comm"):
        lengths[record["name"]].append(int(record["dur"]))
    top = sorted(lengths.items(), key=lambda item: -sum(item[1]))[:5]
    assert [(kernel, len(each), sum(each), min(each), max(each)) for kernel, each in top] == [
        (row["name"], *(int(row[key]) for key in ("count", "sum_ns", "min_ns", "max_ns")))
        for row in expected("top.tsv", name)], name


files = rows((FOLDER / "expected/summary.tsv").read_text())
assert files
for row in files:
    check(row)
