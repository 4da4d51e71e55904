"""Perfetto's trace processor as a peer, the second thread, tenfold inputs and awkward shapes."""
import os
import shutil
import statistics

from harness import least
from inputs import pytorch_json, records

PROCESSOR = (os.environ.get("TRACE_PROCESSOR") or shutil.which("trace_processor_shell")
             or shutil.which("trace_processor"))
HOLDING = ["trace-dump", "trace-sort -k dur", "trace-link", "trace-depth --self"]
STREAMING = ["trace-window -s 0", "trace-where 'dur > 5us'", "trace-stat -g class", "trace-overlap"]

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


def beside_processor(bench, title):
    json = bench.input("slices.json", 'python3 "$GEN/pytorch.py" --steps 1170 --layers 28 >"$OUT"')
    proto = bench.input("slices.pftrace", f'trace-dump {json} | tx-format -t perfetto >"$OUT"')
    for kind, path in (("JSON", json), ("Perfetto", proto)):
        ours = f"trace-dump {path}"
        if not PROCESSOR:
            print("no trace processor in $TRACE_PROCESSOR or on PATH, so there is no ratio")
            bench.alone(title + kind, ours, mib=64)
            continue
        count = f"{PROCESSOR} query {path} 'select count(*) from slice' 2>/dev/null"
        bench.compare(title + kind, ours, "Perfetto's trace processor", count, 4, mib=64,
                      answers=(f"{ours} | sed 1d | wc -l", f"{count} | grep -x '[0-9][0-9]*'"))


def two_threads(bench, title):
    json = pytorch_json(bench)
    folder = bench.input("4-files", f'mkdir "$OUT"; for n in 1 2 3 4; do cp {json} "$OUT/$n"; done')
    packed = bench.input("pytorch.json.gz", f'gzip <{json} >"$OUT"')
    for kind, path in (("four files of 100 MB", folder), ("100 MB in gzip", packed)):
        bound = f"taskset -c {min(os.sched_getaffinity(0))} trace-dump {path}"
        two, one = bench.beside(title + kind, f"trace-dump {path}",
                                ("on one processor", bound, None), mib=64)
        print("  wall time: %.2f times as fast" % (one.wall / two.wall))


def tenfold(bench, title, command):
    if command == "trace-dump":
        small = [pytorch_json(bench)] * 10
        large = [bench.input("pytorch-10x.json",
                             'python3 "$GEN/pytorch.py" --steps 1700 --layers 28 >"$OUT"')]
    else:
        shifted = """trace-cut -a 'ts=ts + {0} * 1000s' 'source="{0}"' {1} >"$OUT" """
        small = large = [bench.input(f"records-{n}.tsv", shifted.format(n, records(bench)))
                         for n in range(10)]
    compare_sizes(bench, title, command, small, large, 64 if command in HOLDING else 8)


def compare_sizes(bench, title, command, small, large, mib):
    """A run on each small file against one on all the large, in turns, with the files cached."""
    sides = [f"for file in {' '.join(small)}; do {command} $file || exit; done",
             f"{command} {' '.join(large)}"]
    rounds = bench.take_turns(*sides, fewest=3,
                              before=f"cat {' '.join({*small, *large})} >/dev/null")
    # Over runs this long the machine's speed drifts, so each is held against its neighbour.
    growth = statistics.median(whole.cpu / parts.cpu for parts, whole in rounds)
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
            ("trace-dump, 1.5M slices: ", beside_processor), ("two threads: ", two_threads),
            *(("tenfold: " + command, tenfold, command) for command in HOLDING + STREAMING),
            ("shape: ", shapes)]:
        if bench.wants(title):
            job(bench, title, *more)
