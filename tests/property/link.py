"""trace-link against a model that searches all records for each one."""
from records import for_seeds, pipe, same

COLUMNS = ["ts", "dur", "source", "tid", "device", "class", "name", "link", "args"]


def innermost(rows, call, wanted_class, own_thread):
    found = [row for row in rows[:rows.index(call) + 1]
             if row["class"] == wanted_class and row["source"] == call["source"]
             and row["ts"] + row["dur"] > call["ts"]
             and (not own_thread or row["tid"] == call["tid"])]
    return found[-1] if found else {"name": "", "size": ""}


def borrowed_range(rows, call):
    before = [row for row in rows[:rows.index(call) + 1] if row["source"] == call["source"]]
    steps = [row for row in before if row["class"] == "step"]
    busy = {row["tid"] for row in before if row["class"] in ("op", "range")}
    ranges = [row for row in before
              if row["class"] == "range" and row["ts"] + row["dur"] > call["ts"]]
    lenders = [row["tid"] for row in steps[-1:] + ranges[:1] if row["tid"] in busy]
    return ([""] + [row["name"] for row in ranges if row["tid"] == lenders[0]])[-1]


def some_records(rng):
    rows = []
    for source in "ab":
        for n in range(60):
            kind = rng.choice(["op", "op", "range", "step"])
            rows.append({"class": kind, "name": f"{kind}{n}", "size": n, "args": '{"n":%d}' % n,
                         "source": source, "tid": rng.randrange(2), "dur": rng.randint(1, 60)})
            rows.append({"class": "api", "name": "call", "link": f"launch>{n}", "source": source,
                         "tid": rng.randrange(2), "dur": rng.randint(1, 5)})
            rows.append({"class": "compute", "name": f"k{n}", "link": f"launch<{rng.randrange(70)}",
                         "source": source, "device": 0, "dur": rng.randint(1, 9)})
    for number, row in enumerate(rows):
        row.update(ts=17 * 10 ** 17 + rng.randrange(600), number=number)
    return sorted(rows, key=lambda row: (row["ts"], -row["dur"]))


def check(rng):
    rows, wanted = some_records(rng), []
    calls = {(row["source"], row["link"]): row for row in rows if row["class"] == "api"}
    for row in rows:
        on_device = "device" in row
        call = calls.get((row["source"], row["link"].replace("<", ">"))) if on_device else row
        if not call:
            wanted.append([row["name"]] + [""] * 6)
            continue
        op = innermost(rows, call, "op", True)
        wanted.append([
            row["name"], str(call["ts"]) * on_device,
            str(row["ts"] - call["ts"] - call["dur"]) * on_device, op["name"], str(op["size"]),
            innermost(rows, call, "range", True)["name"] or borrowed_range(rows, call),
            innermost(rows, call, "step", False)["name"][len("step"):]])
    command = f"trace-link --stack --forward --carry shape=args.n -S {rng.choice(['2K', '32M'])}"
    shown = ["name", "launch_ts", "delay", "op", "shape", "range", "step"]
    same([[row[name] for name in shown] for row in pipe(command, COLUMNS, rows)], wanted)
    for key in ("shape", "stack"):
        parts = pipe(f"{command} | trace-where 'work()' | trace-stat -g {key}", COLUMNS, rows)
        assert sum(int(part["total"]) for part in parts) == sum(
            row["dur"] for row in rows if "device" in row)


for_seeds(12, check)
