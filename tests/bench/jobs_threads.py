"""trace-dump by wall time: on two processors beside one, and beside Perfetto's trace processor."""
import os
import shlex
import shutil
import subprocess

from harness import is_near
from inputs import detailed_traces, pytorch_json

PROCESSOR = (os.environ.get("TRACE_PROCESSOR") or shutil.which("trace_processor_shell")
             or shutil.which("trace_processor"))
ALLOWED = [str(number) for number in sorted(os.sched_getaffinity(0))]
ON_ONE, ON_TWO = ("taskset -c " + ",".join(ALLOWED[:count]) for count in (1, 2))


def quickest(rounds):
    """Wall time needs both processors free, so only the best run of each counts."""
    return [min(costs, key=lambda cost: cost.wall) for costs in zip(*rounds)]


def by_wall_time(bench, title, ours, peer, command, must):
    def in_doubt(rounds):
        mine, theirs = quickest(rounds)
        return is_near(theirs.wall / mine.wall, must)

    mine, theirs = quickest(bench.take_turns(f"{ON_TWO} {ours}", command, fewest=3,
                                             in_doubt=in_doubt))
    ratio = theirs.wall / mine.wall
    bench.show_within(title, mine, mib=64)
    bench.show("  " + peer, theirs, bench.judge(
        title, ratio >= (must or 0),
        "%.2fx the wall time" % ratio + (f" (must be {must:g}x)" if must else "")))


def two_processors(bench, title):
    json = pytorch_json(bench)
    folder = bench.input("4-files", f'mkdir "$OUT"; for n in 1 2 3 4; do cp {json} "$OUT/$n"; done')
    packed = bench.input("pytorch.json.gz", f'gzip <{json} >"$OUT"')
    for name, path, must in [*((name, path, 1.6) for name, path in detailed_traces(bench)),
                             ("four files of 100 MB", folder, None),
                             ("100 MB in gzip", packed, None)]:
        dump = f"trace-dump {shlex.quote(path)}"
        by_wall_time(bench, title + name, dump, "on one processor", f"{ON_ONE} {dump}", must)


def thread_seconds(threads, path):
    """The CPU time of the first thread, and of all."""
    with subprocess.Popen(["trace-dump", "-j", str(threads), path],
                          stdout=subprocess.DEVNULL) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        with open(f"/proc/{child.pid}/task/{child.pid}/schedstat", encoding="ascii") as figures:
            first = int(figures.read().split()[0]) / 1e9
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(f"bench: trace-dump failed on {path}")
    return first, usage.ru_utime + usage.ru_stime


def serial_share(bench, title):
    """From five threads up, the first does only what no other can."""
    for name, path in detailed_traces(bench):
        rounds = [(thread_seconds(1, path)[1], *thread_seconds(5, path)) for _ in range(9)]
        alone, first, total = (min(figures) for figures in zip(*rounds))
        share = first / total
        print(f"{title}{name}: {first:.3f} s of {total:.3f} s,",
              bench.judge(title + name, share < 0.2, f"{share:.1%} (must be under 20%)"))
        print("  predicted for 16 processors: %.1f times as fast as one, which took %.3f s"
              % (alone / (first + (total - first) / 16), alone))


def beside_processor(bench, title):
    if not PROCESSOR:
        print(f"{title}none is in $TRACE_PROCESSOR or on PATH, so there is no ratio")
        return
    plain = bench.input("slices.json", 'python3 "$GEN/pytorch.py" --steps 1170 --layers 28 >"$OUT"')
    for name, path in [("without stacks", plain), *detailed_traces(bench)]:
        json = shlex.quote(path)
        proto = shlex.quote(bench.input(f"{os.path.basename(path)}.pftrace",
                                        f'trace-dump {json} | tx-format -t perfetto >"$OUT"'))
        for kind, file in (("JSON", json), ("Perfetto", proto)):
            count = f"{PROCESSOR} query {file} 'select count(*) from slice' 2>/dev/null"
            ours = bench.output(f"trace-dump {file} | trace-where 'kind != \"counter\"' | wc -l")
            if int(ours) - 1 != int(bench.output(f"{count} | grep -x '[0-9][0-9]*'")):
                raise SystemExit(f"bench: {file}: the trace processor finds other slices")
            by_wall_time(bench, f"{title}{kind}, {name}", f"trace-dump {file}",
                         "Perfetto's trace processor", f"{ON_TWO} {count}", 8)


def run(bench):
    for title, job in [("two processors: ", two_processors), ("serial share: ", serial_share),
                       ("trace processor: ", beside_processor)]:
        if len(ALLOWED) < 2:
            print(f"{title}not measured, since only one processor is allowed")
        elif bench.wants(title):
            job(bench, title)
