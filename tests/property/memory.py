"""trace-memory against a model that keeps every block, on seeded runs of allocations and frees."""
import collections
import json
import random
import subprocess


def make(rng):
    """A trace that starts in the middle of a run, and the owners at its highest first peak."""
    old = {address: ("(before the trace)", rng.randint(1, 99))
           for address in range(rng.randint(0, 3))}
    live, events, peak = dict(old), [], dict(old)
    for ts in range(10, 10 * rng.randint(2, 60), 10):
        address, op = rng.randrange(12), rng.choice("abc")
        if address in live:
            size = -live.pop(address)[1]
        else:
            size = rng.randint(1, 99)
            live[address] = (op, size)
        total = sum(size for _, size in live.values())
        if total > sum(size for _, size in peak.values()):
            peak = dict(live)
        place = {"pid": 1, "tid": 1, "ts": ts}
        events += [{"ph": "X", "cat": "cpu_op", "name": op, "dur": 5, **place},
                   {"ph": "i", "name": "[memory]", **place, "ts": ts + 1,
                    "args": {"Bytes": size, "Addr": address, "Total Allocated": total,
                             "Device Id": 0, "Device Type": 1}}]
    owners = collections.Counter()
    for op, size in peak.values():
        owners[op] += size
    return json.dumps({"traceEvents": events}), dict(owners)


for seed in range(20):
    trace, wanted = make(random.Random(seed))
    lines = subprocess.run(["trace-memory", "--records", "--by", "op"], input=trace, text=True,
                           stdout=subprocess.PIPE, check=True).stdout.splitlines()[1:]
    got = {op: int(size) for op, _, size in (line.split("\t") for line in lines)}
    assert got == wanted, f"seed {seed}: {got}, not {wanted}"
