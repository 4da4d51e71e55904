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
    for name in ("rocpd-counters rocpd-4.0 rocpd-4.1 rpd csv-counters json-counters "
                 "v1-traced-db").split():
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


def json_cuts(rng):
    """A cut file always fails, and --salvage gives every event that ends before the cut."""
    rocm.write_json("cut", rocm.run(2, rng.random()))
    whole = from_text(output_of("trace-dump <cut"))
    with open("cut", "rb") as file:
        data = file.read()
    for end in rng.sample(range(30, len(data)), 30) + [len(data) - 1]:
        done = subprocess.run("trace-dump", input=data[:end], capture_output=True, check=False)
        assert done.returncode == 2 and b"cut off" in done.stderr, (end, done.stderr)
        rows = from_text(subprocess.run(["trace-dump", "--salvage"], input=data[:end],
                                        capture_output=True, check=True).stdout.decode())
        assert all(row in whole for row in rows), end
        assert len(rows) == data[:end].count(b'"stream_id":{"handle":0}}'), end


def json_layouts(rng):
    """Spacing, the order of an event's members and unknown ones change nothing."""
    def shuffled(value):
        if not isinstance(value, dict):
            return value
        members = [(key, shuffled(inner)) for key, inner in value.items()]
        unknown = rng.choice([1.5, "}", [{"kind": 9}], {"kind": 9}, {}])
        members += [("new", unknown)] * rng.randint(0, 1)
        return dict(rng.sample(members, len(members)))

    rocm.write_json("run", rocm.run(40, rng.random()), counters=True)
    whole = output_of("trace-dump <run")
    with open("run", encoding="utf-8") as file:
        document = json.load(file)
    for events in document["rocprofiler-sdk-tool"][0]["buffer_records"].values():
        events[:] = [shuffled(event) if rng.random() < 0.3 else event for event in events]
    with open("run", "w", encoding="utf-8") as file:
        json.dump(document, file, indent=rng.choice([None, 1, 8]))
    assert output_of("trace-dump <run") == whole


for_seeds(*{"formats": (3, formats), "spellings": (10, spellings), "cuts": (2, cuts),
            "json-cuts": (2, json_cuts), "json-layouts": (4, json_layouts)}[sys.argv[1]])
