"""A database reads the same in tiny runs of pages on many threads as on one, damaged or not."""
import os
import sqlite3
import subprocess
import sys
from collections import Counter

from records import for_seeds
from threads import same_on_threads

PAGE = 512
SET = "_0000c0de_0000_7000_8000_000000004100"
LONG = "hex(zeroblob(900))"
# How each is made, and what then makes some rows long, odd, older than a column, or out of order.
DATABASES = {
    "rocpd.db": (["rocm.py", "rocpd-counters", "rocpd.db", "40"], f"""
        UPDATE rocpd_event{SET} SET extdata = json_object('message', {LONG}) WHERE id % 37 = 0;
        UPDATE rocpd_region{SET} SET event_id = 1 + id * 7 % 500 WHERE id % 11 = 0;
        ALTER TABLE rocpd_kernel_dispatch{SET} ADD COLUMN graph_exec_id DEFAULT 3;
        UPDATE rocpd_kernel_dispatch{SET} SET graph_exec_id = 4 WHERE id % 5"""),
    "ascend.db": (["ascend.py", "--launches", "200", "ascend.db"], """
        UPDATE CONNECTION_IDS SET id = 200 - id WHERE id % 9 = 0;
        ALTER TABLE PYTORCH_API ADD COLUMN sequenceNumber;
        UPDATE PYTORCH_API SET sequenceNumber = 'text' WHERE rowid % 13 = 0"""),
    "nsight.db": (["nsight.py", "--launches", "150", "--nccl", "nsight.db"], f"""
        ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN own;
        UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET own = CASE rowid % 9
            WHEN 0 THEN {LONG} WHEN 1 THEN 0.5 WHEN 2 THEN x'ff' WHEN 3 THEN -rowid END"""),
}
seen = Counter()


def make(name, generator, changes):
    script = os.path.join(os.path.dirname(__file__), "..", "gen", generator[0])
    subprocess.run([sys.executable, script, *generator[1:]], check=True)
    db = sqlite3.connect(name)
    db.executescript(f"{changes}; PRAGMA page_size = {PAGE}; VACUUM")
    db.close()
    with open(name, "rb") as file:
        return file.read()


def damage(rng, data, harm):
    def page_of_kind(kind):
        return rng.choice([at for at in range(0, len(data), PAGE) if data[at] == kind])

    leaf, other, interior = page_of_kind(13), page_of_kind(13), page_of_kind(5)
    if harm == "cut":
        del data[rng.randrange(len(data) // 2, len(data)):]
    elif harm == "header":
        data[leaf + rng.choice([0, 3, 4, 8, 9, 10])] = rng.choice([0, 5, 255])
    elif harm == "rows":
        for _ in range(20):
            data[leaf + rng.randrange(PAGE // 2, PAGE)] = rng.choice([0, 127, 255])
    elif harm == "page twice":
        data[leaf:leaf + PAGE] = data[other:other + PAGE]
    elif harm == "child":
        child = rng.choice([0, 2**31, interior // PAGE + 1, leaf // PAGE + 1])
        data[interior + 8:interior + 12] = child.to_bytes(4, "big")


def case(rng):
    name = rng.choice(list(sound))
    harm = rng.choice(["none", "cut", "header", "rows", "page twice", "child"])
    data = bytearray(sound[name])
    damage(rng, data, harm)
    with open("trace.db", "wb") as file:
        file.write(data)
    status, said, records = same_on_threads(rng, "trace.db", "--salvage", piped=rng.random() < 0.2)
    assert harm != "none" or status == 0, said
    seen[name, b"corrupt" in said] += records.count(b"\n") > 300


sound = {name: make(name, *recipe) for name, recipe in DATABASES.items()}
for_seeds(40, case)
assert all(seen[name, corrupt] for name in sound for corrupt in (False, True)), seen
