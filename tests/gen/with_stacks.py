#!/usr/bin/env python3
"""Writes the job of pytorch.py as the profiler records it with stacks and shapes.

Three events in five are Python frames, operators have long args and call other operators, and each
stretch of steps is written kind by kind, so that the file is far from the order of time.
"""
import sys

from pytorch import MAIN, PID, Job, parse_options

STEPS_A_STRETCH = 5
FRAMES = ["torch/nn/modules/module.py(1747): _wrapped_call_impl",
          "torch/nn/modules/module.py(1755): _call_impl",
          "torch/nn/modules/module.py(1927): __getattr__",
          "torch/nn/functional.py(%d): linear", "torch/_jit_internal.py(%d): fn",
          "<built-in function isinstance>", "<built-in function len>",
          "<built-in method size of Tensor object at 0x7f3a1c%06x>"]
INNER_OPERATORS = ["aten::empty", "aten::view", "aten::as_strided", "aten::t", "aten::reshape"]
KINDS = {"cpu_op": 0, "fwdbwd": 0, "user_annotation": 0, "python_function": 1}


class JobWithStacks(Job):
    def __init__(self, options, write):
        super().__init__(options, write)
        self.held = [[], [], []]
        self.written = 0
        self.kernel = None

    def hold(self, category, put, *fields):
        write, self.write = self.write, self.held[KINDS.get(category, 2)].append
        put(*fields)
        self.write = write

    def slice(self, category, name, pid, tid, start, end, args):
        self.written += 1
        if category == "python_function":
            args = {"Python parent id": self.written + 1, "Python id": self.written}
        elif "Input Dims" in args:
            shapes = args["Input Dims"]
            args = {"Record function id": 0, "Sequence number": self.ids, "Fwd thread id": 1,
                    "Concrete Inputs": [""] * len(shapes) + ["[1, 1]", "False"],
                    "Input Strides": [shape[1:] + [1] for shape in shapes] + [[], []], **args}
        elif name == "cudaLaunchKernel":
            args = {**args, "kernel": self.kernel, "grid": [32, 16, 1], "block": [128, 1, 1]}
        self.hold(category, super().slice, category, name, pid, tid, start, end,
                  {**args, "Ev Idx": self.written})

    def flow(self, phase, category, *fields):
        self.hold(category, super().flow, phase, category, *fields)

    def frame(self, start):
        name = self.random.choice(FRAMES)
        self.now += self.vary(300)
        self.slice("python_function", name % self.random.randrange(200) if "%" in name else name,
                   PID, MAIN, start, self.now, {})

    def launch(self, tid, name, *fields, **more):
        for _ in range(self.random.randrange(4)):
            start = self.now = self.now + 200
            self.host("cpu_op", self.random.choice(INNER_OPERATORS), tid, start,
                      {"Input type": ["c10::BFloat16", "ScalarList"], "Input Dims": [[4096, 1024]]})
        self.kernel = name
        super().launch(tid, name, *fields, **more)

    def operator(self, tid, *fields, size=0, **more):
        if tid != MAIN:
            return super().operator(tid, *fields, **more)
        callers = []
        for _ in range(8):
            self.now += 100
            callers.append(self.now)
            for _ in range(2):
                self.now += 100
                self.frame(self.now)
        start = super().operator(tid, *fields, **more)
        for call in reversed(callers):
            self.frame(call)
        return start

    def step(self, number):
        super().step(number)
        if number % STEPS_A_STRETCH == 0 or number == self.options.steps:
            for events in self.held:
                self.write("".join(events))
                events.clear()


if __name__ == "__main__":
    JobWithStacks(parse_options(), sys.stdout.write).run()
