"""trace-window against a model that holds every record."""
from records import for_seeds, pipe, same

COLUMNS = ["ts", "dur", "source", "n"]
OPEN = float("inf")


def end_of(row):
    return OPEN if row["dur"] is None else row["ts"] + row["dur"]


def resolve(bound, rows):
    first = min(row["ts"] for row in rows)
    last = max(row["ts"] + (row["dur"] or 0) for row in rows)
    if bound.endswith("%"):
        return first + (last - first) * int(float(bound[:-1]) * 2) // 200
    return first + int(bound) if bound.startswith("+") else int(bound)


def check(rng):
    base = rng.choice([0, -500, 17 * 10 ** 17])
    rows = [{"ts": base + rng.randrange(1000), "dur": rng.choice([None, 0, 3, 40, 300]),
             "source": rng.choice("ab"), "n": n} for n in range(200)]
    start, end = (rng.choice([f"{at / 10 // 0.5 * 0.5}%", f"+{at}", str(base + at)])
                  for at in (rng.randrange(300), rng.randrange(600, 1000)))
    flags = rng.choice(["", "--overlap", "--clip"]) + rng.choice(["", " -z"])
    flags += rng.choice(["", " --joint"])
    wanted = []
    for row in rows:
        peers = [other for other in rows if "joint" in flags or other["source"] == row["source"]]
        low, high, ts, stop = resolve(start, peers), resolve(end, peers), row["ts"], end_of(row)
        touching = "overlap" in flags or "clip" in flags
        if not (stop >= low and ts <= high if touching else ts >= low and stop <= high):
            continue
        if "clip" in flags:
            ts, stop = max(ts, low), min(stop, high)
        wanted.append({"ts": str(ts - low * ("-z" in flags)), "source": row["source"],
                       "dur": "" if stop == OPEN else str(stop - ts), "n": str(row["n"])})
    command = f"trace-window -s {start} -e {end} {flags} -S {rng.choice(['1K', '3M'])}"
    same(pipe(command, COLUMNS, rows), wanted, command)


for_seeds(40, check)
