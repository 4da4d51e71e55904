"""trace-stat --median and --each against Python's statistics."""
from math import ceil
from statistics import median

from records import for_seeds, pipe, same

COLUMNS = ["name", "dur", "value"]


def middle(values, rounded):
    centre = rounded(median(values))
    return [centre, rounded(median(abs(value - centre) for value in values))]


def check(rng):
    rows = [{"name": f"k{rng.randrange(6)}", "dur": rng.randrange(10 ** rng.randint(1, 12)),
             "value": rng.randint(-400, 400) / 4} for _ in range(rng.choice([1, 2, 9, 40, 5000]))]
    command = "trace-stat -S 64K --median --value dur,value"
    groups = {group["name"]: group for group in pipe(command, COLUMNS, rows)}
    same(sorted(groups), sorted({row["name"] for row in rows}))
    for name, group in groups.items():
        own = [row for row in rows if row["name"] == name]
        same([float(group[figure]) for figure in ("median", "mad", "value_median", "value_mad")],
             middle([row["dur"] for row in own], ceil)
             + middle([row["value"] for row in own], float), name)
    same(pipe(command + " --each", COLUMNS, rows),
         [{**groups[row["name"]], **{name: str(row[name]) for name in COLUMNS}} for row in rows])


for_seeds(15, check)
