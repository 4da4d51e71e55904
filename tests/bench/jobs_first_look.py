"""The commands that people type first, beside the reader, on traces with the shape of real ones."""
import shlex

from harness import cpu_ratio, is_near, least
from inputs import detailed_traces

# The most CPU time that each may take, as a multiple of trace-dump's.
BOUNDS = [("trace-report", 2.5), ("trace-advise", 5), ("trace-lint", None)]


def run(bench):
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
