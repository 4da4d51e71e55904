#!/usr/bin/env python3
"""An invented SPM dump on standard output: spm.py text | binary [SAMPLES]."""
import random
import struct
import sys


def samples(count, rng, engines=4, counters=16, tick=0x1a2b3c4d):
    """Each sample's tick, and each engine's counters."""
    for number in range(count):
        yield tick + 10000 * number, [[rng.getrandbits(9 + counter % 8)
                                       for counter in range(counters)] for _ in range(engines)]


def words_of(tick, engines, se_lines=2, global_lines=2):
    words = list(struct.unpack("<4H", struct.pack("<Q", tick))) + [0] * (16 * global_lines - 4)
    for counters in engines:
        padded = counters + [0] * (16 * se_lines - len(counters))
        for pair in range(0, len(padded), 32):
            words += padded[pair:pair + 32:2] + padded[pair + 1:pair + 32:2]
    return words


def binary(words):
    return struct.pack(f"<{len(words)}H", *words)


def text(words, unused=32):
    header = [2 * len(words) & 0xffff, 2 * len(words) >> 16] + [0] * 14
    return "".join(f"{word:04x}\n" for word in header + words + [0] * unused).encode()


if __name__ == "__main__":
    dump = (words_of(*sample)
            for sample in samples(int(sys.argv[2]) if len(sys.argv) > 2 else 8, random.Random(1)))
    sys.stdout.buffer.writelines(map(binary, dump) if sys.argv[1] == "binary"
                                 else [text([word for words in dump for word in words])])
