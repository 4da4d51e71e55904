"""A file cut at any byte gives what a sound file of its whole events gives, and then fails.

cut_off.py CUTS GROUP...: CUTS is the number of random cuts of each file; "all" makes every one.
"""
import csv
import functools
import random
import re
import subprocess
import sys
import tempfile
import zlib

import specimens

MARKER = [b"\\!trace-dump: failed"]
WHOLE, CUT, EITHER = {0}, {2}, {0, 2}


def dump(data, *options):
    """The status, the lines after the header, and the messages."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        done = subprocess.run(["trace-dump", *options], stdin=file, capture_output=True)
    lines = done.stdout.splitlines()
    return done.returncode, lines if lines == MARKER else lines[1:], done.stderr


@functools.lru_cache(maxsize=None)
def records_of(data):
    status, lines, said = dump(data) if data else (0, [], b"")
    assert status == 0, said
    return lines


def last_end(ends, cut):
    return max((end for end in ends if end <= cut), default=0)


# For a cut, each of these gives a sound file of the events before it, and the statuses allowed.

def in_chrome(data, cut):
    bare, opening = data.startswith(b"["), re.search(rb"\[\n", data).start() + 1
    ends = [opening] + [line.end() for line in re.finditer(rb'(?m)^{"ph".*}', data)]
    end = last_end(ends, cut)
    valid = not data[cut:].strip() or (bare and end and not data[end:cut].strip(b",\n"))
    return end and data[:end] + (b"]" if bare else b"]}"), WHOLE if valid else CUT


def in_perfetto(data, cut):
    ends = [0]
    while ends[-1] < len(data):
        length = re.match(rb"\n([\x80-\xff]*.)", data[ends[-1]:], re.S)
        ends.append(ends[-1] + length.end() + sum((byte & 127) << 7 * place
                                                  for place, byte in enumerate(length[1])))
    return data[:last_end(ends, cut)], WHOLE if cut in ends[1:] else CUT


def in_json_lines(data, cut):
    ends = [line.end() for line in re.finditer(rb"(?m)}(?=,?$)", data)]
    end, listed = last_end(ends, cut), data.startswith(b"[")
    valid = not data[cut:].strip() if listed else end and not data[end:cut].strip()
    # What is left of the first object may pass for a bare list of no events.
    return (end and data[:end] + (b"\n]" if listed else b""),
            WHOLE if valid else EITHER if listed and not data[1:cut].strip() else CUT)


def cells_of(row, separator):
    quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    return next(csv.reader([row.decode(errors="replace")], delimiter=separator, quoting=quoting))


def in_table(data, cut):
    separator = re.search(rb"[,;\t]", data)[0].decode()
    row = rb"(?m).+$" if separator == "\t" else rb'(?:"[^"]*"|[^"\r\n])+'
    rows = list(re.finditer(row, data))
    end = last_end([row.end() for row in rows], cut)
    if not end:
        return b"", EITHER
    if not data[end:cut].strip():
        return data[:end] + b"\n", WHOLE
    rest = data[end:cut].lstrip(b"\r\n")
    # A cut in an unquoted last cell leaves a valid file, which is its own answer.
    if len(cells_of(rest, separator)) == len(cells_of(rows[0][0], separator)):
        status, _, said = dump(data[:cut])
        warned = separator == "\t" or rest.endswith(b'"') or b"may be cut off" in said
        assert status or warned, "a cut in the last cell of a CSV is silent"
        return data[:cut if status == 0 else end] + b"\n", {status}
    return data[:end] + b"\n", CUT


def check(data, sound, statuses):
    status, lines, said = dump(data)
    wanted = records_of(sound or b"")
    assert status in statuses, f"status {status}: {said}"
    assert lines == wanted + MARKER * (status == 2), f"{len(lines)} lines for {len(wanted)}: {said}"
    assert status == 0 or said.startswith(b"trace-dump: -:"), said
    if status and wanted:
        assert dump(data, "--salvage")[:2] == (0, wanted), "--salvage gives other records"


def check_plain(data, judge, cut):
    check(data[:cut], *judge(data, cut))


def check_compressed(packed, unpack, data, judge, cut):
    """The events in the data that `unpack` still gets, less any that the cut may have touched."""
    usable = len(unpack(packed[:cut]))
    status, lines, said = dump(packed[:cut])
    assert status == 2 and lines[-1:] == MARKER and said, f"status {status}: {said}"
    slack = sorted({judge(data, place)[0] or b"" for place in {usable, max(usable - 1, 0),
                                                               data.rfind(b"\n", 0, usable) + 1}})
    assert any(lines[:-1] == records_of(sound) for sound in slack), f"{len(lines)} lines: {said}"


def gunzip(packed):
    return zlib.decompressobj(31).decompress(packed)


def unzstd(packed):
    return subprocess.run(["zstd", "-dc"], input=packed, capture_output=True, check=False).stdout


def check_database(data, cut):
    status, lines, said = dump(data[:cut])
    assert status == 2 and lines[-1:] == MARKER and said, f"status {status}: {said}"
    times = {tuple(line.split(b"\t")[:3]) for line in records_of(data)}
    assert all(tuple(line.split(b"\t")[:3]) in times for line in lines[:-1]), "an invented record"


def check_spm(data, options, cut):
    """Both dumps hold two samples of 320 bytes, and each sample gives four records."""
    def extract(given):
        done = subprocess.run(["spm-extract", *options], input=given, capture_output=True)
        return done.returncode, done.stdout.splitlines()[1:]

    # A text dump has 16 words of header, and 5 bytes for each word, the last of them a newline.
    size = cut if options else max((cut + 1) // 5 - 16, 0) * 2
    valid = size == 320 if options else size >= 640
    wanted = extract(data)[1][:4 * min(size // 320, 2)] + [b"\\!spm-extract: failed"] * (not valid)
    status, lines = extract(data[:cut])
    assert (status, lines) == (0 if valid else 2, wanted), f"status {status}, {len(lines)} lines"


def samples(files):
    chrome, rocprof = files["chrome"], files["rocprof-csv"]
    return {
        "json": [(chrome["object.json"], in_chrome), (chrome["list.json"], in_chrome),
                 *((data, in_json_lines) for data in files["jsonl"].values())],
        "perfetto": [(data, in_perfetto) for data in files["perfetto"].values()],
        "tables": [(data, in_table) for data in [
            files["records"]["slices.tsv"], *files["csv"].values(), *files["ascend-csv"].values(),
            *(rocprof[name + ".csv"] for name in ["calls", "kernels", "copies", "v1"])]],
    }


def cases(files, group):
    """The length of each file, and what checks a cut of it."""
    plain = samples(files)
    if group == "databases":
        return [(len(data), functools.partial(check_database, data))
                for data in files["database"].values()]
    if group == "spm":
        return [(len(data), functools.partial(check_spm, data, options)) for data, options in
                [(files["spm"]["dump.txt"], []), (files["spm-binary"]["dump.bin"], ["-b"])]]
    if group in plain:
        return [(len(data), functools.partial(check_plain, data, judge))
                for data, judge in plain[group]]
    pack = ["gzip"] if group == "gzip" else ["zstd", "--target-compressed-block-size=200"]
    found = []
    for data, judge in [*plain["json"][:3], plain["perfetto"][0],
                        plain["tables"][0], plain["tables"][4]]:
        packed = specimens.run(*pack, given=data)
        found.append((len(packed), functools.partial(
            check_compressed, packed, gunzip if group == "gzip" else unzstd, data, judge)))
    return found


def main(count, *groups):
    rng, files = random.Random(1), specimens.specimens()
    for group in groups:
        for number, (length, check_cut) in enumerate(cases(files, group)):
            cuts = range(length)
            for cut in cuts if count == "all" else [length - 1, *rng.sample(cuts, int(count))]:
                try:
                    check_cut(cut)
                except AssertionError as error:
                    raise SystemExit(f"{group} file {number}, cut at {cut}: {error}") from error


if __name__ == "__main__":
    main(*sys.argv[1:])
