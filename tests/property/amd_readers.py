"""One random run reads as its model says, in each of AMD's formats and however a CSV is saved."""
import csv
import json
import os
import shutil
import subprocess
import sys

import rocm
from records import for_seeds, from_text, output_of, pipe, same


def modelled(event):
    on_device = event.gpu is not None
    category = {"call": "api", "range": "range", "copy": "memory",
                "kernel": "comm" if event.name.startswith("nccl") else "compute"}[event.what]
    link = "" if event.what == "range" else f"launch{'<' if on_device else '>'}{event.link}"
    return (event.start, event.end - event.start, category, "4100", "" if on_device else "4101",
            str(event.gpu) if on_device else "", link)


def observed(row):
    return (int(row["ts"]), int(row["dur"]),
            *(row[column] for column in ("class", "pid", "tid", "device", "link")))


def formats(rng):
    events = list(rocm.run(rng.randint(2, 6), rng.random(), rng.getrandbits(62)))
    rng.shuffle(events)
    ordered = sorted(events, key=modelled)
    for name in "rocpd-counters rocpd-4.0 rocpd-4.1 rpd csv-counters v1-traced-db".split():
        shutil.rmtree("run", ignore_errors=True)
        os.mkdir("run")
        rocm.WRITERS[name]("run/out", events)
        rows = sorted(pipe("trace-dump -S 64K run"), key=observed)
        same([observed(row) for row in rows], [modelled(event) for event in ordered], name)
        for row, event in zip(rows, ordered):
            assert event.what == "copy" or row["name"] == event.name, (name, row)
            if event.what == "kernel" and name.endswith(("counters", "rpd")):
                args = json.loads(row["args"])
                same([args["SQ_WAVES"], args["grid"]],
                     [sum(rocm.waves(event)), [event.size, 2, 1]], name)


def spellings(rng):
    names = ["k" + "".join(rng.choices('x ,;\t"\n\\', [90, 9, 9, 9, 2, 1, 1, 1],
                                       k=rng.choice([0, 3, 40, 130]))) + "k" for _ in range(900)]
    header = ["Kind", "Agent_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp"]
    with open("saved.csv", "w", encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]),
              newline="") as file:
        writer = csv.writer(file, delimiter=rng.choice(",;\t"), quoting=rng.choice([0, 1, 2]),
                            lineterminator=rng.choice(["\n", "\r\n"]))
        writer.writerows([["Kernels", "of a run"], []] * rng.randint(0, 1))
        writer.writerow(map(rng.choice([str, str.lower, str.upper]), header))
        for i, name in enumerate(names):
            writer.writerow(["KERNEL_DISPATCH", "Agent 1", name, 2**62 + i, 2**62 + 2 * i])
            writer.writerows([[""] * 5] * (rng.random() < 0.01))
    same([(row["name"], int(row["dur"])) for row in pipe("trace-dump saved.csv")],
         [(name.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n"), i)
          for i, name in enumerate(names)])


def cuts(rng):
    """A cut file gives only records of the whole one, and fails unless it is cut between rows."""
    for name, path in ("csv", "cut_hip_api_trace.csv"), ("rocpd", "cut"), ("v1-csv", "cut"):
        if os.path.exists("cut"):
            os.remove("cut")
        rocm.WRITERS[name]("cut", rocm.run(2))
        whole = from_text(output_of(f"trace-dump <{path}"))
        with open(path, "rb") as file:
            data = file.read()
        for end in rng.sample(range(1, len(data)), 25):
            done = subprocess.run("trace-dump", input=data[:end], capture_output=True, check=False)
            between_rows = name != "rocpd" and b"\n" in data[end - 1:end + 1]
            assert done.returncode == (0 if between_rows else 2), (name, end, done.stderr)
            lines = [line for line in done.stdout.decode().splitlines(True) if line[0] != "\\"]
            assert not lines or all(row in whole for row in from_text("".join(lines))), (name, end)


for_seeds(*{"formats": (3, formats), "spellings": (10, spellings), "cuts": (2, cuts)}[sys.argv[1]])
