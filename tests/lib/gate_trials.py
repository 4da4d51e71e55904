"""How often the default gate errs on generated runs with 2% noise: gate_trials.py TRIALS."""
import os
import random
import sys
import tempfile

sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "gen"))
import pytorch  # noqa: E402
from records import from_text, output_of, to_text  # noqa: E402

# Each of these is over 3% of the sample's time on the device.
MAJOR = ["32x5_nt", "32x5_tn", "AllReduce", "flash_bwd", "flash_fwd", "AdamW"]


def launches_vary(path, seed, slow):
    """The sample trace, with noise of its own on every launch."""
    with open(path, "w", encoding="utf-8") as file:
        pytorch.Job(pytorch.parse_options(["--seed", str(seed), "--slow", slow]), file.write).run()


def totals_vary(path, seed, slow):
    """Noise on each kernel's total, which many launches do not average out."""
    noise = random.Random(seed)
    rows = [{"kind": "slice", "ts": place * 10**9, "class": "compute", "name": name,
             "dur": int(10**7 * noise.gauss(1, 0.02) * (1.1 if name == slow else 1))}
            for place, name in enumerate(MAJOR + ["a", "b", "c", "d", "e"])]
    with open(path, "w", encoding="utf-8") as file:
        file.write(to_text(list(rows[0]), rows))


def trials(count, write_run, runs, options=""):
    """The false alarms and the slowdowns caught, each trial with a baseline of its own."""
    seeds, alarms, caught = iter(range(1, sys.maxsize)), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, str(run)) for run in range(runs)]

        def gate(action, slow=""):
            for path in paths:
                write_run(path, next(seeds), slow)
            return output_of(f"trace-gate {action} {options} {folder}/base {' '.join(paths)}"
                             " || [ $? = 1 ]")

        def failures(slow=""):
            return [row["name"] for row in from_text(gate("check --records", slow))
                    if row["result"] == "fail"]

        for trial in range(count):
            slow = MAJOR[trial % len(MAJOR)]
            gate("accept")
            alarms += bool(failures())
            caught += any(slow in name for name in failures(slow))
    return alarms, caught


if __name__ == "__main__":
    print("%d false alarms, %d caught" % trials(int(sys.argv[1]), launches_vary, 1))
