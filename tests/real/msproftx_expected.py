"""Compares a file of ours with the exporter's, which shifts all times by one constant."""
import re
import sys
from decimal import Decimal

TIME = re.compile(rb"\b\d{16}\.\d{3}\b")
NAMES = re.compile(rb'{"name": "(?:process|thread)_[^}]*}, "ph": "M"}')
LENGTH = re.compile(rb'(?<="dur": )[0-9.e-]+')


def parts(path):
    with open(path, "rb") as file:
        text = file.read()
    times, lengths = ([Decimal(number.decode()) * 1000 for number in pattern.findall(text)]
                      for pattern in (TIME, LENGTH))
    rest = LENGTH.sub(b"", TIME.sub(b"", NAMES.sub(b"", text)))
    # The exporter has its metadata in the order of a Python set.
    return (rest, sorted(NAMES.findall(text))), times, lengths


(text, times, lengths), (their_text, their_times, their_lengths) = map(parts, sys.argv[1:])
shifts = {ours - theirs for ours, theirs in zip(times, their_times, strict=True)}
assert text == their_text, (text, their_text)
assert max(map(abs, shifts)) <= 200 and max(shifts) - min(shifts) <= 1, shifts
assert all(abs(ours - theirs) <= 1 for ours, theirs in zip(lengths, their_lengths, strict=True))
