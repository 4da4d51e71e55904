"""Runs each `$` line of a man page's literal blocks, or the README's, and compares what follows.

A command goes on while its line ends in a pipe or a backslash, and a line `...` stands for any
lines. The examples of one page share a folder, which starts with sample.json.gz in it,
and for tracepipe-NAME(7) or trace-NAME(1) with what tests/gen/example-inputs-NAME.sh writes.
With --update, the page is rewritten with the output that the commands give now.
"""
import glob
import os
import re
import shutil
import subprocess
import sys
import tempfile

TESTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..")
PAGES_WITHOUT_EXAMPLES = ("tracepipe-limits.7", "tracepipe-speed.7")


def from_roff(line):
    return re.sub(r"\\(&|e|\[u([0-9A-F]{4,5})\])",
                  lambda m: chr(int(m[2], 16)) if m[2] else {"&": "", "e": "\\"}[m[1]], line)


def to_roff(line):
    line = re.sub(r"[^\x00-\x7f]", lambda m: "\\[u%04X]" % ord(m[0]), line.replace("\\", "\\e"))
    return ("\\&" if line[:1] in (".", "'") else "") + line + ("\\&" if line[-1:].isspace() else "")


def find_examples(lines, is_roff):
    """Yields each command with the range of lines that hold its output."""
    opening, closing = (".Bd -literal", ".Ed") if is_roff else ("```console", "```")
    place, inside = 0, False
    while place < len(lines):
        line = lines[place]
        place += 1
        inside = not line.startswith(closing) if inside else line.startswith(opening)
        if not inside or not line.startswith("$ "):
            continue
        command = line[2:]
        while command.endswith(("|", "\\")):
            command += "\n" + lines[place]
            place += 1
        start = place
        while not lines[place].startswith(("$ ", closing)):
            place += 1
        yield command, start, place


def input_scripts(page):
    """The scripts that write the inputs of the page's examples."""
    topic = re.search(r"^trace(?:pipe)?-(.*)\.[17]$", page)
    return glob.glob(f"{TESTS}/gen/example-inputs-{topic[1]}.sh") if topic else []


def check(path, update):
    is_roff = not path.endswith(".md")
    with open(path, encoding="utf-8") as page:
        written = page.read().split("\n")
    lines = [from_roff(line) if is_roff else line for line in written]
    changes = []
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(os.environ["SAMPLE"], folder)
        for script in input_scripts(os.path.basename(path)):
            subprocess.run(["sh", script], cwd=folder, check=True)
        examples = list(find_examples(lines, is_roff))
        for command, start, end in examples:
            got = subprocess.run(["sh", "-c", command], cwd=folder, stdin=subprocess.DEVNULL,
                                 env={**os.environ, "MAKEFLAGS": f"-I{TESTS}/../scripts"},
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                 encoding="utf-8", check=False).stdout
            wanted = "".join("(.*\n)*" if line == "..." else re.escape(line) + "\n"
                             for line in lines[start:end])
            if not re.fullmatch(wanted, got):
                print(f"{path}:{start}: $ {command}\nprints:\n{got}")
                changes.append((start, end, got.splitlines()))
    if update and changes:
        for start, end, got in reversed(changes):
            written[start:end] = map(to_roff, got) if is_roff else got
        with open(path, "w", encoding="utf-8") as page:
            page.write("\n".join(written))
    if not examples:
        print(f"{path}: no example")
    return examples and not changes


if __name__ == "__main__":
    pages = [word for word in sys.argv[1:] if word != "--update"
             and os.path.basename(word) not in PAGES_WITHOUT_EXAMPLES]
    sys.exit(not all([check(page, "--update" in sys.argv) for page in pages]))
