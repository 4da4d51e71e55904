"""trace-depth against a model that compares every pair of slices."""
from records import for_seeds, pipe, same

COLUMNS = ["kind", "ts", "dur", "tid", "name"]


def end_of(row):
    return float("inf") if row["dur"] is None else row["ts"] + row["dur"]


def nest(rows):
    """Works on one timeline, with parents first."""
    row_ends = []
    for place, row in enumerate(rows):
        around = [other for other in rows[:place]
                  if other["kind"] == "slice" and row["ts"] < end_of(other) >= end_of(row)]
        parent = around[-1] if around else None
        row.update(depth=parent["depth"] + 1 if parent else 0, covered=set(),
                   parent=parent["name"] if parent else "",
                   stack=(parent["stack"] + ";" if parent else "") + row["name"])
        if parent and row["dur"] is not None:
            parent["covered"].update(range(row["ts"], end_of(row)))
        free = [n for n, end in enumerate(row_ends) if end <= row["ts"]]
        row["row"] = free[0] if free else len(row_ends)
        row_ends[row["row"]:row["row"] + 1] = [end_of(row)]
    for row in rows:
        row["self"] = "" if row["dur"] is None else row["dur"] - len(row["covered"])


def check(rng):
    count = rng.choice([5, 60, 400, 1500])
    rows = [{"kind": "slice", "ts": rng.randrange(count), "tid": rng.randrange(3), "name": f"n{n}",
             "dur": None if rng.random() < 0.01 else rng.choice([0, 1, 2, 5, 20, 90])}
            for n in range(count)]
    for row in rng.sample(rows, count // 5):
        row.update(kind="instant", dur=0)
    rows.append({"kind": "slice", "ts": 0, "dur": 5, "tid": "silent", "name": "once"})
    rows.sort(key=lambda row: row["ts"])
    for tid in {row["tid"] for row in rows}:
        nest(sorted((row for row in rows if row["tid"] == tid),
                    key=lambda row: (row["ts"], -end_of(row))))
    added = ["name", "depth", "self", "parent", "stack", "row"]
    got = pipe(f"trace-depth --self --parent --stack --rows -S {rng.choice(['1K', '32M'])}",
               COLUMNS, rows)
    same([[row[name] for name in added] for row in got],
         [[str(row[name]) for name in added] for row in rows])


for_seeds(24, check)
