"""trace-path and trace-replay against a simulator of hosts and devices: graph.py CHECK

The simulator runs a random program for any lengths, so the run after a change is known exactly.
"""
import collections
import json
import sys

from records import for_seeds, output_of, pipe, same, to_text

COLUMNS = "kind ts dur source rank pid tid device track class name link args".split()
DEVICE_LAG, RETURN_LAG, START = 1000, 5000, 17 * 10 ** 17
# A time, and what the run was waiting for until then.
Moment = collections.namedtuple("Moment", "time spent")


def after(length, bound, *moments):
    latest = max(moment for moment in moments if moment)
    return Moment(latest.time + length, latest.spent + ((bound, length),))


class Rank:
    def __init__(self, number, length_of, waits):
        self.number, self.length_of, self.waits = number, length_of, waits
        self.now, self.rows, self.ends = Moment(START, ()), [], {}
        self.awaited = collections.defaultdict(list)
        self.calls = 0

    def put(self, start, end, kind, name, stream=None, link="", **args):
        place = {"tid": 1} if stream is None else {
            "device": 0, "track": f"stream {stream}" + " (sync)" * (kind == "sync")}
        self.rows.append({"kind": "slice", "ts": start.time, "dur": end.time - start.time,
                          "source": "job", "rank": self.number, "pid": self.number, **place,
                          "class": kind, "name": name, "link": link,
                          "args": json.dumps(args, separators=(",", ":"))})

    def call(self, name, end=None):
        start, self.calls = self.now, self.calls + 1
        self.now = end or after(3001, "host", start)
        self.put(start, self.now, "api", name, link=f"launch>{self.link()}")
        return start

    def link(self):
        return self.number * 10000 + self.calls

    def operator(self, name, length):
        start, self.now = self.now, after(self.length_of("op", name, length), "host", self.now)
        self.put(start, self.now, "op", name)
        self.now = after(703, "untraced", self.now)

    def start_on(self, stream):
        self.call("cudaLaunchKernel")
        others = [self.ends.get(stream), *self.awaited.pop(stream, ())]
        launch_binds = all(not other or other.time < self.now.time for other in others)
        return after(DEVICE_LAG, "launch" if launch_binds else "gap", self.now, *others)

    def kernel(self, name, length, stream):
        start = self.start_on(stream)
        self.ends[stream] = after(self.length_of("compute", name, length), "compute", start)
        self.put(start, self.ends[stream], "compute", name, stream, f"launch<{self.link()}")

    def sync(self, stream):
        name = "cudaStreamSynchronize" if stream else "cudaDeviceSynchronize"
        ends = [end for own, end in self.ends.items() if stream in (0, own) and self.waits]
        bound = "sync" if any(end.time >= self.now.time for end in ends) else "host"
        start = self.call(name, after(RETURN_LAG, bound, self.now, *ends))
        if stream:
            self.put(start, self.now, "sync", "Stream Sync", stream, f"launch<{self.link()}")

    def wait(self, stream, other):
        self.call("cudaEventRecord")
        recording = self.link()
        start = self.call("cudaStreamWaitEvent")
        self.put(start, start, "sync", "Stream Wait Event", stream, f"launch<{self.link()}",
                 wait_on_stream=other, wait_on_cuda_event_record_corr_id=recording)
        self.awaited[stream].append(self.ends.get(other))


def all_reduce(ranks, transfer):
    """As PyTorch does it: on a stream of its own, after the work that was launched last."""
    for rank in ranks:
        rank.kernel("gradient", 7001, 1)
        rank.awaited[3].append(rank.ends[1])
    starts = [rank.start_on(3) for rank in ranks]
    end = after(transfer, "comm", *starts)
    for rank, start in zip(ranks, starts):
        rank.put(start, end, "comm", "nccl", 3, f"launch<{rank.link()}", collective="all_reduce")
        rank.ends[3] = end


def simulate(program, count, length_of=lambda kind, name, length: length, waits=True):
    ranks = [Rank(number, length_of, waits) for number in range(count)]
    for number, action, *arguments in program:
        if action == "all_reduce":
            all_reduce(ranks, *arguments)
        else:
            getattr(ranks[number], action)(*arguments)
    rows = sorted((row for rank in ranks for row in rank.rows),
                  key=lambda row: (row["ts"], "device" in row, -row["dur"]))
    return rows, max(rank.now for rank in ranks)


def some_program(rng, count):
    """It begins with one binding edge of each kind, from which the replay learns the lags."""
    program = [(number, *action) for number in range(count) for action in (
        ("operator", "first", 1009 + number), ("kernel", "a", 90001, 1), ("kernel", "a", 90007, 1),
        ("wait", 2, 1), ("kernel", "b", 50021, 2), ("sync", 0))]
    for _ in range(60):
        name, length, stream = rng.choice("abc"), rng.randrange(9000, 90000), rng.randint(1, 2)
        program.append((rng.randrange(count), *rng.choice([
            *[("operator", name, length), ("kernel", name, length, stream)] * 4,
            ("sync", rng.randrange(3)), ("wait", stream, 3 - stream),
            ("all_reduce", length) if count > 1 else ("sync", 0)])))
    return program + [(number, *action) for number in range(count)
                      for action in (("sync", 0), ("operator", "last", 11 + number), ("sync", 0))]


def times(rows):
    return sorted([str(row[name]) for name in ("rank", "class", "name", "ts", "dur")]
                  for row in rows if row["class"] != "sync")


def check_path(rng):
    count = rng.choice([1, 3])
    rows, end = simulate(some_program(rng, count), count)
    path = pipe(f"trace-link | trace-path -q --joint -S {rng.choice(['1K', '32M'])}", COLUMNS, rows)
    got, wanted = collections.Counter(), collections.Counter()
    for piece in path:
        got[piece["bound"]] += int(piece["dur"])
    for bound, length in end.spent:
        wanted[bound] += length
    assert got == wanted, (got, wanted)


def check_replay(rng):
    count, waits = rng.choice([1, 3]), rng.random() < 0.7
    program = some_program(rng, count)
    kind, name, thirds = rng.choice(["op", "compute"]), rng.choice("abc"), rng.choice([0, 1, 9])
    before, _ = simulate(program, count)
    wanted, _ = simulate(program, count, lambda own, called, length: (
        length * thirds // 3 if (own, called) == (kind, name) else length), waits)
    options = "" if waits else "--no-wait 'name ~ \"Synchronize\"'"
    got = pipe(f"trace-link | trace-replay --joint -S {rng.choice(['1K', '32M'])} {options} "
               f"'class == \"{kind}\" && name == \"{name}\" ? int(dur * {thirds} / 3) : dur'",
               COLUMNS, before)
    same(times(got), times(wanted))
    calls = {row["link"]: row for row in got if row["class"] == "api"}
    for row in got:
        if row["class"] in ("compute", "comm"):
            call = calls[row["link"].replace("<", ">")]
            assert (row["launch_ts"], int(row["delay"])) == (
                call["ts"], int(row["ts"]) - int(call["ts"]) - int(call["dur"])), row


def check_damaged(rng):
    """With clocks that disagree, lost events and lengths that make no sense."""
    rows, _ = simulate(some_program(rng, 3), 3)
    skew = rng.randrange(-200000, 200000)
    rows = [row for row in rows if rng.random() > 0.1]
    for row in rows:
        row["ts"] += skew * ("device" in row) + rng.choice([0, 0, rng.randrange(-50000, 50000)])
        row["dur"] = rng.choice([row["dur"]] * 6 + [0, None, rng.randrange(10 ** 6)])
        if "tid" in row:
            row["tid"] = rng.choice([1, 1, 2, 3])
            row["name"] = rng.choice([row["name"]] * 9 + ["MmBackward0", "cudaMemcpy"])
            queue = rng.choice(["", "", "queue>%d" % rng.randrange(3), "queue<1"])
            row["link"] = ",".join(filter(None, [row["link"], queue]))
    rows.sort(key=lambda row: row["ts"])
    linked = output_of("trace-link", to_text(COLUMNS, rows))
    timed = [row for row in rows if row["dur"] is not None and row["class"] != "sync"]
    for joint in "", "--joint":
        assert output_of(f"trace-replay {joint} dur", linked) == linked
        output_of(f"trace-replay {joint} 'dur / 2' | trace-path -q", linked)
        cursor = min(row["ts"] for row in timed)
        for piece in pipe(f"trace-link | trace-path -q --stack {joint}", COLUMNS, rows):
            assert int(piece["ts"]) == cursor and int(piece["dur"]) > 0, piece
            cursor += int(piece["dur"])
        assert cursor == max(row["ts"] + row["dur"] for row in timed)


for_seeds(int(sys.argv[2]) if sys.argv[2:] else 25,
          {"path": check_path, "replay": check_replay, "damaged": check_damaged}[sys.argv[1]])
