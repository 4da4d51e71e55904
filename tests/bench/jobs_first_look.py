"""The commands that people type first, beside Python and beside the reader."""
import shlex

from harness import cpu_ratio, is_near, least
from inputs import detailed_traces, pytorch_json

# The most CPU time that each may take, as a multiple of trace-dump's.
BOUNDS = [("trace-report", 2.5), ("trace-advise", 5), ("trace-lint", None)]


def beside_python(bench, title):
    path = pytorch_json(bench)
    load = f"python3 -c 'import json; json.load(open(\"{path}\"))'"
    bench.beside(title, f"trace-report {path}", ("Python, only json.load", load, 3), mib=64)
    bench.beside(title + ", beside its reader", f"trace-report {path}",
                 ("trace-dump", f"trace-dump {path}", None))


def beside_reader(bench):
    for command, most in BOUNDS:
        title = f"first look: {command}, "
        for name, path in detailed_traces(bench) if bench.wants(title) else []:
            path = shlex.quote(path)
            # trace-lint exits 1 when it finds a fault.
            rounds = bench.take_turns(
                f"{command} {path}; test $? -le 1", f"trace-dump {path}",
                in_doubt=lambda rounds, most=most: is_near(cpu_ratio(rounds, 0, 1), most))
            ours, reader = (least(costs) for costs in zip(*rounds))
            ratio = cpu_ratio(rounds, 0, 1)
            bench.show_within(title + name, ours, mib=64)
            bench.show("  trace-dump", reader, bench.judge(
                title + name, not most or ratio <= most,
                "ours takes %.2fx" % ratio + (f" (at most {most:g}x)" if most else "")))


def run(bench):
    title = "trace-report, 100 MB of PyTorch JSON"
    if bench.wants(title):
        beside_python(bench, title)
    beside_reader(bench)
