"""The filters that judge, and how often trace-gate errs."""
import os
import sys

from inputs import records

sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "lib"))
import gate_trials  # noqa: E402

TRIALS = 200


def check(bench, title):
    path = records(bench)
    bench.beside(title, f"trace-check 'dur >= 0' {path}",
                 ("trace-where", f"trace-where -v 'dur >= 0' {path}", 0.9), mib=8)


def diff(bench, title):
    path = bench.input("many-names.tsv", """
        { printf 'name\\tcount\\ttotal\\n'; seq -f 'kernel%.0f\t3\t1500' 1000000; } >"$OUT" """)
    base = bench.input("few-names.tsv", f'head -n 1001 {path} >"$OUT"')
    bench.alone(title, f"trace-diff {base} {path}", mib=8)


def validate(bench, title):
    path = bench.input("100k.pftrace", 'python3 "$GEN/annotated.py" >"$OUT"')
    bench.alone(title, f"validate-perfetto-proto -i {path} -p -m api -l call0 call1 -c 86 86 -d 1 1"
                " --key-names corr_id --key-counts 1720 --counter-names power", cpu=0.05)


def steps(bench, title):
    """Ten times the steps may cost ten times as much, and a little more for sorting."""
    many, few = (
        "trace-gate accept --steps %d-steps.baseline %s" % (count, bench.input(
            f"{count}-steps.tsv", f'python3 "$GEN/many_steps.py" {count} >"$OUT"'))
        for count in (30000, 3000))
    bench.beside(title, many, ("3,000 steps", few, 1 / 13), mib=128)


def errors(bench, title, noise, sampling):
    alarms, caught = (100 * count / TRIALS for count in gate_trials.trials(TRIALS, noise, sampling))
    holds = (alarms <= 2 and caught >= 90) or not gate_trials.is_enough(noise, sampling)
    print(title + ": " + bench.judge(title, holds, f"{alarms}% false alarms, {caught}% caught"))


def run(bench):
    for title, job, *more in [
            ("trace-check, 3M records", check),
            ("trace-diff, 1M new names", diff),
            ("validate-perfetto-proto, 100 KB", validate),
            ("trace-gate --steps, 30,000 steps", steps),
            *((f"trace-gate, noise of {noise}, {gate_trials.SAMPLINGS[way]}", errors, noise, way)
              for noise, way in gate_trials.CASES)]:
        # The trials of noise take minutes, so they run only when they are asked for.
        if bench.wants(title) and (job is not errors or bench.wanted):
            job(bench, title, *more)
