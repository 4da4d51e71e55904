"""Checks the databases of rocpd-time-window -o against each recorded window."""
import os
import shlex
import sqlite3
import subprocess
from pathlib import Path

from records import from_text, same

ROCPD, OUT = Path(os.environ["DATA"], "rocpd"), Path("out.db")
COUNTED = {"regions": ("regions", "rocpd_region"), "samples": ("samples", "rocpd_sample"),
           "kernels": ("kernels", "rocpd_kernel_dispatch"),
           "copies": ("memory_copies", "rocpd_memory_copy"),
           "allocations": ("memory_allocations", "rocpd_memory_allocate")}
SCHEMA = "SELECT type, name, sql FROM sqlite_master ORDER BY name"


def connect(path):
    return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)


def counts(db):
    names = {name for _, name, _ in db.execute(SCHEMA)}
    # The vendor's view leaves out the samples that have no thread.
    if "samples" in names and db.execute("SELECT 1 FROM rocpd_track WHERE tid IS NULL").fetchone():
        names.remove("samples")
    return [db.execute(f"SELECT count(*) FROM {view if view in names else table}").fetchone()[0]
            for view, table in COUNTED.values()]


def write(inputs, arguments):
    OUT.unlink(missing_ok=True)
    return subprocess.run(["rocpd-time-window", "-i", *inputs, "-o", OUT, *arguments],
                          capture_output=True, encoding="utf-8", check=False)


def check_sound(db, what):
    same(db.execute("PRAGMA integrity_check").fetchall(), [("ok",)], what)
    same(db.execute("PRAGMA foreign_key_check").fetchall(), [], what)


def recorded_windows():
    for row in from_text((ROCPD / "expected/windows.tsv").read_text()):
        path, what = ROCPD / row["file"], row["file"] + " " + row["arguments"]
        done = write([path], shlex.split(row["arguments"]))
        assert str(done.returncode) == row["right_status"], (what, done.stderr)
        same(list(Path().glob("out.db*")), [] if done.returncode else [OUT], what)
        if not done.returncode:
            db = connect(OUT)
            same(counts(db), [int(row["right_" + kind]) for kind in COUNTED], what)
            same(db.execute(SCHEMA).fetchall(), connect(path).execute(SCHEMA).fetchall(), what)
            check_sound(db, what)


def several_inputs():
    inputs = [ROCPD / name for name in ("flydsl-gemm.db", "constructed-merged.db",
                                        "constructed-full.db")]
    assert write(inputs, []).returncode == 0
    db = connect(OUT)
    same(counts(db), [sum(each) for each in zip(*(counts(connect(one)) for one in inputs))], "all")
    check_sound(db, "all")


recorded_windows()
several_inputs()
