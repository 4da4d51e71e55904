"""Slices that are paired as they are read are those that sorting gives, wherever order ends."""
from collections import Counter

from protobuf import BEGIN, COUNTER, END, INSTANT, annotation, event, field, fixed, thread, track
from records import for_seeds
from threads import dump

TRACKS = [1, 2, 3]
# Ends that go back in time and close nothing, after which a track is always sorted.
DISORDER = b"".join(event(ts, END, uuid) for uuid in TRACKS for ts in (1, 0))
seen = Counter()


def oddity(rng, ts, uuid):
    def legacy(phase, on, *fields):
        return event(ts, None, on, "legacy", field(6, field(2, ord(phase)) + b"".join(fields)))

    return rng.choice([
        *(event(rng.randrange(2, ts + 1), kind, uuid) for kind in [BEGIN, END, INSTANT] * 2),
        event(ts, END, uuid, rng.choice(["a", None]), annotation("result", ts), fixed(47, 1)),
        event(ts, rng.choice([BEGIN, END]), uuid, rng.choice(["b", ""]), category="d"),
        legacy("X", uuid, field(3, 1)),
        legacy(rng.choice("sf"), uuid, field(6, 1)),
        legacy("B", 0, field(18, 7), field(19, 8)),
        event(ts, BEGIN, uuid, "kernel", annotation("agent", 1), category="kernel_dispatch"),
        event(ts, BEGIN, uuid, "large", annotation("text", "x" * (3 << 20))),
    ])


def write_both(rng, name):
    ts, packets, names = 2, [], rng.choice(["a", "a", "a" * 30 + "b"])
    for _ in range(rng.choice([10, 300])):
        ts += rng.choice([0, 0, 1, 5])
        kind = rng.choice([BEGIN, BEGIN, END, END, INSTANT])
        label = [field(22, "c"), field(23, rng.choice(names))]
        begun = [b"".join(label), annotation("at", ts), fixed(47, rng.randrange(1, 9))]
        ended = [rng.choice(label), annotation(rng.choice(["at", "end"]), -ts)]
        fields = ended if kind == END else begun
        count = rng.randrange(kind != END, 4)
        packets += [event(ts, kind, rng.choice(TRACKS), None, *fields[:count])]
        packets += [event(ts, COUNTER, 9, None, field(30, ts))] * (rng.random() < 0.1)
    odd = rng.choice([0, 1, 2])
    for _ in range(odd):
        place = rng.choice([len(packets), rng.randrange(len(packets))])
        packets.insert(place, oddity(rng, rng.choice([ts, ts + 9]), rng.choice(TRACKS)))
    seen[odd] += 1
    start = b"".join(track(uuid, name=f"track {uuid}") for uuid in TRACKS)
    end = thread(1, 7, 8) + track(9, field(8, b""), name="count")
    clock = field(1, field(10, 1) + field(6, field(2, 1)))
    return name, clock + start, b"".join(packets) + end


def case(rng):
    traces = [write_both(rng, name) for name in "abc"[:rng.randrange(1, 4)]]
    options = [*rng.choice([[], ["-S", "8K"], ["--epoch"]]), "-j", rng.choice("13")]
    results = []
    for disorder in b"", DISORDER:
        for name, start, rest in traces:
            with open(name, "wb") as file:
                file.write(start + disorder + rest)
        names = [name for name, _, _ in traces]
        results.append(dump(options + names[:-1], names[-1], False))
    assert results[0][0] == 0 and results[0][2].count(b"\n") > 1, results[0][:2]
    assert results[0] == results[1], options


for_seeds(50, case)
assert len(seen) == 3, seen
