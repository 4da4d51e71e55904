"""trace-sort against Python's stable sort."""
from fractions import Fraction

from records import for_seeds, pipe, same


def some_value(rng):
    return rng.choice([
        "", rng.randint(-3, 3), rng.randint(-300, 70000), 2 ** 62 + rng.randint(0, 5),
        rng.randint(-2 ** 70, 2 ** 70), rng.randint(-40, 40) / 8,
        "kernel_" + "".join(rng.choices("ab", k=rng.randint(0, 4)))])


def rank(value):
    return (1, value) if isinstance(value, str) else (0, Fraction(value))


def check(rng):
    rows = [{"a": some_value(rng), "b": some_value(rng), "n": n}
            for n in range(rng.choice([0, 1, 50, 1500]))]
    keys = [(name, rng.random() < 0.5) for name in rng.sample("ab", rng.randint(1, 2))]
    limit = rng.choice([0, 7, 10 ** 6, 10 ** 6])
    wanted = rows
    for name, falling in reversed(keys):
        present = [row for row in wanted if row[name] != ""]
        wanted = (sorted(present, key=lambda row: rank(row[name]), reverse=falling)
                  + [row for row in wanted if row[name] == ""])
    listed = ",".join(name + ":r" * falling for name, falling in keys)
    command = f"trace-sort -k {listed} -n {limit} -S {rng.choice(['1K', '8K', '32M'])}"
    same([int(row["n"]) for row in pipe(command, ["a", "b", "n"], rows)],
         [row["n"] for row in wanted[:limit]], command)


for_seeds(60, check)
