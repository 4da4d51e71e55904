"""Chrome JSON reads the same in tiny pieces on many threads as on one thread, whatever is in it."""
import gzip
import json
from collections import Counter

from records import for_seeds
from threads import same_on_threads

DECOY = {"ph": "X", "ts": 1, "dur": 1, "name": "decoy"}
CATEGORIES = ["cpu_op", "cpu_op", "python_function", "cuda_runtime", "kernel", "other"]
HEAD = '{"ph": "X", "cat": "cpu_op", "name": "a", "pid": 1, "tid": 1, "ts": TS, '
ODDITIES = [
    HEAD + '"dur": 1, "name": "renamed"}',
    HEAD + '"dur": 1, "cat": null}',
    HEAD + '"args": {}}',
    HEAD + '"dur": 1, "args": {}}',
    HEAD + '"dur": 2.0, "args": {"x": 1,}}',
    HEAD + '"dur": -1, "args": {"x": 1}}',
    HEAD + '"dur": null, "args": {"x": 1}}',
    HEAD + '"dur": 1, "args": [1]}',
    HEAD + '"dur": 1, "args": {"x": 1}, "tid": 3}',
    '{"ph":"s","id":1,"ts":TS,"cat":"ac2g","name":"ac2g"}',
    '{"ph":"f","id":1,"ts":TS,"cat":"ac2g","name":"ac2g",}',
    '{"ph":"X","ts":TS,"dur":1,"name":"a","args":{"x":nan,}}',
    '{"ph":"X","name":"f.py(1): <"quoted">","ts":TS,"dur":2}',
    '{"ph":"X","ts":TS,"dur":-1,"name":"\\u00e9\\n"}',
    '{"ph":"X","ts":TS,"name":"\xff"}',
    '{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"TS"}}',
    '{"ph":"b","ts":TS,"id2":{"local":"0x1"},"cat":"c","name":"async"}',
    '{"ph":"X","ts":"TS","dur":1,"bind_id":4,"flow_out":true,"name":"bound"}',
    '{"ph":"X","ts":TS,"dur":1,"name":"long","args":{"text":"%s"}}' % ("}, {" * 4000),
    '{"ph":"i","ts":TS,"name":"[memory]","args":{"Bytes":8,"Device Id":0,"Device Type":1}}',
    '{"ph":"i","cat":"c","s":"g","name":"a","pid":1,"tid":1,"ts":TS}',
    '{"ph":"i","cat":"c","s":"g","name":"a","pid":1,"tid":1,"ts":TS,"s":"p"}',
    "{},",
]
ERRORS = ['{"ph":"X","ts":"soon","dur":1}', '{"ph":"X","ts":9e15,"dur":9e15}', '{"ph" 1}', "7"]
# Pieces start at the second event, and after what the input has read by then.
PRELUDE = '{"ph":"X","ts":0,"dur":1},%s{"ph":"X","ts":0,"dur":1},%s' % (" " * 20000, " " * 130000)
seen = Counter()


def plain_event(rng, ts):
    event = {"ph": rng.choice("XXXXXXXXXBEisfC"), "cat": rng.choice(CATEGORIES),
             "name": rng.choice(["a", "}, {", "nccl"]), "pid": rng.choice([1] * 9 + [2]),
             "tid": rng.choice([1, 1, 1, 2]), "ts": ts, "dur": rng.randrange(30)}
    if event["ph"] in "sf":
        event["id"] = rng.randrange(9)
    args = rng.choice([None, {"correlation": ts}, {"list": [DECOY] * 3},
                       {"text": json.dumps([DECOY] * 3)}])
    return json.dumps({**event, "args": args}, indent=rng.choice([None, 1]))


def flow(rng, form, ts):
    """Like others of its form but for digits, some of which change what it means."""
    category = rng.choice(["ac2g", "ac2g", "ac3g"])
    return '{"ph":"%s","id":%s,"pid":1,"tid":%d,"ts":%d,"cat":"%s","name":"%s"%s}' % (
        rng.choice("sf"), form % rng.randrange(3), rng.choice([1, 2]), ts, category, category,
        rng.choice(["", ',"bp":"e"']))


def event_at(rng, ts, odd, id_form):
    if rng.random() < odd:
        return rng.choice(ODDITIES).replace("TS", str(ts))
    if id_form and rng.random() < 0.5:
        return flow(rng, id_form, ts)
    return plain_event(rng, ts + rng.randrange(40))


def case(rng):
    odd = rng.choice([0, 0.02, 0.3])
    id_form = rng.choice([None, None, None, "%d", "7.%d", "7.%d", '"0x%d"', '"\\u003%d"'])
    events = [event_at(rng, ts, odd, id_form) for ts in range(400)]
    harm = rng.choice(["none", "none", "error", "cut", "cut gzip", "gzip", "error, cut gzip"])
    if "error" in harm:
        events[rng.randrange(200, 400)] = rng.choice(ERRORS)
    data = ('{"traceEvents":[%s%s],"more":%s}' % (
        PRELUDE, rng.choice([",", ",\n  "]).join(events),
        json.dumps([DECOY] * rng.choice([1, 400])))).encode("latin-1")
    if "gzip" in harm:
        data = gzip.compress(data, 1)
    with open("trace", "wb") as file:
        file.write(data[:rng.randrange(len(data) * 5 // 6, len(data))] if "cut" in harm else data)
    options = rng.choice([[], ["--salvage"], ["--args", "correlation,allocation"]])
    status, _, records = same_on_threads(rng, "trace", *options, piped=rng.random() < 0.3)
    assert b"\tdecoy\t" not in records
    seen[status] += records.count(b"\n") > 50


for_seeds(60, case)
assert seen[0] and seen[2], seen
