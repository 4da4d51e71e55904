"""The vector scanners and the number parsers against Python's own, around every block size."""
from records import for_seeds, pipe, same


def check_fields(rng):
    columns = ["c%d" % i for i in range(rng.choice([2, 3, 17, 70, 300]))]
    rows = [{name: "".join(rng.choices("ab é\"", k=rng.choice([0, 0, 1, 7, 15, 16, 63, 64, 65])))
             for name in columns} for _ in range(30)]
    rows[7][columns[0]] = "x" * rng.choice([1, 200000])
    picked = rng.sample(columns, rng.randint(2, min(5, len(columns))))
    same(pipe("trace-cut " + ",".join(picked), columns, rows),
         [{name: row[name] for name in picked} for row in rows])


def check_numbers(rng):
    values = [sign * (10 ** power + near) for power in range(19) for near in (-1, 0, 1)
              for sign in (1, -1)] + [2 ** 63 - 1, -2 ** 63]
    values += [rng.randrange(-2 ** rng.randint(1, 63), 2 ** rng.randint(1, 63)) for _ in range(300)]
    got = pipe("trace-cut 'same=ts + 0' 'square=ts * ts'", ["ts"], [{"ts": v} for v in values])
    same(got, [{"same": str(v), "square": str(v * v)} for v in values])


def check_decimals(rng):
    values = [rng.randrange(-10 ** 9, 10 ** 9) / 10 ** rng.randint(1, 9) for _ in range(500)]
    values = [value for value in values if value != int(value)]
    got = pipe("trace-cut 'v=v * 1'", ["v"], [{"v": value} for value in values])
    same([row["v"] for row in got], ["%.15g" % value for value in values])


for_seeds(2, check_decimals)
for_seeds(8, check_fields)
for_seeds(2, check_numbers)
