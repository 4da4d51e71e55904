"""trace-diff against exact fractions, with the baseline saved by Python's csv module."""
import csv
from fractions import Fraction

from records import for_seeds, pipe, same

COLUMNS = ["class", "name", "count", "total"]
NAMES = ["gemm", "f<a, b>", 'say "x"', "a;b", " padded ", "ü", "", "12", "1E+5"]


def summary(random):
    keys = random.sample([(kind, name) for kind in ("op", "") for name in NAMES],
                         random.randint(1, 12))
    return {key: random.choice([0, random.randrange(1000), random.randrange(1 << 62)])
            for key in keys}


def save(random, totals):
    encoding = random.choice(["utf-8", "utf-8-sig", "utf-16"])
    with open("base", "w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=random.choice("\t,;"),
                            quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        writer.writerows([COLUMNS] + [[*key, 1, total] for key, total in totals.items()])


def check(random):
    base, now = summary(random), summary(random)
    save(random, base)
    rows = pipe("trace-diff base", COLUMNS,
                [dict(zip(COLUMNS, [*key, 1, total])) for key, total in now.items()])
    keys = list(now) + [key for key in base if key not in now]
    same([(row["class"], row["name"]) for row in rows], keys)
    for key, row in zip(keys, rows):
        before, after = base.get(key, 0), now.get(key, 0)
        status = "new" if key not in base else "both" if key in now else "gone"
        same([row["status"], row["total_base"], row["total_delta"]],
             [status, str(before), str(after - before)], key)
        if before:
            exact = Fraction(100 * (after - before), before)
            error = abs(Fraction(row["total_change"]) - exact)
            assert error <= max(Fraction(1, 200), abs(exact) / 10**15), row
        else:
            assert row["total_change"] == ("inf" if after else "0.00"), row


for_seeds(40, check)
