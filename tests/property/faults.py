"""The faults that profilers write, planted in every format that can hold them: faults.py KIND."""
import argparse
import csv
import decimal
import gzip
import json
import pathlib
import sqlite3
import sys

import ascend
import nsight
import protobuf as pb
import records
import rocm
import sqlite_tables

EPOCH = 1760000000123456789
# Stands for bytes that are no UTF-8, and is as long, so that they can replace it in a file.
STRAY, STRAY_BYTES = "@#@", b"\xff\xc3("


def write_chrome(path, kernels):
    def microseconds(ns):
        return format(decimal.Decimal(ns) / 1000, "f")

    with open(path, "w", encoding="utf-8") as file:
        file.write("[%s]" % ",\n".join(
            '{"ph": "X", "cat": "kernel", "pid": 0, "tid": 7, "name": %s, "ts": %s, "dur": %s}'
            % (json.dumps(name), microseconds(start), microseconds(end - start))
            for name, start, end in kernels))


def write_perfetto(path, kernels):
    with open(path, "wb") as file:
        for uuid, (name, start, end) in enumerate(kernels, 1):
            file.write(pb.track(uuid, name=f"COMPUTE AGENT [0] QUEUE [{uuid}] (GPU)")
                       + pb.event(start, pb.BEGIN, uuid, name, category="kernel_dispatch")
                       + pb.event(end, pb.END, uuid))


def own_rows(kernels):
    return [{"ts": start, "dur": end - start, "class": "compute", "name": name, "args": ""}
            for name, start, end in kernels]


def write_own_csv(path, kernels):
    with open(path, "w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, ["ts", "dur", "class", "name", "args"])
        table.writeheader()
        table.writerows(own_rows(kernels))


def write_json_lines(path, kernels):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in own_rows(kernels))


def write_nsight(path, kernels):
    ids = sqlite_tables.Strings()
    rows = {table: [] for table in nsight.SCHEMA}
    rows[nsight.CUPTI + "KERNEL"] = [
        (start, end, 0, 1, 7, 1, 1 << 24, ids[name], ids[name], *[1] * 11)
        for name, start, end in kernels]
    sqlite_tables.write(path, nsight.SCHEMA, {**rows, "StringIds": ids.rows()})


def amd(form):
    def write_kernels(path, kernels):
        rocm.KERNELS = [name for name, _, _ in kernels]
        rocm.WRITERS[form](path, [rocm.Event("kernel", *kernel, link, 0, 64)
                                  for link, kernel in enumerate(kernels, 1)])
    return write_kernels


def huawei(write):
    def write_kernels(path, kernels):
        ascend.launches = lambda _: [
            ascend.Launch(number, start - 9000, "op", name, "Add", "AI_CORE", end - start)
            for number, (name, start, end) in enumerate(kernels, 1)]
        write(path, argparse.Namespace(launches=1, rank=0, device=0, level=1))
    return write_kernels


FORMATS = {
    "chrome": write_chrome, "perfetto": write_perfetto, "csv": write_own_csv,
    "jsonl": write_json_lines, "nsight": write_nsight,
    **{form: amd(form) for form in ["rocpd", "rocpd-4.0", "rpd", "kernel-csv", "v1-csv", "v1-db"]},
    "ascend-db": huawei(ascend.write_database), "insight": huawei(ascend.write_insight),
    "ascend-json": huawei(ascend.write_json), "ascend-csv": huawei(ascend.write_csv),
}


def written(form, kernels):
    path = pathlib.Path(form, "trace")
    path.parent.mkdir()
    FORMATS[form](str(path), kernels)
    path.write_bytes(path.read_bytes().replace(STRAY.encode(), STRAY_BYTES))
    return path


def check_read(path, wanted):
    """Compares the name, ts, dur and args.bad_dur of each kernel."""
    got = records.pipe(f"trace-dump {path} | trace-where 'class == \"compute\"' | "
                       "trace-cut name,ts,dur bad=args.bad_dur")
    records.same([tuple(row.values()) for row in got],
                 [tuple(map(str, row)) for row in wanted], path)


def check_kernels(form, kernels, wanted=None):
    check_read(written(form, kernels),
               wanted or [(name, start, end - start, "") for name, start, end in kernels])


def names(form):
    fields = {"model\\utils\\new.py": "model\\\\utils\\\\new.py",
              "a\tb\nc\x1b": "a\\tb\\nc\\u001b", f"q{STRAY}0)": "q\ufffd\ufffd(0)"}
    plain = ['load "small" shard', "void blend<float, 4>(float*, int)", "größe_😀"]
    kernels = [(name, EPOCH + 10 * i, EPOCH + 10 * i + 7)
               for i, name in enumerate([*fields, *plain])]
    check_kernels(form, kernels,
                  [(fields.get(name, name), start, 7, "") for name, start, _ in kernels])


def overlap(form):
    check_kernels(form, [("produce", EPOCH, EPOCH + 50001),
                         ("consume", EPOCH + 40000, EPOCH + 75500),
                         ("finish", EPOCH + 75000, EPOCH + 85251)])


def lost_times(form):
    check_kernels(form, [("kept", EPOCH, EPOCH + 5), ("lost", 0, 0)],
                  [("lost", 0, 0, ""), ("kept", EPOCH, 5, "")])


def backward(form):
    # An end before its begin closes nothing, and our own tables are passed on as they are.
    if form not in ("perfetto", "csv", "jsonl"):
        check_kernels(form, [("k", EPOCH, EPOCH - 3000)], [("k", EPOCH, 0, -3000)])


def nothing_inside(form):
    pathlib.Path("empty.gz").write_bytes(gzip.compress(b""))
    reader = {"rocpd-4.0": "rocpd", "kernel-csv": "rocprof-csv", "v1-csv": "rocprof-csv",
              "v1-db": "rocprof-db", "ascend-json": "chrome"}.get(form, form)
    records.output_of(f"trace-dump --from {reader} empty.gz 2>said", status=2)
    assert "empty input" in pathlib.Path("said").read_text(encoding="utf-8"), form


def erase_numbers(path, numbers):
    data = path.read_bytes()
    if not data.startswith(b"SQLite"):
        for number in numbers:
            data = data.replace(number.encode(), b"null" if data[0] in b"[{" else b"")
        path.write_bytes(data)
        return
    database = sqlite3.connect(path)
    database.execute("PRAGMA synchronous = OFF")
    columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
    for table, column in database.execute(columns).fetchall():
        database.execute(f'UPDATE "{table}" SET "{column}" = NULL '
                         f'WHERE CAST("{column}" AS TEXT) IN (?, ?, ?)', numbers)
    database.commit()


def never_ended(form):
    kernels = [("open", EPOCH, EPOCH + 777), ("closed", EPOCH + 5, EPOCH + 6)]
    path = written(form, kernels)
    if form == "perfetto":
        path.write_bytes(path.read_bytes().replace(pb.event(EPOCH + 777, pb.END, 1), b""))
    else:
        erase_numbers(path, [str(EPOCH + 777), "0.777", "777"])
    # These get a row only when a kernel has ended, so a row without an end is damaged.
    if form in ("kernel-csv", "v1-csv", "v1-db", "ascend-csv", "rocpd-4.0"):
        records.output_of(f"trace-dump {path}", status=2)
    else:
        check_read(path, [("open", EPOCH, "", ""), ("closed", EPOCH + 5, 1, "")])


if __name__ == "__main__":
    for each in FORMATS:
        globals()[sys.argv[1]](each)
