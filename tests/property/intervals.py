"""The interval filters against sets of nanoseconds."""
from collections import Counter

from records import for_seeds, pipe, same

COLUMNS = ["ts", "dur", "device", "class", "step"]
FIGURES = ["compute", "comm", "memory", "overlap", "exposed", "idle"]


def end_of(row):
    return row["ts"] + row["dur"]


def book_device(rows, booked):
    owners = {}
    for row in rows:
        for moment in range(row["ts"], end_of(row)):
            owners.setdefault(moment, {}).setdefault(row["class"], row["step"])
    for moment in range(rows[0]["ts"], max(map(end_of, rows))):
        running = owners.get(moment, {})
        for name, step in running.items():
            booked[step, name] += name != "memory" or len(running) == 1
        if "comm" in running:
            booked[running["comm"], "overlap" if "compute" in running else "exposed"] += 1
        if not running:
            booked[next(row["step"] for row in rows if row["ts"] > moment), "idle"] += 1
    for row in rows:
        row["exposed"] = "" if row["class"] != "comm" else str(sum(
            "compute" not in owners[moment] for moment in range(row["ts"], end_of(row))))


def check_overlap(rows, devices, size):
    booked = Counter()
    for own in devices:
        book_device(own, booked)
    summary = pipe("trace-overlap -g step", COLUMNS, rows)
    assert +booked == +Counter({(int(row["step"]), name): int(row[name])
                                for row in summary for name in FIGURES})
    assert all(int(row["busy"]) + int(row["idle"]) == int(row["span"]) for row in summary)
    assert sum(int(row["span"]) for row in summary) == sum(
        max(map(end_of, own)) - own[0]["ts"] for own in devices)
    slices = pipe(f"trace-overlap -g step --intervals {size} | trace-sort -m | "
                  "trace-stat -g step,name", COLUMNS, rows)
    assert +booked == Counter({(int(row["step"]), row["name"]): int(row["total"])
                               for row in slices})
    same([row["exposed"] for row in pipe(f"trace-overlap --each {size}", COLUMNS, rows)],
         [row["exposed"] for row in rows], "--each")


def check_gaps_and_union(rows, devices, size, gap):
    runs = []
    for own in devices:
        latest = None
        for row in own:
            row["wait"] = "0" if latest is None else str(max(row["ts"] - latest, 0))
            if latest is None or row["ts"] - latest > gap:
                runs.append([row["ts"], row["device"], 0, 0])
            latest = max(end_of(row), latest or end_of(row))
            runs[-1][2:] = latest - runs[-1][0], runs[-1][3] + 1
    same([row["wait"] for row in pipe("trace-gaps", COLUMNS, rows)], [row["wait"] for row in rows])
    got = pipe(f"trace-union --gap {gap} {size} | trace-sort -m", COLUMNS, rows)
    same(sorted([int(row[name]) for name in ("ts", "device", "dur", "count")] for row in got),
         sorted(runs), "union")


def check_bins(rng, rows, size):
    width, count = rng.choice([1, 7, 100]), rng.choice([1, 3, 50])
    wanted = Counter(moment // width * width for row in rows
                     for moment in range(row["ts"], end_of(row)))
    for order in ("cat", "trace-sort -k dur"):
        got = pipe(f"{order} | trace-bin -w {width} | trace-stat -g bin_ts", COLUMNS, rows)
        assert wanted == +Counter({int(row["bin_ts"]): int(row["total"]) for row in got})
    got = pipe(f"trace-bin -n {count} {size} | trace-sort -m | trace-stat -g bin_ts", COLUMNS, rows)
    assert len(got) <= count and sum(int(row["total"]) for row in got) == sum(wanted.values())


def check(rng):
    count = rng.choice([1, 30, 200, 1200])
    rows = sorted(({"ts": 17 * 10 ** 17 + rng.randrange(count * 5),
                    "dur": rng.choice([0, 1, 3, 9, 40]),
                    "device": rng.choices(range(3), [50, 50, 1])[0], "step": rng.randrange(3),
                    "class": rng.choice(["compute", "comm", "memory"])} for _ in range(count)),
                  key=lambda row: row["ts"])
    devices = [[row for row in rows if row["device"] == n] for n in {row["device"] for row in rows}]
    size = rng.choice(["-S 1K", ""])
    check_overlap(rows, devices, size)
    check_gaps_and_union(rows, devices, size, rng.choice([0, 0, 4]))
    check_bins(rng, rows, size)


for_seeds(16, check)
