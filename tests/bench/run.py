"""make bench: run.py FOLDER [TEXT] runs the jobs whose titles hold TEXT, with inputs in FOLDER."""
import glob
import importlib
import os
import sys

from harness import LINE, Bench

HEADLINES = ["jobs_first_look", "jobs_core", "jobs_threads"]

folder = os.path.abspath(sys.argv[1])
os.makedirs(folder, exist_ok=True)
bench = Bench(folder, " ".join(sys.argv[2:]))
print(LINE % ("job, and under it its peer", "CPU", "wall", "memory", "bound, or peer's CPU / ours"))
names = {os.path.basename(path)[:-len(".py")]
         for path in glob.glob(os.path.join(os.path.dirname(__file__), "jobs_*.py"))}
for name in HEADLINES + sorted(names - set(HEADLINES)):
    importlib.import_module(name).run(bench)
for miss in bench.misses:
    print("missed:", miss)
sys.exit(1 if bench.misses else 0)
