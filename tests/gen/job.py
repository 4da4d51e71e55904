#!/usr/bin/env python3
"""Writes the ranks of a job with one straggler, as FOLDER/rankN.json, and prints what it planted.

Each step has two all-reduces. Every clock is seconds off the others, and rank 0 records from a
later step. The output is the waiting, in ns, that the straggler caused in the steps all recorded.
"""
import json
import random
import sys

TRANSFER_US, BYTES = 400, 8_000_000


def event(category, name, pid, tid, ts, dur, **args):
    return {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur,
            "args": args}


def collective(number, arrival, end, ranks):
    return [event("cuda_runtime", "cudaLaunchKernel", 1, 1, arrival - 20, 5, correlation=number),
            event("kernel", "gemm", 0, 7, arrival - 10, 10),
            event("kernel", "ncclDevKernel_AllReduce", 0, 20, arrival, end - arrival,
                  correlation=number, dtype="Float",
                  **{"Collective name": "allreduce", "In msg nelems": BYTES // 4,
                     "Out msg nelems": BYTES // 4, "Group size": ranks, "Process Group Name": "0"})]


def main(folder, ranks, straggler, steps, first_step_of_rank_0):
    rng = random.Random(ranks)
    traces, now, planted = [[] for _ in range(ranks)], 0, 0
    for step in range(1, steps + 1):
        start, events = now, [[] for _ in range(ranks)]
        for number in (2 * step, 2 * step + 1):
            arrivals = [now + 1000 + rng.randrange(50) + 700 * (rank == straggler)
                        for rank in range(ranks)]
            now = max(arrivals) + TRANSFER_US
            planted += (step >= first_step_of_rank_0) * sum(max(arrivals) - at for at in arrivals)
            for rank, arrival in enumerate(arrivals):
                events[rank] += collective(number, arrival, now, ranks)
        for rank in range(step < first_step_of_rank_0, ranks):
            traces[rank] += events[rank] + [
                event("user_annotation", f"ProfilerStep#{step}", 1, 1, start, now - start)]
    for rank, events in enumerate(traces):
        clock = rng.randrange(10 ** 7, 10 ** 8)
        with open(f"{folder}/rank{rank}.json", "w", encoding="utf-8") as file:
            json.dump({"distributedInfo": {"rank": rank},
                       "traceEvents": [{**one, "ts": one["ts"] + clock} for one in events]}, file)
    print(planted * 1000)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
