#!/usr/bin/env python3
"""Writes an invented PyTorch profiler trace of a small transformer's training steps.

With no options it is the sample of `make demo` and the man pages. The host launches work ahead of
the device, backward runs on its own thread, and gradients are all-reduced on a second stream.
"""
import argparse
import json
import random
import sys

PID, MAIN, BACKWARD = 4100, 4100, 4188
COMPUTE_STREAM, COMM_STREAM = 7, 20
GEMM = "ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_stages_32x5_%s"
ELEMENTWISE = ("void at::native::vectorized_elementwise_kernel<4, at::native::%s<c10::BFloat16>, "
               "std::array<char*, 3ul> >(int, at::native::%s<c10::BFloat16>, "
               "std::array<char*, 3ul>)")
NORM = ("void at::native::(anonymous namespace)::%s<c10::BFloat16, float>(int, float, "
        "c10::BFloat16 const*, float*, c10::BFloat16*)")
FLASH = ("void pytorch_flash::flash_%s_kernel<Flash_kernel_traits<64, 128, 128, 4>, true>"
         "(pytorch_flash::Flash_params)")
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"


def elementwise(functor):
    return ELEMENTWISE % (functor, functor)


def linear(module, inputs, outputs):
    return (module, "aten::mm", [[4096, inputs], [inputs, outputs]], GEMM % "tn", GEMM % "nt",
            inputs * outputs // 26)


# module, operator, input shapes, forward kernel, backward kernel, forward time in ns
LAYER = [
    ("LayerNorm", "aten::layer_norm", [[4096, 1024]], NORM % "vectorized_layer_norm_kernel",
     NORM % "layer_norm_grad_input_kernel", 18000),
    linear("Attention", 1024, 3072),
    ("Attention", "aten::scaled_dot_product_attention", [[4, 16, 1024, 64]], FLASH % "fwd",
     FLASH % "bwd", 95000),
    linear("MLP", 1024, 4096),
    ("MLP", "aten::gelu", [[4096, 4096]], elementwise("GeluFunctor"),
     elementwise("GeluBackwardFunctor"), 42000),
    linear("MLP", 4096, 1024),
]


def micros(ns):
    return "%d.%03d" % divmod(ns, 1000)


class Job:
    def __init__(self, options, write):
        self.options = options
        self.write = write
        self.random = random.Random(options.seed * 1000 + options.rank)
        self.now = 5_000_000_000_000
        self.stream_free = {COMPUTE_STREAM: 0, COMM_STREAM: 0}
        self.ids = 0
        self.allocated = 1 << 30

    def next_id(self):
        self.ids += 1
        return self.ids

    def vary(self, ns):
        """Near-normal noise from random() alone, which is the same in every Python version."""
        deviation = (sum(self.random.random() for _ in range(3)) - 1.5) * 2
        return max(1, int(ns * (1 + deviation * self.options.noise / 100)))

    def slice(self, category, name, pid, tid, start, end, args):
        self.write('  {\n    "ph": "X", "cat": "%s", "name": "%s", "pid": %d, "tid": %d,\n'
                   '    "ts": %s, "dur": %s,\n    "args": {\n      %s\n    }\n  },\n'
                   % (category, name, pid, tid, micros(start), micros(end - start),
                      json.dumps(args)[1:-1]))

    def flow(self, phase, category, flow_id, pid, tid, ts):
        self.write('  {\n    "ph": "%s", "id": %d, "pid": %d, "tid": %d, "ts": %s,\n'
                   '    "cat": "%s", "name": "%s"%s\n  },\n'
                   % (phase, flow_id, pid, tid, micros(ts), category, category,
                      ', "bp": "e"' if phase == "f" else ""))

    def host(self, category, name, tid, start, args=None):
        """A host slice from `start` until a little after now."""
        self.now += self.vary(1500)
        self.slice(category, name, PID, tid, start, self.now,
                   {"External id": self.next_id(), **(args or {})})

    def allocate(self, tid, size):
        self.allocated += size
        self.write('  {\n    "ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "[memory]",\n'
                   '    "pid": %d, "tid": %d, "ts": %s,\n    "args": {\n'
                   '      "Total Allocated": %d, "Bytes": %d, "Device Id": 0, "Device Type": 1\n'
                   '    }\n  },\n' % (PID, tid, micros(self.now), self.allocated, size))

    def launch(self, tid, name, length, category="kernel", stream=COMPUTE_STREAM, args=None):
        call, correlation = self.now, self.next_id()
        self.now += self.vary(5000)
        start = max(self.now + self.vary(3000), *(self.stream_free[waited] + 1200
                                                  for waited in (stream, COMPUTE_STREAM)))
        if self.options.slow and self.options.slow in name:
            length += length * self.options.slow_percent // 100
        self.stream_free[stream] = end = start + self.vary(length)
        api = "cudaLaunchKernel" if category == "kernel" else "cudaMemcpyAsync"
        self.slice("cuda_runtime", api, PID, tid, call, self.now,
                   {"External id": correlation, "cbid": 211, "correlation": correlation})
        self.flow("s", "ac2g", correlation, PID, tid, call)
        if category == "kernel":
            args = {"registers per thread": 96, "shared memory": 49152, "blocks per SM": 4.740741,
                    "grid": [32, 16, 1], "block": [128, 1, 1], **(args or {})}
        self.slice(category, name, 0, stream, start, end,
                   {"device": 0, "context": 1, "stream": stream, "correlation": correlation,
                    **args})
        self.flow("f", "ac2g", correlation, 0, stream, start)

    def operator(self, tid, name, shapes, kernel, length, size=0, **launch):
        start = self.now = self.now + self.vary(4000)
        self.now += self.vary(9000)
        if size:
            self.allocate(tid, size)
        self.launch(tid, kernel, length, **launch)
        self.host("cpu_op", name, tid, start,
                  {"Input type": ["c10::BFloat16"] * len(shapes), "Input Dims": shapes})
        return start

    def load_batch(self, stall):
        start = self.now
        self.now += self.vary(stall)
        self.operator(MAIN, "aten::copy_", [[4096, 1024]], "Memcpy HtoD (Pinned -> Device)", 350000,
                      category="gpu_memcpy", args={"bytes": 8 << 20})
        self.host("user_annotation", "load batch", MAIN, start)

    def forward(self):
        start, tape = self.now, []
        for layer in range(self.options.layers):
            for module, name, shapes, kernel, gradient_kernel, length in LAYER:
                call = self.now = self.now + 2000
                flow_id = self.next_id()
                self.flow("s", "fwdbwd", flow_id, PID, MAIN,
                          self.operator(MAIN, name, shapes, kernel, length, size=length * 200))
                self.host("python_function", "nn.Module: %s_%d" % (module, layer), MAIN, call)
                tape.append((flow_id, name, shapes, gradient_kernel, length))
        self.host("python_function", "train.py(41): forward", MAIN, start + 500)
        self.host("user_annotation", "forward", MAIN, start)
        return tape

    def all_reduce(self):
        start, count = self.now, 12 << 20
        ranks = list(range(self.options.ranks))
        self.operator(BACKWARD, "c10d::allreduce_", [[count]], ALL_REDUCE, 620000,
                      stream=COMM_STREAM,
                      args={"Collective name": "allreduce", "In msg nelems": count,
                            "Out msg nelems": count, "Group size": len(ranks), "dtype": "BFloat16",
                            "Process Group Name": "0", "Process Group Ranks": str(ranks[:8])})
        self.host("user_annotation", "nccl:all_reduce", BACKWARD, start)

    def backward(self, tape):
        start = self.now
        for done, (flow_id, name, shapes, kernel, length) in enumerate(reversed(tape), 1):
            node = name[len("aten::"):].title().replace("_", "") + "Backward0"
            self.flow("f", "fwdbwd", flow_id, PID, BACKWARD,
                      self.operator(BACKWARD, node, shapes, kernel, 2 * length, size=-length * 200))
            if done % len(LAYER) == 0:
                self.all_reduce()
        self.host("user_annotation", "backward", MAIN, start)

    def update(self):
        start = self.now
        self.stream_free[COMPUTE_STREAM] = max(self.stream_free.values())
        self.operator(MAIN, "aten::_fused_adamw_", [[50331648]], elementwise("AdamWFunctor"),
                      410000)
        self.host("user_annotation", "optimizer", MAIN, start)
        start = self.now
        self.now = self.stream_free[COMPUTE_STREAM] + 4000
        self.host("cuda_runtime", "cudaStreamSynchronize", MAIN, start + 1000,
                  {"correlation": self.next_id()})
        self.host("cpu_op", "aten::item", MAIN, start)

    def step(self, number):
        start = self.now
        self.now += 3000
        # Now and then the data loader keeps the device waiting.
        self.load_batch(6_000_000 if number % 8 == 4 else 400_000)
        self.backward(self.forward())
        self.update()
        self.host("user_annotation", "ProfilerStep#%d" % number, MAIN, start)

    def run(self):
        self.write('{\n  "schemaVersion": 1,\n  "distributedInfo": {"backend": "nccl", "rank": %d, '
                   '"world_size": %d},\n  "baseTimeNanoseconds": 1760000000000000000,\n'
                   '  "traceEvents": [\n' % (self.options.rank, self.options.ranks))
        for number in range(1, self.options.steps + 1):
            self.step(number)
        names = [("process_name", PID, 0, "python"), ("thread_name", PID, MAIN, "main"),
                 ("thread_name", PID, BACKWARD, "pt_autograd_0")]
        self.write(",\n".join('  {"name": "%s", "ph": "M", "pid": %d, "tid": %d, '
                              '"args": {"name": "%s"}}' % name for name in names))
        self.write('\n  ],\n  "traceName": "sample.json"\n}\n')


def parse_options(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("steps", 6), ("layers", 4), ("rank", 0), ("ranks", 4), ("seed", 1),
                          ("slow-percent", 10)]:
        parser.add_argument("--" + name, type=int, default=default)
    parser.add_argument("--noise", type=float, default=2, help="percent, on every length")
    parser.add_argument("--slow", help="slow down the kernels whose names hold this text")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    Job(parse_options(), sys.stdout.write).run()
