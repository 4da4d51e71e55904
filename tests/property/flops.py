"""trace-flops against loops that visit each output element, on random shapes."""
import itertools
import json
import math
import random
import subprocess


def convolution(rng):
    groups, dims = rng.randint(1, 3), rng.randint(1, 3)
    batch, ins, outs = (rng.randint(1, 3) for _ in range(3))
    size, width, stride, dilation, padding = (
        [rng.randint(low, high) for _ in range(dims)]
        for low, high in [(7, 12), (1, 3), (1, 3), (1, 3), (0, 2)])
    places = math.prod(
        sum(start + (k - 1) * d < n + p for start in range(-p, n + p, s))
        for n, k, s, d, p in zip(size, width, stride, dilation, padding))
    x, w = [batch, groups * ins, *size], [groups * outs, ins, *width]
    outputs = batch * groups * outs * places
    values = ["", "", "", stride, padding, dilation, False, [0] * dims, groups]
    return ("convolution", [x, w], values, 2 * outputs * ins * math.prod(width),
            math.prod(x) + math.prod(w) + outputs)


def broadcast(rng):
    whole = [rng.randint(2, 4) for _ in range(4)]
    shapes = [[rng.choice([1, n]) for n in whole[rng.randint(0, 3):]] for _ in range(2)]
    padded = [[1] * (4 - len(shape)) + shape for shape in shapes]
    outputs = len({tuple(tuple(i % n for i, n in zip(place, shape)) for shape in padded)
                   for place in itertools.product(*map(range, whole))})
    return "mul", shapes, ["", ""], outputs, outputs + sum(map(math.prod, shapes))


cases = [(convolution, broadcast)[seed % 2](random.Random(seed)) for seed in range(400)]
lines = ["ts\tdur\tclass\tname\targs"]
for seed, (name, shapes, values, _, _) in enumerate(cases):
    others = len(values) - len(shapes)
    args = {"Input Dims": shapes + [[]] * others, "Input type": ["float"] * 2 + [""] * others,
            "Concrete Inputs": list(map(str, values))}
    lines.append(f"{seed}\t1\top\taten::{name}\t{json.dumps(args)}")
output = subprocess.check_output(["trace-flops"], input="\n".join(lines) + "\n", text=True)
for seed, (case, line) in enumerate(zip(cases, output.splitlines()[1:], strict=True)):
    assert line.split("\t")[4:6] == [str(case[3]), str(4 * case[4])], (seed, case, line)
