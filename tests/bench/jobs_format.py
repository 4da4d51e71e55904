"""tx-format: the exports beside trace-dump reading the same events, and a long timeline."""
from inputs import pytorch_json

ESSENCE = "trace-cut kind,ts,dur,category,name | LC_ALL=C sort"
# 64 streams of short kernels, so that every pixel of every row has something to merge.
KERNELS = r"""mawk 'BEGIN {
    srand(1); print "ts\tdur\tdevice\ttrack\tclass\tname"
    for (i = 0; i < 10000000; i++)
        printf "%.0f\t%d\t%d\tstream %d\t%s\tkernel %d\n", i * 100, rand() * 6400, i % 8,
               i % 64 / 8, rand() < 0.5 ? "compute" : "comm", i % 1000
}'"""


def export(bench, title, writer):
    trace = pytorch_json(bench)
    path = bench.input("pytorch.tsv", f'trace-dump {trace} >"$OUT"')
    ours, peer = f"tx-format -t {writer} {path}", f"trace-dump {trace}"
    bench.compare(title, ours, "trace-dump, from JSON", peer, 1, mib=16,
                  answers=(f"{ours} | trace-dump | {ESSENCE}", f"{peer} | {ESSENCE}"))


def timeline(bench, title):
    command = "tx-format -t timeline " + bench.input("kernels-10m.tsv", KERNELS + ' >"$OUT"')
    picture = bench.output(command)
    if b">10000000 records over" not in picture:
        raise SystemExit(f"bench: {title}: the picture is not of all the records")
    bench.alone(title, command, mib=64)
    size = len(picture)
    print("  its size:", bench.judge(title, size < 2e6, f"{size} bytes, under 2 MB"))


def run(bench):
    for writer in "chrome", "perfetto", "csv":
        title = f"tx-format -t {writer}, 100 MB of JSON's events"
        if bench.wants(title):
            export(bench, title, writer)
    title = "tx-format -t timeline, 10M records"
    if bench.wants(title):
        timeline(bench, title)
