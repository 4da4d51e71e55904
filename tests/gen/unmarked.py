"""Records of runs that mark no steps: unmarked.py server|solver STEPS."""
import sys

from records import to_text

COLUMNS = "kind ts dur source rank pid tid device track class name link args".split()
US = 1000


class Run:
    """One thread that launches kernels on one stream."""

    def __init__(self, source="run", pid=1):
        self.place = {"kind": "slice", "source": source, "pid": pid}
        self.rows, self.now, self.device_free, self.calls = [], 0, 0, 0

    def host(self, class_, name, start, end, link=None):
        self.rows.append({**self.place, "ts": start, "dur": end - start, "tid": self.place["pid"],
                          "track": "main", "class": class_, "name": name, "link": link})

    def launch(self, *names, dur=20 * US, track="stream 7", **more):
        """One call, which replays a graph if there are several names."""
        self.calls += 1
        link = f"{self.place['pid']}.{self.calls}"
        self.host("api", "cudaGraphLaunch" if names[1:] else "cudaLaunchKernel", self.now,
                  self.now + 4 * US, f"launch>{link}")
        self.now += 5 * US
        for name in names:
            start = max(self.now, self.device_free)
            self.device_free = start + dur
            self.rows.append({**self.place, "ts": start, "dur": dur, "device": 0, "track": track,
                              "class": "compute", "name": name, "link": f"launch<{link}", **more})

    def wait(self, pause=0):
        self.now = max(self.now, self.device_free) + pause


def ordered(*runs):
    return sorted((row for run in runs for row in run.rows), key=lambda r: (r["ts"], -r["dur"]))


def model(attention):
    return ["embed"] + ["norm", "qkv", "reshape_and_cache", attention, "mlp"] * 12 + ["sample"]


def server(steps):
    """One prefill of four requests, and then their decoding."""
    run = Run()
    for step in range(steps):
        start = run.now
        if step:
            run.launch(*model("paged_attention"), dur=(40 + step % 4) * US)
            name = "execute_context_0(0)_generation_4(4)"
        else:
            for kernel in model("BatchPrefill"):
                run.launch(kernel, dur=300 * US)
            name = "execute_context_4(2048)_generation_0(0)"
        run.host("range", name, start, run.now)
        run.wait(100 * US)
    return run


def solver(steps):
    run = Run()
    run.launch("fill_grid")
    for step in range(steps):
        for kernel in "halo", "stencil", "residual":
            run.launch(kernel, dur=(100 + step % 3) * US)
        run.wait(30 * US)
    return run


if __name__ == "__main__":
    made = {"server": server, "solver": solver}[sys.argv[1]](int(sys.argv[2]))
    sys.stdout.write(to_text(COLUMNS, ordered(made)))
