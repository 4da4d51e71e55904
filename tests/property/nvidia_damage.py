"""Cuts and changes the files of gen/nvidia.py. nvidia_damage.py FORM..."""
import random
import subprocess
import sys

import nvidia

CASES = 50


def dump(data):
    done = subprocess.run(["trace-dump", "--no-args"], input=data, capture_output=True, timeout=60)
    assert done.returncode in (0, 2), done.stderr
    assert done.returncode == 0 or done.stderr
    return done


def check_cut(form, data, cut, whole):
    done = dump(data[:cut])
    assert b"CANARY" not in done.stdout + done.stderr
    if form == "report":
        assert done.returncode == 2
    elif done.returncode == 0 and b"may be cut off" not in done.stderr:
        wrong = set(done.stdout.splitlines()) - set(whole.splitlines())
        assert not wrong or b"lacks the metric" in done.stderr, wrong


def check_change(form, data, rng):
    changed = bytearray(data)
    changed[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    done = dump(bytes(changed))
    # A changed string id can point at any string, so only a report's messages are checked.
    assert b"CANARY" not in done.stderr + (b"" if form == "report" else done.stdout)


for form in sys.argv[1:]:
    data = nvidia.FORMS[form]()
    whole = dump(data).stdout
    assert whole.count(b"\n") > 6
    for seed in range(CASES):
        rng = random.Random(seed)
        try:
            check_cut(form, data, rng.randrange(1, len(data)), whole)
            check_change(form, data, rng)
        except AssertionError:
            print(f"{form}: seed {seed}")
            raise
