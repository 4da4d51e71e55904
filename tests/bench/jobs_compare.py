"""Comparing two runs, and giving replayed graphs their operators."""
from inputs import pytorch_json


def run(bench):
    title = "trace-compare, twice 100 MB of JSON"
    if bench.wants(title):
        trace = pytorch_json(bench)
        link = f"trace-dump {trace} | trace-link"
        bench.beside(title, f"trace-compare {trace} {trace}",
                     ("dumping and linking both", f"{link}; {link}", 1 / 1.3))
    title = "trace-link --capture, 2M replayed kernels"
    if bench.wants(title):
        capture = bench.input("graphs.tsv", 'python3 "$GEN/graphs.py" capture >"$OUT"')
        replays = bench.input("replays.tsv", 'python3 "$GEN/graphs.py" replays >"$OUT"')
        link = "trace-link --top --module --carry 'shape=args[\"Input Dims\"]'"
        bench.beside(title, f"{link} --capture {capture} {replays}",
                     ("without --capture", f"{link} {replays}", None), mib=64)
