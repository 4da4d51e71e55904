"""trace-path and trace-replay against analyses/expected: path_expected.py FOLDER CHECK"""
import collections
import functools
import os
import statistics
import sys

from records import from_text, pipe

BOUNDS = "host untraced launch gap sync compute comm memory unknown".split()


def expected(name):
    with open(f"expected/{name}.tsv", encoding="utf-8") as file:
        return from_text(file.read())


def linked(trace):
    return f"trace-dump {trace} 2>/dev/null | trace-link"


@functools.cache
def path_of(trace):
    return pipe(f"{linked(trace)} | trace-path -q | trace-cut ts,dur,bound")


def in_window(row):
    start, sums = int(row["window_ts"]), collections.Counter()
    for piece in path_of(row["file"]):
        ts = int(piece["ts"])
        sums[piece["bound"]] += max(
            0, min(ts + int(piece["dur"]), start + int(row["window_ns"])) - max(ts, start))
    return sums


def near(got, wanted, whole, share, what):
    assert abs(got - wanted) <= share * whole, f"{what}: got {got}, wanted {wanted}"


def check_path():
    for row in expected("path"):
        sums, window = in_window(row), int(row["window_ns"])
        assert sum(sums.values()) == window, row["file"]
        for bound in BOUNDS:
            near(sums[bound], int(row[bound + "_ns"]), window, 0.02, (row["file"], bound))
    for row in expected("hta-path"):
        if row["comparable"] == "yes":
            sums, window = in_window(row), int(row["window_ns"])
            near(sums["host"], int(row["cpu_ns"]), window, 0.02, (row["file"], "HTA's host"))
            near(sums["compute"] + sums["comm"] + sums["memory"],
                 int(row["compute_ns"]) + int(row["comm_ns"]), window,
                 0 if "alexnet" in row["file"] else 0.02, (row["file"], "HTA's work"))


def median_step(command):
    steps = [int(row["dur"]) for row in pipe(
        f"{command} | trace-where 'class == \"step\" && !has(device)' | trace-cut dur")]
    return statistics.median(steps[1:] or steps)


def collectives(trace):
    return pipe(f"{linked(trace)} | trace-where 'work() && class == \"comm\"' | trace-cut ts,dur")


def change_of(row):
    if row["change"] == "loader":
        return f'has(class) && name ~ "DataLoader" ? {row["set_ns"]} : dur'
    return "".join(f'class == "comm" && ts == {own["ts"]} ? {fellow["dur"]} : ' for own, fellow
                   in zip(collectives(row["before"]), collectives(row["after"]))) + "dur"


def check_what_if():
    unchanged = functools.cache(lambda trace: median_step(f"trace-dump {trace} 2>/dev/null"))
    for row in expected("what-if"):
        what, after = (row["before"], row["after"]), int(row["after_ns"])
        assert (unchanged(row["before"]), unchanged(row["after"])) == (
            int(row["before_ns"]), after), what
        got = median_step(f"{linked(row['before'])} | trace-replay '{change_of(row)}'")
        print(*what, "%+.1f%%" % (100 * (got - after) / after))
        near(got, int(row["replay_ns"]), int(row["replay_ns"]), 0.02, what)
        near(got, after, after, 0.13, what)


os.chdir(sys.argv[1])
{"path": check_path, "what-if": check_what_if}[sys.argv[2]]()
