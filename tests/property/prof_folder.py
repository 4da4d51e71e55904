"""A PROF_* folder gives the times and ranges of a model in exact fractions."""
import shutil
from fractions import Fraction
from math import floor

from msproftx import write
from records import for_seeds, pipe, same

BASE = 1760000000001000000


def time(ticks, zero, mhz):
    if mhz in ("", "1000.000000"):
        return BASE - 8000000 + ticks
    return BASE + floor((ticks - zero) * 1000 / Fraction(mhz) + Fraction(1, 2))


def device_spans(marks, version):
    """Id, and the ticks of the start and the end; None for a range that has no end."""
    for mark_id in {mark[0] for mark in marks}:
        mine = sorted((ticks, tag) for other, ticks, _, _, tag in marks if other == mark_id)
        if version.startswith("8"):
            yield mark_id, mine[0][0], mine[-1][0]
            continue
        yield from ((mark_id, ticks, ticks) for ticks, tag in mine if tag == 11)
        ends = [ticks for ticks, tag in mine if tag == 12] + [None]
        yield from ((mark_id, *pair) for pair in zip(ends[::2], ends[1::2]))


def check(random):
    version = random.choice(["8.2.RC1", "9.1.0", "10.0"])
    host_mhz = random.choice(["", "1000.000000", "2600.000000", "99.999871"])
    device_mhz = random.choice(["50", "49.999001", "1000"])
    marks = []
    for number in range(12):
        start, mark_id = 1000 + random.getrandbits(48), random.choice([None, number])
        text = str(number) + "é" * random.choice([0, 0 if mark_id is None else 200])
        marks.append((2, start, start + random.getrandbits(30), mark_id, text))
    device_marks = [(random.randrange(14), 5000 + random.getrandbits(46), 1, 2,
                     random.choice([11, 12, 12])) for _ in range(20)]
    names = {mark_id: text for *_, mark_id, text in marks}
    wanted = [(time(start, 1000, host_mhz), time(end, 1000, host_mhz), text)
              for _, start, end, _, text in marks]
    wanted += [(time(start, 5000, device_mhz), end and time(end, 5000, device_mhz),
                names.get(mark_id, "N/A"))
               for mark_id, start, end in device_spans(device_marks, version)]
    shutil.rmtree("P", ignore_errors=True)
    write("P", marks, device_marks, version, host_mhz, device_mhz)
    records = pipe("trace-dump P")
    same([(int(r["ts"]), int(r["ts"]) + int(r["dur"]) if r["dur"] else None, r["name"])
          for r in records], sorted(wanted, key=lambda span: span[0]))
    same(pipe("rm -r P/*/sqlite; trace-dump P"), records, "raw slices")


for_seeds(15, check)
