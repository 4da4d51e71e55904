"""How often the default gate errs on generated runs of 30 kernels.

A trial records a baseline, and checks against it fresh runs, and then those runs with the first
kernel 10% slower. To be quick it gives the gate's filters the samples that the script would.
"""
import os
import random
import shutil
import subprocess
import tempfile
from statistics import NormalDist

KERNELS, STEPS, LAUNCHES = 30, 20, 4
STALLS, SECOND_SPEED = 0.03, 1.3
# Picking from a list is several times as fast as drawing each one.
JITTERS = [NormalDist(1, 0.02).inv_cdf((place + 0.5) / 10000) for place in range(10000)]
HEADER = "gate_sample\tgate_kind\tgate_depth\tgate_kernel\tname\tcount\tgate_sum\tgate_quartile"

# The runs on each side, and whether --steps is given.
FIVE_RUNS, THREE_RUNS, ONE_BY_STEP, FIVE_BY_STEP = (5, False), (3, False), (1, True), (5, True)
SAMPLINGS = {FIVE_RUNS: "5 runs", THREE_RUNS: "3 runs", ONE_BY_STEP: "1 run by step",
             FIVE_BY_STEP: "5 runs by step"}
WITHIN_A_RUN = ["jitter", "stalls", "speeds by launch", "speeds by step"]
BETWEEN_RUNS = ["drift", "kernel totals"]
CASES = [(noise, sampling) for noise in WITHIN_A_RUN + BETWEEN_RUNS for sampling in SAMPLINGS
         if sampling != FIVE_BY_STEP or noise in BETWEEN_RUNS]


def is_enough(noise, sampling):
    """True where the gate promises at most 2 false alarms and at least 90 catches in 100."""
    return sampling[0] >= 5 or (sampling == ONE_BY_STEP and noise in WITHIN_A_RUN)


def launches_of(noise, rng):
    """The lengths of a run's launches, by step and kernel. All kinds come on top of the jitter."""
    drift = rng.gauss(1, 0.02) if noise == "drift" else 1
    lengths = [400000 / 1.06**place * drift for place in range(KERNELS)]
    if noise == "kernel totals":
        lengths = [length * rng.gauss(1, 0.02) for length in lengths]

    def kernel(place):
        length = lengths[place]
        if noise == "speeds by step" and place == 0 and rng.random() < 0.5:
            length *= SECOND_SPEED
        times = [length * factor for factor in rng.choices(JITTERS, k=LAUNCHES)]
        if noise == "stalls":
            times = [t * (1 + rng.paretovariate(1.5)) if rng.random() < STALLS else t
                     for t in times]
        if noise == "speeds by launch" and place == 0:
            times = [t * rng.choice((1, SECOND_SPEED)) for t in times]
        return [int(t) for t in times]

    return [[kernel(place) for place in range(KERNELS)] for _ in range(STEPS)]


def samples_of(runs, by_step):
    """What gate-samples would write. A step is as long as its kernels."""
    lines = [HEADER]
    samples = ([step for run in runs for step in run] if by_step else
               [[sum(steps, []) for steps in zip(*run)] for run in runs])
    for index, sample in enumerate(samples):
        number = "%d:%d" % divmod(index, STEPS if by_step else 1)
        for place, times in enumerate(sample):
            lines.append(f"{number}\twork\t0\t\tk{place:02}\t{len(times)}\t{sum(times)}"
                         f"\t{sorted(times)[(len(times) - 1) // 4]}")
        if by_step:
            length = sum(map(sum, sample))
            lines.append(f"{number}\twork\tstep\t\t\t1\t{length}\t{length}")
    return "\n".join(lines) + "\n"


def output_of(command, text):
    helpers = os.path.dirname(os.path.realpath(shutil.which("trace-gate")))
    return subprocess.run([os.path.join(helpers, command[0]), *command[1:]], input=text,
                          stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def baseline_of(runs, by_step):
    return output_of(["gate-baseline"], samples_of(runs, by_step))


def trials(count, noise, sampling):
    """The false alarms and the slowdowns caught, each trial with a baseline of its own."""
    (runs, by_step), alarms, caught = sampling, 0, 0
    rng = random.Random(f"{noise} {sampling}")

    def fresh_runs():
        return [launches_of(noise, rng) for _ in range(runs)]

    def failures(base, new):
        verdicts = output_of(["gate-judge"] + ["--steps", "--share=0.05"] * by_step,
                             output_of(["trace-diff", base], baseline_of(new, by_step)))
        return [line.split("\t")[2] for line in verdicts.split("\n") if line.startswith("fail")]

    with tempfile.TemporaryDirectory() as folder:
        base = os.path.join(folder, "base")
        for _ in range(count):
            with open(base, "w", encoding="utf-8") as file:
                file.write(baseline_of(fresh_runs(), by_step))
            new = fresh_runs()
            alarms += bool(failures(base, new))
            for step in sum(new, []):
                step[0] = [int(time * 1.1) for time in step[0]]
            caught += "k00" in failures(base, new)
    return alarms, caught
