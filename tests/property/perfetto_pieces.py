"""A Perfetto trace reads the same in tiny pieces on many threads as on one, whatever is in it."""
import gzip
import zlib
from collections import Counter

from protobuf import (BEGIN, COUNTER, END, INSTANT, annotation, event, field, fixed, interned,
                      packet, thread, track)
from records import for_seeds
from threads import same_on_threads

DECOYS = event(1, INSTANT, 1, "decoy") * 6
TEXTS = {1: ["cpu_op", "cuda_runtime", "hip_api", "kernel_dispatch", "other"],
         2: ["a", "ProfilerStep#1", "nccl", "b\t", "c"],
         3: ["correlation", "Sequence number", "Input Dims", "agent", "x.y"],
         29: ["one", "two", "", '"', "five"]}
LISTS = ['[[1,2],[],["a",""]]', '[1, 2.5e3,true]', '{"a":[01,"\\n"]}', "[1,", "[-1,]",
         "[0,00]", "[12345678901234567890]", '["a"b"]', "[[1]", "[1]]", "[" * 12 + "1" + "]" * 12]
# Pieces start after the blocks that were read to tell the format.
FILLER = packet(field(900, bytes(10000))) * 15
seen = Counter()


def fresh_state(rng, sequence):
    """Gives the numbers other meanings each time."""
    texts = [interned(kind, iid, field(2, text)) for kind, choices in TEXTS.items()
             for iid, text in enumerate(rng.sample(choices, 5), 1)]
    defaults = field(11, field(11, sequence)) + field(58, rng.choice([None, None, 64]))
    clocks = field(1, field(1, 64) + field(3, 1)) + field(1, field(1, 6))
    return packet(field(13, 1), field(12, b"".join(texts)), field(59, defaults), field(6, clocks),
                  sequence=sequence)


def plain_event(rng, ts, sequence):
    def iid():
        return rng.randrange(1, 6)

    kind, fields = rng.choice([BEGIN, BEGIN, END, END, INSTANT]), []
    if kind != END:
        values = [field(4, ts), field(17, iid()), field(9, rng.choice(LISTS)),
                  field(12, field(4, 8)) * 2, field(6, DECOYS.replace(b"decoy", b"dummy"))]
        fields = [field(10, iid()), field(3, iid()), rng.choice([b"", fixed(47, iid())]),
                  field(99, rng.choice([None, None, DECOYS])),
                  *(field(4, field(1, iid()) + value) for value in rng.sample(values, iid() - 1))]
    return event(ts, kind, rng.choice([None, sequence, sequence + 2]), None, *fields,
                 around=field(13, 2), sequence=sequence)


def oddity(rng, ts, sequence):
    kind = rng.choice(list(TEXTS))
    return rng.choice([
        fresh_state(rng, sequence),
        packet(field(12, interned(kind, rng.randrange(1, 7), field(2, f"new {ts}"))),
               sequence=sequence),
        packet(field(42, 1), sequence=sequence) + plain_event(rng, ts, sequence)
        + fresh_state(rng, sequence),
        event(ts, INSTANT, 1, None, field(10, 6), field(4, field(1, 6) + field(4, 1))),
        event(ts, INSTANT, 1, b"\xff", annotation("bytes", b"\xff"), category="cpu_op"),
        event(ts, INSTANT, 1, "two", field(3, 1), field(3, 2), annotation("n", 1)),
        event(ts, INSTANT, 0, "global", annotation("long", "x" * rng.choice([1, 1, 1, 15000]))),
        event(ts, INSTANT, 1, "guest", field(10, 1), around=field(98, 1)),
        event(ts, COUNTER, 9, None, field(30, ts)),
        event(ts, END, 1, "a", annotation("result", 1)),
        event(ts, None, 1, "whole", annotation("n", 1), field(6, field(2, ord("X")) + field(3, 1))),
        event(rng.choice([None, 1 << 63]), BEGIN, 1, "no time"),
        packet(field(50, zlib.compress(plain_event(rng, ts, sequence) * 3))),
        b"\0",
    ])


def case(rng):
    odd, jitter = rng.choice([0, 0.01, 0.2]), rng.choice([1, 1, 40])
    packets = [(oddity if rng.random() < odd else plain_event)(
        rng, ts + rng.randrange(jitter), rng.randrange(1, 3)) for ts in range(600)]
    harm = rng.choice(["none", "none", "error", "damage", "cut", "cut gzip", "gzip"])
    packed = rng.random() < 0.15
    if harm == "error":
        packets[rng.randrange(200, 400)] = rng.choice(
            [b"\x12", packet(b"\x07"), event(1, BEGIN, 1, "a", field(4, b"\x20"))])
    data = bytearray(b"".join([track(9, field(8, field(4, 10)), name="count"),
                               fresh_state(rng, 1), fresh_state(rng, 2), *packets]))
    if packed:
        data = bytearray(packet(field(50, zlib.compress(data, 1))) * 2)
    if harm == "damage":
        data[rng.randrange(len(data) // 3, len(data))] = rng.randrange(256)
    cut = rng.randrange(len(data) // 2) if "cut" in harm else 0
    data = thread(1, 7, 8) + FILLER + data
    if "gzip" in harm:
        data, cut = gzip.compress(data, 1), cut // 10
    with open("trace", "wb") as file:
        file.write(data[:len(data) - cut])
    options = rng.choice([[], ["--salvage"], ["--salvage", "--args", "debug.agent"]])
    status, _, records = same_on_threads(rng, "trace", *options, piped=rng.random() < 0.3)
    assert harm == "damage" or b"\tdecoy\t" not in records
    seen[status] += records.count(b"\n") > 50


for_seeds(40, case)
assert seen[0] and seen[2], seen
