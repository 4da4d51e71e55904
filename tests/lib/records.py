"""For tests in Python: records to and from text, and pipelines run on them."""
import os
import random
import subprocess


def to_text(columns, rows):
    lines = [columns] + [["" if row.get(name) is None else str(row[name]) for name in columns]
                         for row in rows]
    return "".join("\t".join(line) + "\n" for line in lines)


def from_text(text):
    header, *lines = text.split("\n")[:-1]
    return [dict(zip(header.split("\t"), line.split("\t"))) for line in lines]


def output_of(command, text="", status=0):
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], input=text,
                          capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, f"{command}: status {done.returncode}: {done.stderr}"
    return done.stdout


def pipe(command, columns=None, rows=()):
    """The records that a pipeline gives for these rows, as dicts of strings."""
    return from_text(output_of(command, to_text(columns, rows) if columns else ""))


def same(got, wanted, what=""):
    for place, (left, right) in enumerate(zip(got, wanted)):
        assert left == right, f"{what}: row {place}: got {left}, wanted {right}"
    assert len(got) == len(wanted), f"{what}: got {len(got)} rows, wanted {len(wanted)}"


def for_seeds(count, check):
    """A sanitized command is slow to start, so it gets the first half of the seeds."""
    for seed in range((count + 1) // 2 if os.environ.get("TRACEPIPE_SANITIZED") else count):
        try:
            check(random.Random(seed))
        except AssertionError as error:
            raise SystemExit(f"seed {seed}: {error}") from error
