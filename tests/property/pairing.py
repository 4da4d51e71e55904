"""Begin and end events of random trees, written out of order, against the trees themselves."""
import subprocess

from protobuf import BEGIN, END, event
from records import for_seeds, from_text, same


def grow(rng, track, start, end, depth, slices):
    while start + 2 < end and len(slices) < 600:
        start = rng.randrange(start + 1, min(end - 1, start + 50))
        stop = rng.randrange(start + 1, min(end, start + 2000))
        slices.append((start, track, stop - start, depth))
        grow(rng, track, start, stop, depth + 1, slices)
        start = stop


def check(rng):
    slices = []
    for track in range(1, 4):
        grow(rng, track, 0, rng.choice([20, 3000]), 0, slices)
    packets = [packet for start, track, dur, _ in slices
               for packet in (event(start, BEGIN, track, str(track)),
                              event(start + dur, END, track))]
    rng.shuffle(packets)
    done = subprocess.run(["trace-dump", "-S", rng.choice(["4K", "32M"])], input=b"".join(packets),
                          capture_output=True, check=True)
    got = [tuple(int(row[name]) for name in ("ts", "name", "dur", "depth"))
           for row in from_text(done.stdout.decode())]
    same([row[0] for row in got], sorted(row[0] for row in slices))
    same(sorted(got), sorted(slices))


for_seeds(20, check)
