"""A CSV reads the same in tiny pieces on many threads as on one thread, whatever is in it."""
import gzip
from collections import Counter

from records import for_seeds
from threads import same_on_threads

# Each reader's header and row. NAME, TIME and SIZE are filled in.
TABLES = {
    "rocprof-csv": ('"Kind","Agent_Id","Kernel_Name","Dispatch_Id","Start_Timestamp",'
                    '"End_Timestamp","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"',
                    '"KERNEL_DISPATCH","Agent 2",NAME,TIME,TIME,TIME,SIZE,2,1'),
    "nsys-csv": ("Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,Device,Strm,Name",
                 "TIME,5,TIME,SIZE,2,1,A GPU of some make (0),7,NAME"),
    "ascend-csv": ("Device_id,Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),N",
                   "1,2,NAME,MatMul,AI_VECTOR_CORE,TIME.001\t,40.003,SIZE"),
}
NAMES = ["gemm", '"sum<1, 2>"', '"say ""hi"""', "ncclDevKernel_AllReduce", '" padded "', "\xff"]
ODD_SIZES = ["", "-3", " 4", "5.0", "N/A", '"6"', "9223372036854775807"]
ERRORS = ["Total" + "," * 8, "1,2", '"never closed', "1,2,3,4,5,6,7,8,9,10,11"]
ROWS = 1200
seen = Counter()


def fill(row, name, time, size="64"):
    return row.replace("TIME", str(10**12 + time)).replace("SIZE", size).replace("NAME", name)


def odd_line(rng, reader, time):
    header, row = TABLES[reader]
    decoys = "\n" + (fill(row, "decoy", 1).replace('"', "") + "\n") * rng.choice([1, 9, 300])
    lines = [header, "", fill(row, f'"{decoys}"', time), fill(row, "a", time) + ",,",
             fill(row, "a", time, rng.choice(ODD_SIZES))]
    if reader == "rocprof-csv" and rng.random() < 0.1:
        return fill(row, '"a "range" of mine"', time)
    return rng.choice(lines)


def case(rng):
    reader = rng.choice(list(TABLES))
    header, row = TABLES[reader]
    odd = rng.choice([0, 0.01, 0.05])
    lines = [odd_line(rng, reader, time) if rng.random() < odd
             else fill(row, rng.choice(NAMES), time) for time in range(ROWS)]
    harm = rng.choice(["none", "none", "error", "number", "cut", "cut gzip", "gzip"])
    late = rng.randrange(ROWS // 2, ROWS)
    if harm == "error":
        lines[late] = rng.choice(ERRORS)
    if harm == "number":
        lines[late] = fill(row.replace("TIME", "1e"), "a", 0)
    line_end = rng.choice(["\n", "\r\n"])
    data = line_end.join([header, *lines, ""]).encode("latin-1")
    if "gzip" in harm:
        data = gzip.compress(data, 1)
    with open("table", "wb") as file:
        file.write(data[:rng.randrange(len(data) // 2, len(data))] if "cut" in harm else data)
    status, said, records = same_on_threads(rng, "table", "--from", reader, "--salvage",
                                            piped=rng.random() < 0.3)
    assert b"\tdecoy\t" not in records
    if harm == "number":
        line = 2 + late + "".join(lines[:late]).count("\n")
        assert any(b":%d:" % line in one and b"1e" in one for one in said.splitlines()), said
    seen[reader, harm == "number"] += records.count(b"\n") > ROWS // 3


def error_before_a_cut(rng):
    """Whether the fault or the cut is told must not depend on how far the threads have read."""
    header, row = TABLES["nsys-csv"]
    sound = [fill(row, "k", time) for time in range(ROWS)]
    ragged = fill(row, "b" * rng.choice([9, 5000, 20000]), 0) + ",1"
    after = sound * rng.choice([0, 0, 3]) + sound[:rng.randrange(300)]
    data = gzip.compress("\n".join([header, *sound, ragged, *after, "1,"]).encode(), 1)
    with open("table", "wb") as file:
        file.write(data[:-8])
    _, said, _ = same_on_threads(rng, "table", "--salvage")
    assert (b"the row has 10 cells" if len(after) >= 3 * ROWS else b"is cut off") in said, said


for_seeds(12, error_before_a_cut)
for_seeds(72, case)
assert all(seen[reader, fails] for reader in TABLES for fails in (False, True)), seen
