"""trace-join against a dictionary."""
from records import for_seeds, pipe, same, to_text

WORDS = ["", "a", "b", "ab", "1", "1.0", "x\\ty", "\u00e9" * 70]


def check(rng):
    keys = rng.sample(["k", "l", "m"], rng.randint(1, 3))
    added = ["x", "y"][:rng.randint(1, 2)]

    def rows(columns, count):
        return [{name: rng.choice(WORDS) for name in columns} for _ in range(count)]

    def key_of(row):
        return tuple(row[name] for name in keys)

    table = {key_of(row): row for row in rows(keys + added, rng.randint(0, 200))}
    with open("table", "w", encoding="utf-8") as file:
        file.write(to_text(rng.sample(keys + added, len(keys + added)), table.values()))
    records = rows(["k", "own", "l", "m"], 300)
    same(pipe(f"trace-join -k {','.join(keys)} table", ["k", "own", "l", "m"], records),
         [{**row, **{name: table.get(key_of(row), {}).get(name, "") for name in added}}
          for row in records])


for_seeds(20, check)
