"""The XPlane reader."""


def run(bench):
    title = "trace-dump, XPlane of 2M events"
    if not bench.wants(title):
        return
    path = bench.input("job.xplane.pb", 'python3 "$GEN/xplane.py" 200000 >"$OUT"')
    same = bench.input("xplane.pftrace", f'trace-dump {path} | tx-format -t perfetto >"$OUT"')
    once, _ = bench.beside(title, f"trace-dump {path}",
                           ("the same as Perfetto", f"trace-dump {same}", 1), mib=64)
    # Protobuf messages join, so this is one file with ten times the planes.
    bench.alone("  ten times that, from a pipe", f"cat {' '.join([path] * 10)} | trace-dump",
                mib=64, cpu=20 * once.cpu)
