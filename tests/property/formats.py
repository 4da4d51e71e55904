"""Random records with awkward names through each of tx-format's writers."""
import collections
import csv
import io
import json
import re
import sys
from decimal import Decimal
from html.parser import HTMLParser
from xml.etree import ElementTree

from records import for_seeds, from_text, output_of, pipe, same, to_text

COLUMNS = "kind ts dur source rank pid process tid device track class category name value link args"
COLUMNS = COLUMNS.split()
KEPT = ["kind", "ts", "dur", "category", "name", "value"]
PIECES = ["gemm", "é", "日本", " ", ",", ";", '"', "'", "=", "-", "@", "+", "|", "`", "&", "<b>",
          "</script>", "]]>", "<!--", "\\\\", "\\t", "\\n", "\\r", "\\u001b", "\\u0000", "\ufffe",
          "\u202e", "007", "\\\\!x: failed"]
SVG = "{http://www.w3.org/2000/svg}"


def text(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(4)))


def make_records(rng):
    base, reach = rng.choice([0, 5 * 10**12]), rng.choice([8, 60, 5000])
    tracks = [dict(source=rng.choice("ab"), pid=rng.choice([1, 2, "w", None]), process=text(rng),
                   track=text(rng), **rng.choice([{"tid": rng.choice([1, 2, -5])}, {"device": 0}]))
              for _ in range(rng.randint(1, 5))]
    rows = []
    for _ in range(rng.choice([1, 20, 150])):
        kind = rng.choices(["slice", "instant", "counter"], [6, 1, 1])[0]
        row = dict(rng.choice(tracks), kind=kind, ts=base + rng.randrange(reach), dur=0,
                   category=text(rng), name=text(rng))
        if kind == "slice":
            row["dur"] = None if rng.random() < 0.05 else rng.randrange(reach)
            row["class"] = rng.choice(["compute", "comm", "op", None])
            row["args"] = rng.choice([None, '{"a":[1,{"b":null}],"c":"\\u0022,é","d":-1.5}'])
        if kind == "counter":
            row["value"] = rng.choice([0, -3, 0.1, 2**63 - 1, "1e+300"])
        rows.append(row)
    return sorted(rows, key=lambda row: row["ts"])


def kept(rows):
    return sorted([row[name] for name in KEPT] for row in rows)


def check_lanes(events):
    """No tid is in two processes, and on each the slices nest."""
    stacks, owners = collections.defaultdict(list), {}
    named = {event["tid"] for event in events if event["name"] == "thread_name"}
    for event in events:
        if event["ph"] not in "XBi":
            continue
        assert event["tid"] in named
        assert owners.setdefault(event["tid"], event["pid"]) == event["pid"]
        stack = stacks[event["tid"]]
        end = Decimal("inf") if event["ph"] == "B" else event["ts"] + event.get("dur", 0)
        while stack and stack[-1] <= event["ts"]:
            stack.pop()
        assert not stack or end <= stack[-1], f"{event} overlaps another"
        stack.append(end)


def exports(rng):
    table = to_text(COLUMNS, make_records(rng))
    for writer in "chrome", "perfetto":
        same(kept(from_text(output_of(f"tx-format -t {writer} | trace-dump", table))),
             kept(from_text(table)), writer)
    trace = json.loads(output_of("tx-format -t chrome", table), parse_float=Decimal)
    check_lanes(trace["traceEvents"])


def tables(rng):
    table = to_text(COLUMNS, make_records(rng))
    for writer in "csv", "jsonl", "json":
        assert output_of(f"tx-format -t {writer} | trace-dump", table) == table, writer
    cells = output_of("tx-format -t csv | tr '\\000\\r' 0R", table)
    for row in csv.reader(io.StringIO(cells), strict=True):
        assert len(row) == len(COLUMNS)
        assert not [cell for cell in row if re.match(r"[=+@\t]|-(?!\d+$)", cell)], row
    for line in output_of("tx-format -t markdown", table).split("\n")[:-1]:
        bare = re.sub(r"\\.|</?code>", "", line)
        assert bare.count("|") == len(COLUMNS) + 1 and not re.search("[<>`\x00-\x1f]", bare), line


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags = collections.Counter()
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        assert not [name for name, _ in attrs if name.startswith("on")]


def pictures(rng):
    rows = make_records(rng)
    table = output_of("trace-depth --stack --self", to_text(COLUMNS, rows))
    for writer in "flame", "timeline":
        picture = ElementTree.XML(output_of(f"tx-format -t {writer}", table))
        tags = {part.tag for part in picture.iter()}
        assert tags <= {SVG + tag for tag in "svg style rect g title text tspan path".split()}, tags
    page = output_of("tx-format -t html", table)
    tags = Page(page).tags
    assert (tags["script"], tags["b"], tags["svg"], tags["tr"]) == (1, 0, 2, len(rows) + 1), tags
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", page)
    folded = output_of("tx-format -t folded", table).split("\n")[:-1]
    assert sum(int(line.rsplit(" ", 1)[1]) for line in folded) == sum(
        int(row["self"] or 0) for row in from_text(table))


def pixels(rng):
    """A pixel has ink exactly if a slice touches it. There are 984, here of 1000 ns each."""
    starts = sorted(rng.sample(range(1, 9839), rng.choice([5, 500, 5000])) + [0, 9839])
    rows = [dict(ts=start * 100, dur=100 if start == 9839 else rng.randint(1, 100))
            for start in starts]
    inked = set()
    picture = ElementTree.XML(output_of("tx-format -t timeline", to_text(["ts", "dur"], rows)))
    for path in picture.iter(SVG + "path"):
        x = 0
        for gap, length in re.findall(r"m(\d+) 0h(\d+)", path.get("d")):
            x += int(gap) + int(length)
            inked |= set(range(x - int(length), x))
    assert inked == {start // 10 for start in starts}, inked ^ {start // 10 for start in starts}


def self_time(rng):
    """Without a `self` column, the tree works it out from properly nested slices."""
    def nest(start, end, depth):
        edges = sorted(rng.sample(range(start + 1, end), min(4, end - start - 1) // 2 * 2))
        return [dict(ts=start, dur=end - start, name=rng.choice("abc"))] + [
            row for pair in zip(edges[::2], edges[1::2]) if depth for row in nest(*pair, depth - 1)]
    rows = pipe("trace-depth --stack --self", ["ts", "dur", "name"], nest(0, 10000, 5))
    assert len({output_of("tx-format -t tree", to_text(columns, rows))
                for columns in (["stack", "name", "dur"], ["stack", "self"])}) == 1


for_seeds(int(sys.argv[2]), globals()[sys.argv[1]])
