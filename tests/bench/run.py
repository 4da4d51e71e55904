"""make bench: run.py FOLDER [TEXT] runs the jobs whose titles hold TEXT, with inputs in FOLDER."""
import glob
import importlib
import os
import sys

from harness import LINE, Bench

folder = os.path.abspath(sys.argv[1])
os.makedirs(folder, exist_ok=True)
bench = Bench(folder, " ".join(sys.argv[2:]))
print(LINE % ("job, and under it its peer", "CPU", "wall", "memory", "bound, or peer's CPU / ours"))
for path in sorted(glob.glob(os.path.join(os.path.dirname(__file__), "jobs_*.py"))):
    importlib.import_module(os.path.basename(path)[:-len(".py")]).run(bench)
for miss in bench.misses:
    print("missed:", miss)
sys.exit(1 if bench.misses else 0)
