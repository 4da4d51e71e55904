"""Builds XPlane files for tests. As a command, writes a JAX job on a GPU: xplane.py [STEPS]"""
import sys

from protobuf import field

MICROSECOND = 1_000_000  # in picoseconds


class Interned(str):
    """A stat's value that is stored as the name of another stat."""


class Unsigned(int):
    pass


class Plane:
    """Lines come first and names last, as the profiler writes them."""

    def __init__(self, name):
        self.name, self.lines, self.kinds, self.stat_keys = name, [], [], {}

    def key(self, name):
        return self.stat_keys.setdefault(name, len(self.stat_keys) + 1)

    def stats(self, number, stats):
        def value(of):
            if isinstance(of, Interned):
                return field(7, self.key(of))
            return field({float: 2, Unsigned: 3, int: 4, str: 5, bytes: 6}[type(of)], of)
        return b"".join(field(number, field(1, self.key(name)) + value(of))
                        for name, of in stats.items())

    def kind(self, name, display=None, **stats):
        self.kinds.append(field(2, name) + field(4, display) + self.stats(5, stats))
        return len(self.kinds)

    def event(self, kind, offset_ps, duration_ps, **stats):
        """`kind` is a name, or what kind() returned."""
        key = kind if isinstance(kind, int) else self.kind(kind)
        return field(4, field(1, key) + field(2, offset_ps) + field(3, duration_ps or None)
                     + self.stats(4, stats))

    def line(self, number, name, *events, base_ns=None, display=None):
        self.lines.append(field(3, field(1, number) + field(2, name) + field(3, base_ns)
                                + b"".join(events) + field(11, display)))
        return self

    def bytes(self, **stats):
        own = self.stats(6, stats)
        names = [field(4, field(1, key) + field(2, kind)) for key, kind in enumerate(self.kinds, 1)]
        names += [field(5, field(1, key) + field(2, field(2, name)))
                  for name, key in self.stat_keys.items()]
        return field(1, b"".join([field(2, self.name), *self.lines, *names, own]))


def job(steps):
    """The planes of a job whose steps each have ten events."""
    gpu, host = Plane("/device:GPU:0"), Plane("/host:CPU")
    launch = {"kernel_details": Interned("regs:32 grid:128,1,1 block:256,1,1"),
              "hlo_module": Interned("jit_train_step")}
    work = [(gpu.kind(name), microseconds, stats) for name, microseconds, stats in (
        ("MemcpyH2D", 40, {"memcpy_details": Interned("kind_src:pinned size:524288 async:1")}),
        ("sm90_xmma_gemm_bf16", 500, {**launch, "hlo_op": Interned("custom-call.3")}),
        ("loop_add_fusion", 120, {**launch, "hlo_op": Interned("loop_add_fusion")}),
        ("ncclDevKernel_AllReduce_Sum_bf16_RING_LL", 200,
         {**launch, "hlo_op": Interned("all-reduce-start.1")}))]
    step, function, call = map(host.kind, ("train", "PjitFunction(train_step)", "cuLaunchKernel"))
    on_gpu, on_host = [], []
    for number in range(steps):
        start = number * 1000 * MICROSECOND
        on_host += [host.event(step, start, 990 * MICROSECOND, step_num=number),
                    host.event(function, start + 5 * MICROSECOND, 60 * MICROSECOND)]
        free = start + 20 * MICROSECOND
        for place, (kind, microseconds, stats) in enumerate(work, 1):
            correlation = number * len(work) + place
            on_host.append(host.event(call, start + place * 10 * MICROSECOND, 5 * MICROSECOND,
                                      correlation_id=correlation))
            on_gpu.append(gpu.event(kind, free, microseconds * MICROSECOND,
                                    correlation_id=correlation, **stats))
            free += (microseconds + 2) * MICROSECOND
    return [gpu.line(13, "Stream #13(Compute)", *on_gpu).bytes(),
            host.line(4100, "python", *on_host).bytes(),
            Plane("Task Environment").bytes(profile_start_time=Unsigned(1_760_000_000 * 10**9))]


def tpu():
    """The planes of two TPUs that each run one program."""
    planes, host = [], Plane("/host:CPU")
    for number in range(2):
        plane = Plane(f"/device:TPU:{number}")
        operations = [plane.kind(f"%{name} = f32[8]", name, hlo_category=category)
                      for name, category in (
                          ("while.1", "while"), ("fusion.2", "loop fusion"), ("psum", "all-reduce"),
                          ("all-gather-done", "async-done"), ("copy-done.3", "copy-done"))]
        plane.line(3, "XLA Ops", *(plane.event(kind, 10_500 + 2000 * place, 1700)
                                   for place, kind in enumerate(operations)),
                   plane.event(operations[1], 90_000, 400))
        plane.line(2, "XLA Modules", plane.event("jit_f", 10_000, 20_000, run_id=7))
        plane.line(0, "_counters_", plane.event("P state", 5000, 0, **{"P State": 3}))
        planes.append(plane.bytes())
    host.line(1, "main", *(
        host.event("DoEnqueueProgram", 1000 * number, 1000, device_ordinal=number, run_id=7,
                   _pt=4, _p=-1) for number in range(2)))
    return planes + [host.bytes()]


if __name__ == "__main__":
    sys.stdout.buffer.writelines(job(int(sys.argv[1]) if sys.argv[1:] else 4))
