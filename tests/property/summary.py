"""trace-stat against exact fractions."""
import math
from fractions import Fraction

from records import for_seeds, pipe, same


def stddev(values):
    mean = Fraction(sum(values), len(values))
    variance = sum((value - mean) ** 2 for value in values) / max(len(values) - 1, 1)
    return (math.isqrt(int(4 * variance)) + 1) // 2


def check(rng):
    base, spread = rng.choice([(0, 10), (0, 10 ** 9), (17 * 10 ** 17, 1000), (0, 10 ** 13)])
    rows = [{"name": rng.choice("abc"), "part": rng.randrange(4),
             "dur": base + rng.randrange(spread)} for _ in range(rng.choice([1, 5, 600]))]
    columns = ["name", "part", "dur"]
    got = pipe(f"trace-stat -p 0,50,99.9,100 -S {rng.choice(['1K', '3M'])}", columns, rows)
    merged = pipe("trace-stat -g name,part | trace-stat --merge -g name", columns, rows)
    same([row["name"] for row in merged], [row["name"] for row in got])
    assert {row["name"] for row in got} == {row["name"] for row in rows}
    for row, merged_row in zip(got, merged):
        values = sorted(other["dur"] for other in rows if other["name"] == row["name"])
        count = len(values)
        wanted = {"count": count, "total": sum(values), "min": values[0], "max": values[-1],
                  "mean": (2 * sum(values) + count) // (2 * count)}
        same([{name: int(merged_row[name]) for name in wanted}], [wanted], "merged")
        assert abs(int(merged_row["stddev"]) - stddev(values)) <= 1
        wanted.update({"stddev": stddev(values), "p0": values[0], "p100": values[-1],
                       "p50": values[-(-count // 2) - 1],
                       "p99.9": values[-(-count * 999 // 1000) - 1]})
        same([{name: int(row[name]) for name in wanted}], [wanted])


for_seeds(30, check)
