"""Tenfold inputs and awkward shapes."""
import contextlib
import mmap
import os

from harness import cpu_ratio, is_near, least
from inputs import pytorch_json, records

HOLDING = ["trace-dump", "trace-sort -k dur", "trace-link", "trace-depth --self"]
STREAMING = ["trace-window -s 0", "trace-where 'dur > 5us'", "trace-stat -g class", "trace-overlap"]
STREAMING_MIB = 8

# For record i of a million: ts, dur, tid and name, as awk expressions. The last number is what the
# tables of timelines or names may add to the bounds, in MiB.
SHAPES = [("100,000 timelines", "i, 5, i % 100000, 0", 100),
          ("a million names", "i, 5, 0, i", 0),
          ("nesting 10,000 deep", "int(i / 1e4) * 3e4 + i % 1e4, 2e4 - i % 1e4 * 2, 0, 0", 0),
          ("one slice open throughout", "i, i ? 1 : 2e6, 0, 0", 0),
          ("reverse order", "1e6 - i, 1, 0, 0", 0)]
BEGIN = r'printf "{\"ph\":\"B\",\"name\":\"start\",\"ts\":%d},", 9 * i + 1;'
UNPAIRED = [
    ("begins in whole events", r'printf "{\"ph\":\"X\",\"ts\":%d,\"dur\":5},", 9 * i;' + BEGIN),
    ("ends of another name", r'printf "{\"ph\":\"E\",\"name\":\"x\",\"ts\":%d},", 9 * i;' + BEGIN)]


def tenfold(bench, title, command):
    if command == "trace-dump":
        small = [pytorch_json(bench)] * 10
        large = [bench.input("pytorch-10x.json",
                             'python3 "$GEN/pytorch.py" --steps 1700 --layers 28 >"$OUT"')]
    else:
        shifted = """trace-cut -a 'ts=ts + {0} * 1000s' 'source="{0}"' {1} >"$OUT" """
        small = large = [bench.input(f"records-{n}.tsv", shifted.format(n, records(bench)))
                         for n in range(10)]
    compare_sizes(bench, title, command, small, large,
                  64 if command in HOLDING else STREAMING_MIB)


def advise_if_known(memory, advice):
    with contextlib.suppress(OSError):
        memory.madvise(advice)


@contextlib.contextmanager
def backed_free_memory(size):
    """Keeps about `size` bytes of free memory from going back to a virtual machine's host.

    The host takes whole free blocks of 2 MiB, and a first write to one costs ten times the usual.
    Small runs reuse each other's temporary pages, so only the large run would pay that, and even
    dd would seem to grow. Holding one page of each block leaves the rest free, but not whole.
    """
    page, block = mmap.PAGESIZE, 2 << 20
    size = min(size, os.sysconf("SC_PHYS_PAGES") * page // 4) // block * block + block
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) as memory:
        advise_if_known(memory, mmap.MADV_HUGEPAGE)
        memory[::page] = b"x" * (size // page)
        advise_if_known(memory, mmap.MADV_NOHUGEPAGE)
        for start in range(0, size, block):
            memory.madvise(mmap.MADV_FREE, start + page, page)  # splits the huge page
            memory.madvise(mmap.MADV_DONTNEED, start + page, block - page)
        yield


def compare_sizes(bench, title, command, small, large, mib):
    """A run on each small file against one on all the large, in turns, with the files cached."""
    sides = [f"for file in {' '.join(small)}; do {command} $file || exit; done",
             f"{command} {' '.join(large)}"]
    cache = f"cat {' '.join({*small, *large})} >/dev/null"
    bench.output(cache)
    spooled = sum(map(os.path.getsize, large)) // 2 + (1 << 30) if mib > STREAMING_MIB else 0
    with backed_free_memory(spooled):
        rounds = bench.take_turns(*sides, fewest=3, before=cache,
                                  in_doubt=lambda rounds: is_near(cpu_ratio(rounds, 1, 0), 1.2))
    growth = cpu_ratio(rounds, 1, 0)
    cost = least([whole for _, whole in rounds])
    bench.show(title, cost, ", ".join([
        bench.judge(title, growth <= 1.2, "%.2fx the time an event (at most 1.2x)" % growth),
        bench.judge(title, cost.mib < mib, f"under {mib} MiB")]))


def shapes(bench, title):
    for number, (shape, fields, tables) in enumerate(SHAPES):
        json = bench.input(f"shape{number}.json", r"""awk 'BEGIN { print "["
            for (i = 0; i < 1e6; i++) printf \
                "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"ts\":%d,\"dur\":%d," \
                "\"tid\":%d,\"name\":\"operator %d\"},\n", """ + fields + """ }' >"$OUT" """)
        tsv = bench.input(f"shape{number}.tsv", f'trace-dump {json} >"$OUT"')
        for command in HOLDING + ["trace-window -s 0", "trace-union"]:
            bench.alone(f"{title}{shape}: {command.split()[0]}",
                        f"{command} {json if command == 'trace-dump' else tsv}",
                        mib=(64 if command in HOLDING else 8) + tables)
    for shape, events in UNPAIRED:
        writer = """awk 'BEGIN { print "["; for (i = 0; i < %d; i++) { %s } }' >"$OUT" """
        small, large = (bench.input(f"{shape.replace(' ', '-')}-{n}.json", writer % (n, events))
                        for n in (20000, 200000))
        costs = bench.measure_in_turns(f"trace-dump {small}", f"trace-dump {large}")
        growth = costs[1].cpu / costs[0].cpu
        bench.show(f"{title}{shape}", costs[1], bench.judge(
            shape, growth < 20, "%.1fx the time of a tenth (must be under 20x)" % growth))
    folder = bench.input("2000-files", """mkdir "$OUT"
        python3 "$GEN/pytorch.py" --steps 2 >"$OUT/0"
        for n in $(seq 1999); do cp "$OUT/0" "$OUT/$n"; done""")
    bench.alone(f"{title}2,000 files: trace-dump", f"ulimit -n 256; trace-dump {folder}", mib=64)


def run(bench):
    for title, job, *more in [
            *(("tenfold: " + command, tenfold, command) for command in HOLDING + STREAMING),
            ("shape: ", shapes)]:
        if bench.wants(title):
            job(bench, title, *more)
