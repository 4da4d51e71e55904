"""Checks AMD's readers and drop-ins against the expected values beside the shared traces."""
import os
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from records import from_text, pipe, same

ROCPD, SPM = Path(os.environ["DATA"], "rocpd"), Path(os.environ["DATA"], "spm")
# Runs in which da_16b.py is wrong or crashes: the status and message that are right.
CORRECTED = {"06": "engines are 0 to 3", "07": "engines are 0 to 3", "12": "LOW,HIGH",
             "18": "no samples", "19": "no samples", "20": " 4 bytes are left",
             "21": " 40 bytes are left", "22": " 80 bytes are left", "23": "120 bytes are left",
             "24": "120 bytes are left", "25": " 40 bytes are left", "27": " 1 byte is left",
             "28": "the header promises", "29": "not-hex.txt:201", "30": "No such file",
             "33": " 32 bytes are left", "40": "is a text dump"}


def run(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def figures_of(rows):
    kernels = [row for row in rows if row["class"] in ("compute", "comm")]
    copies = [row for row in rows if row["class"] == "memory"]
    calls = {row["link"].replace(">", "<") for row in rows if ">" in row["link"]}
    return {"kernels": len(kernels), "kernel_ns": sum(int(row["dur"]) for row in kernels),
            "copies": len(copies), "copy_ns": sum(int(row["dur"]) for row in copies),
            "api_calls": sum(row["class"] == "api" for row in rows),
            "comm_kernels": sum(row["class"] == "comm" for row in rows),
            "markers": sum(row["class"] == "range" for row in rows),
            "linked": sum(row["link"] in calls for row in kernels + copies),
            "devices": ",".join(sorted({row["device"] for row in kernels + copies})),
            **dict(zip(("first_ts", "last_end"), extent(rows)))}


def extent(rows):
    return (min((int(row["ts"]) for row in rows), default=""),
            max((int(row["ts"]) + int(row["dur"]) for row in rows), default=""))


def top_kernels(rows):
    durs = defaultdict(list)
    for row in rows:
        if row["class"] in ("compute", "comm"):
            durs[row["name"]].append(int(row["dur"]))
    return sorted(((sum(d), len(d), min(d), max(d), name) for name, d in durs.items()))[:-6:-1]


def figures():
    tops = from_text((ROCPD / "expected/top-kernels.tsv").read_text())
    for wanted in from_text((ROCPD / "expected/counts.tsv").read_text()):
        file = wanted.pop("file")
        done = run("trace-dump", ROCPD / file)
        assert "PRIVATE-CANARY" not in done.stdout + done.stderr, file
        assert done.returncode == (0 if wanted["kernels"] else 2), (file, done.stderr)
        if wanted["kernels"]:
            assert not done.stderr or done.stderr.endswith("numbered by pid\n"), done.stderr
            rows = from_text(done.stdout)
            same([{key: str(value) for key, value in figures_of(rows).items()}], [wanted], file)
            same(top_kernels(rows),
                 [(*(int(top[key]) for key in ("total", "count", "min", "max")), top["name"])
                  for top in tops if top["file"] == file], file)


def json_figures():
    folder = Path(os.environ["DATA"], "rocprofv3-json")
    tops = from_text((folder / "expected/top.tsv").read_text())
    for wanted in from_text((folder / "expected/summary.tsv").read_text()):
        file = wanted.pop("file")
        done = run("trace-dump", folder / file)
        assert not done.returncode and not done.stderr and "PRIVATE-CANARY" not in done.stdout, file
        rows = from_text(done.stdout)
        got = figures_of(rows)
        got["first_work_ns"], got["last_work_end_ns"] = extent([r for r in rows if r["device"]])
        got.update(calls=got["api_calls"], devices=len(got["devices"].split(",")),
                   comm_ns=sum(int(row["dur"]) for row in rows if row["class"] == "comm"))
        same([{key: str(got[key]) for key in wanted}], [wanted], file)
        same(top_kernels(rows),
             [(*(int(top[key]) for key in ("sum_ns", "count", "min_ns", "max_ns")), top["name"])
              for top in tops if top["file"] == file], file)


def report_of(right):
    def bounds(title, first, last):
        return f"# {title} time bounds: {first} : {last} nsec (delta={int(last) - int(first)} nsec)"

    lines = [bounds(" Initial", right["first_ts"], right["last_end"])] if right["first_ts"] else []
    if right["status"] == "0":
        lines += [bounds("Windowed", right["kept_first"], right["kept_last"])
                  if right["kept_first"] else "# Windowed time bounds: none, the window is empty",
                  f"# Time windowing reduced the duration by {right['reduction']:>6}%"]
    return lines


def windows():
    for row in from_text((ROCPD / "expected/windows.tsv").read_text()):
        right = {key[6:]: value for key, value in row.items() if key.startswith("right_")}
        path, what = ROCPD / row["file"], row["file"] + " " + row["arguments"]
        done = run("rocpd-time-window", "-i", path, *shlex.split(row["arguments"]))
        assert str(done.returncode) == right["status"], (what, done.stderr)
        same(done.stdout.splitlines(), report_of(right), what)
        assert done.stderr or right["kept_first"], f"{what}: no message"
        if right["status"] == "0":
            overlap = "--overlap" if what.endswith((" false", " on")) else ""
            kept = figures_of(pipe(f"trace-dump {shlex.quote(str(path))} | trace-window {overlap} "
                                   f"-s {right['start']} -e {right['end']}"))
            same([kept["kernels"], kept["copies"]],
                 [int(right["kernels"]), int(right["copies"])], what)


def unpadded_times():
    """Run 32's timestamps, from its words as numbers."""
    words = [int(word, 16) for word in (SPM / "in/unpadded.txt").read_text().split()]
    return [sum(word << 16 * i for i, word in enumerate(words[at:at + 4]))
            for at in range(16, 16 + words[0] // 2, 160)]


def runs():
    os.symlink(SPM / "in", "in")
    for row in from_text((SPM / "runs/INDEX.tsv").read_text()):
        number, recorded = row["run"], SPM / "runs" / row["run"]
        Path("ofs.txt").unlink(missing_ok=True)
        done = run("da-16b", *row["args"].split())
        if number in CORRECTED:
            assert done.returncode == 2 and CORRECTED[number] in done.stderr, (number, done.stderr)
            assert "Passed" not in done.stdout and not os.path.exists("ofs.txt"), number
            continue
        out = recorded.with_suffix(".out").read_text().splitlines()
        ofs = recorded.with_suffix(".ofs").read_text().splitlines() if number != "15" else None
        if number == "32":
            times = unpadded_times()
            out[-2] = (f"Info: Time stamp starts at {times[0]:016x} "
                       f"with delta {times[-1] - times[-2]}")
            for i, time in enumerate(times):
                ofs[i] = (f"{i},{time:016x}[{160 * i:4}],{time - times[i - 1] if i else '  -'},"
                          + ofs[i].split(",", 3)[3])
        assert done.returncode == ("Failed" in out[-1]), (number, done.stderr)
        assert ("warning" in done.stderr) == (number in ("34", "37", "38")), (number, done.stderr)
        same(done.stdout.split("\n"), out + [""], number)
        if ofs:
            same(Path("ofs.txt").read_text().split("\n"), ofs + [""], number)
        if number == "01":
            assert Path("samples.txt").read_text() == recorded.with_suffix(".samples").read_text()


def sums():
    files = defaultdict(list)
    for row in from_text((SPM / "sums.tsv").read_text()):
        files[row["file"]].append(row)
    for file, rows in files.items():
        first = rows[0]
        wide = sum(row["bits"] == "32" and row["se"] == "0" for row in rows)
        got = pipe(f"spm-extract -b --skip {first['skip_bytes']} --engines {first['ses']} "
                   f"--global-lines {first['global_lines']} --se-lines {first['se_lines']} "
                   f"--counters {16 * int(first['se_lines'])} --wide {wide} "
                   f"{shlex.quote(str(SPM / file))} | spm-sum")
        for row in rows:
            pair, word = divmod(int(row["word"]), 32)
            engine = got[int(row["se"])]
            same([engine["count"], engine[f"c{32 * pair + 2 * (word % 16) + word // 16}"]],
                 [row["samples"], row["sum"]], f"{file} word {row['word']}")


{"figures": figures, "json": json_figures,
 "windows": windows, "runs": runs, "sums": sums}[sys.argv[1]]()
