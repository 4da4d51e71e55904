"""FLOPs, bytes and the roofline."""
from inputs import pytorch_json, records


def flops(bench, title):
    path = records(bench)
    for command in ("trace-flops", "trace-flops --owner"):
        bench.beside(f"{title}: {command}", f"{command} {path}",
                     ("trace-link", f"trace-link {path}", None), mib=8)


def roofline(bench, title):
    path = pytorch_json(bench)
    bench.beside(title, f"trace-roofline --device B200 {path}",
                 ("trace-report", f"trace-report {path}", 1 / 2), mib=64)


def run(bench):
    for title, job in [("trace-flops, 3M records", flops),
                       ("trace-roofline, 100 MB of PyTorch JSON", roofline)]:
        if bench.wants(title):
            job(bench, title)
