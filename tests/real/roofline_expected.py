"""Holds trace-roofline against TraceLens, within the tolerances of the README beside its table."""
import csv
import functools
import io
import subprocess
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1]) / "analyses"


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE))


@functools.cache
def ours(file):
    text = subprocess.check_output(["trace-roofline", "--records", FOLDER / file], text=True)
    return {(row["op"], row["shape"], row["dtypes"]): row for row in rows(text)}


def differences(want, got):
    match = want["match"].split(",")
    calls = int(want["calls"])
    allowed = {"calls": 0, "flops": 0, "bytes": 0, "kernel_ns": calls}
    if "bytes" not in match and want["bytes"] and not want["note"]:
        match.append("bytes")
        if want["kind"] == "reduce":
            yield from ["bytes are fewer"] * (int(got["bytes"]) < int(want["bytes"]))
            match.pop()
        allowed["bytes"] = int(want["bytes"]) * (0.05 if "norm" in want["op"] else 0.01)
    for theirs in filter(None, match):
        mine = got[{"calls": "count", "kernel_ns": "total"}.get(theirs, theirs)]
        if not mine or abs(int(mine) - int(want[theirs])) > allowed[theirs]:
            yield f"{theirs} is {mine}, not {want[theirs]}"


expected = rows((FOLDER / "expected/tracelens-ops.tsv").read_text())
faults = []
for want in expected:
    key = want["op"], want["shape"], want["dtypes"]
    got = ours(want["file"]).get(key)
    found = differences(want, got) if got else ["missing"]
    faults += [f"{want['file']} {key}: {fault}" for fault in found]
print(*faults, f"{len(expected)} rows", sep="\n")
sys.exit(bool(faults))
