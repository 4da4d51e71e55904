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


def check_long_rows(rng):
    """Rows that resemble each other, as temporary files pack them, some longer than a block."""
    models = ["".join(rng.choices("abc", k=rng.choice([0, 3, 40, 41, 300, 1064, 20000, 70000])))
              for _ in range(4)]
    spread = rng.choice([3, 2 ** 20, 2 ** 55])
    rows = []
    for n in range(rng.choice([30, 400])):
        text = rng.choice(models)
        for at in rng.choices(range(len(text)), k=rng.randint(0, 4)) if text else []:
            text = text[:at] + "x" + text[at + 1:]
        rows.append({"a": rng.randrange(spread) * rng.choice([1, 1, 100]), "n": n, "text": text})
    command = f"trace-sort -k a -S {rng.choice(['1K', '64K', '1M'])}"
    same([(int(row["n"]), row["text"]) for row in pipe(command, ["a", "n", "text"], rows)],
         [(row["n"], row["text"]) for row in sorted(rows, key=lambda row: row["a"])], command)


def check_clustered_keys(rng):
    """Keys that differ in all their bytes, though most share the highest."""
    centres = [rng.randrange(2 ** 48, 2 ** 55) for _ in range(3)]
    rows = [{"a": rng.choice(centres) + rng.randrange(2 ** rng.choice([1, 12, 30])), "n": n}
            for n in range(2000)]
    same([int(row["n"]) for row in pipe("trace-sort -k a", ["a", "n"], rows)],
         [row["n"] for row in sorted(rows, key=lambda row: row["a"])], "trace-sort -k a")


for_seeds(60, check)
for_seeds(12, check_long_rows)
for_seeds(5, check_clustered_keys)
