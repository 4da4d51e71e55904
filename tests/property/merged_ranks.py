"""Merges the traces of several ranks as each merger does, and compares with their own files."""
import json
import random
import subprocess

COLUMNS = "rank,device,track,ts,class,name,op,forward_op,delay"


def rank_events(rng, rank, same_device):
    """Ids start at 1 in each rank. A kernel stands before or after its call."""
    pid, device = 500 + rank, 0 if same_device else rank
    host, work = [], []
    for n in range(1, rng.randrange(3, 12)):
        ts, on_host = 100 * n + rng.randrange(40), {"pid": pid, "tid": pid}
        name = rng.choice(["gemm", "ncclAllReduce"]) if n > 1 else "ncclAllReduce"
        host += [{"ph": "X", "cat": "cpu_op", "name": f"op{rank}.{n}", "ts": ts, "dur": 30,
                  **on_host},
                 {"ph": "s" if n % 2 else "f", "cat": "fwdbwd", "id": (n + 1) // 2, "bp": "e",
                  "ts": ts, **on_host}]
        work += rng.sample([
            {"ph": "X", "cat": "cuda_runtime", "name": "launch", "ts": ts + 5, "dur": 5,
             "args": {"correlation": n}, **on_host},
            {"ph": "X", "cat": "kernel", "name": name, "ts": ts + 50, "dur": 9, "pid": device,
             "tid": 7, "args": {"correlation": n}}], 2)
    return host + work


def joined(rank, event):
    return event


def labelled(rank, event):
    return {**event, "pid": f"[TP{rank:02}] {event['pid']}"}


def offset(rank, event):
    return {**event, "pid": event["pid"] + rank * 10000,
            "args": {**event.get("args", {}), "rank": rank, "pid_raw": event["pid"]}}


def records(*traces):
    for number, (rank, events) in enumerate(traces):
        with open(f"{number}.json", "w") as file:
            json.dump({"distributedInfo": {"rank": rank}, "traceEvents": events}, file)
    names = " ".join(f"{number}.json" for number in range(len(traces)))
    return sorted(subprocess.run(
        ["bash", "-o", "pipefail", "-c",
         f"trace-dump {names} 2>said | trace-link --forward | trace-cut {COLUMNS}"],
        check=True, stdout=subprocess.PIPE).stdout.splitlines())


for seed in range(12):
    rng = random.Random(seed)
    ranks = [(rank, rank_events(rng, rank, seed % 2)) for rank in range(rng.randrange(2, 5))]
    wanted = records(*ranks)
    rng.shuffle(ranks)
    for merge in (joined, labelled, offset):
        merged = [merge(rank, event) for rank, events in ranks for event in events]
        if merge != joined and seed % 3 == 0:
            rng.shuffle(merged)
        got = records((ranks[0][0], merged))
        assert got == wanted, f"seed {seed}, {merge.__name__}: {set(got) ^ set(wanted)}"
