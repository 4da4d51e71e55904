"""Prints each use of one folder by another that the layers forbid: layers.py ROOT OBJECTS

A use is a symbol that one object file takes from another, or an included header.
"""
import os
import pathlib
import re
import subprocess
import sys

DUMP, LIB = "filters/trace-dump", "filters/lib"
FORMATS = DUMP + "/formats"
# A folder uses only those after it. Formats share the place of "*", and so do all other filters.
LAYERS = ["*", *(f"{DUMP}/{name}" for name in (
    "plan", "formats/*", "formats", "containers/sqlite", "containers/csv", "containers/json",
    "sink", "input")), *(f"{LIB}/{name}" for name in (
        "graph", "expr", "record", "spill", "text", "base")), "common"]
TABLES = DUMP + "/readers.c"
# A dialect is called by its format, and calls back through the functions of this header.
DIALECT_INTERFACE = FORMATS + "/chrome/chrome.h"


def owner(path):
    """The folder of a file; for a filter outside the layers, the filter."""
    if path.startswith(("common", DUMP, LIB + "/")):
        return path.rpartition("/")[0]
    return re.match(r"filters/[^/.]+", path)[0]


def place(folder):
    if folder.startswith(FORMATS + "/"):
        folder = FORMATS + "/*"
    elif folder.startswith((DUMP + "/", LIB + "/")) and folder not in LAYERS:
        sys.exit(f"{folder} has no place among the layers")
    return LAYERS.index(folder if folder in LAYERS else "*")


def may_use(user, used):
    return owner(user) == owner(used) or place(owner(user)) < place(owner(used))


def symbol_faults(root, objects, sources):
    makers, takers = {}, []
    listing = subprocess.run(["nm", "-g", "-P", "-A", *(name[:-1] + "o" for name in sources)],
                             cwd=objects, check=True, stdout=subprocess.PIPE, encoding="utf-8")
    for file, name, kind, *_ in map(str.split, listing.stdout.splitlines()):
        source = file[:-len("o:")] + "c"
        if kind == "U":
            takers.append((source, name))
        else:
            makers.setdefault(name, []).append(source)
            if source == TABLES and kind == "T":
                yield f"{TABLES} is for tables, but has the function {name}"
    interface = (root / DIALECT_INTERFACE).read_text()
    for user, name in takers:
        if name not in makers or any(may_use(user, maker) for maker in makers[name]):
            continue
        if not (user.startswith((FORMATS, DUMP + "/plan")) and (
                makers[name] == [TABLES] or f"{name}(" in interface
                or f"{name}(" in (root / FORMATS / "chrome/chrome-event.h").read_text())):
            yield f"{user} uses {name} of {makers[name][0]}"


def include_faults(root, files):
    for user in files:
        tops = (owner(user), user.rpartition("/")[0], DUMP, LIB, "common")
        for name in re.findall(r'^#include "(.*)"', (root / user).read_text(), re.M):
            used = next(path for top in tops
                        if (path := os.path.normpath(f"{top}/{name}")) in files)
            if used.endswith("-internal.h") and not user.startswith(os.path.dirname(used) + "/"):
                yield f"{user} includes the private {used}"
            elif not may_use(user, used) and not (
                    used == DIALECT_INTERFACE and user.startswith(FORMATS)):
                yield f"{user} includes {used}"


def main(root, objects):
    files = {str(path.relative_to(root))
             for top in ("common", "filters") for path in (root / top).rglob("*.[ch]")}
    sources = sorted(name for name in files if name.endswith(".c"))
    for fault in (*symbol_faults(root, objects, sources), *include_faults(root, files)):
        print(fault)


if __name__ == "__main__":
    main(*map(pathlib.Path, sys.argv[1:]))
