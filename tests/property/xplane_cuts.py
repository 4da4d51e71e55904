"""An XPlane file cut at any byte gives its whole planes and then fails; a changed byte is safe."""
import itertools
import random
import subprocess

import xplane

PLANES = xplane.tpu() + xplane.job(1)
WHOLE, ENDS = b"".join(PLANES), list(itertools.accumulate(map(len, PLANES)))


def dump(data, *options):
    return subprocess.run(["trace-dump", "--from", "xplane", *options], input=data,
                          capture_output=True)


SOUND = {end: dump(WHOLE[:end]).stdout.splitlines()[1:] for end in ENDS}
assert len(SOUND[len(WHOLE)]) == 28
rng = random.Random(1)
for cut in {1, 2, *(end + near for end in ENDS[:-1] for near in (-1, 0, 1, 2)),
            *rng.sample(range(1, len(WHOLE)), 40)}:
    strict, salvaged = dump(WHOLE[:cut]), dump(WHOLE[:cut], "--salvage")
    assert strict.returncode == (0 if cut in ENDS else 2), cut
    assert cut in ENDS or b"cut off" in strict.stderr, (cut, strict.stderr)
    kept = SOUND.get(max((end for end in ENDS if end <= cut), default=0), [])
    assert salvaged.stdout.splitlines()[1:] == kept, cut
for _ in range(60):
    place, byte = rng.randrange(len(WHOLE)), rng.randrange(256)
    done = dump(WHOLE[:place] + bytes([byte]) + WHOLE[place + 1:])
    assert done.returncode == 0 or (done.returncode == 2 and b":byte " in done.stderr), (
        place, byte, done.stderr)
