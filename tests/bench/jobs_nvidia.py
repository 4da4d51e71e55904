"""Nsight Systems' reports, beside the Perfetto reader on the same events, and NVIDIA's CSVs."""


def made(bench, name, form, launches):
    return bench.input(name, f'python3 "$GEN/nvidia.py" {form} --launches {launches} >"$OUT"')


def run(bench):
    title = "trace-dump, Nsight report of 2M events"
    if bench.wants(title):
        path = made(bench, "nsight.nsys-rep", "report", 333334)
        proto = bench.input("nsight.pftrace", f'trace-dump {path} | tx-format -t perfetto >"$OUT"')
        ours, peer = f"trace-dump {path}", f"trace-dump {proto}"
        bench.compare(title, ours, "the Perfetto reader", peer, 1, mib=64, answers=[
            f"{side} | trace-cut ts,dur,name | LC_ALL=C sort" for side in (ours, peer)])
    for title, form, launches in [
            ("trace-dump, cuda_gpu_trace CSV of 2M events", "gpu-trace", 1000000),
            ("trace-dump, Nsight Compute CSV of 2M launches", "ncu-raw", 1000000)]:
        if bench.wants(title):
            bench.alone(title, "trace-dump " + made(bench, form + ".csv", form, launches), mib=64)
