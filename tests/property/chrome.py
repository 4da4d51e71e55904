"""The JSON reader against Python's, on random text and values in random layouts."""
import json
import re

from records import for_seeds, from_text, output_of, same


def some_text(rng):
    length = rng.choice([0, 3, 15, 16, 17, 200])
    return "".join(rng.choices("ab \"\\/\t\n\x01\x7fé😀{}[],:", k=length))


def some_value(rng, depth=0):
    kinds = [lambda: some_text(rng), lambda: rng.randint(-9, 10 ** rng.randint(1, 25)), rng.random,
             lambda: rng.choice([None, True, False])]
    if depth < 3:
        kinds += [lambda: [some_value(rng, depth + 1) for _ in range(rng.randrange(3))],
                  lambda: {some_text(rng): some_value(rng, depth + 1)
                           for _ in range(rng.randrange(3))}]
    return rng.choice(kinds)()


def unescape(field):
    named = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\"}
    return re.sub(r"\\(u....|.)", lambda m: named.get(m[1]) or chr(int(m[1][1:], 16)), field)


def check(rng):
    events = [{"ph": "X", "ts": n, "dur": 1, "name": some_text(rng), "other": some_value(rng),
               "args": {"k" + some_text(rng): some_value(rng)}} for n in range(600)]
    events[300]["args"]["long"] = "x" * rng.randrange(300000)
    shuffled = [dict(rng.sample(list(event.items()), len(event))) for event in events]
    rng.shuffle(shuffled)
    text = json.dumps({"before": some_value(rng), "traceEvents": shuffled,
                       "after": some_value(rng)},
                      indent=rng.choice([None, 0, 3]), ensure_ascii=rng.random() < 0.5)
    got = from_text(output_of(f"trace-dump -S {rng.choice(['4K', '32M'])} 2>&1", text))
    same([(unescape(row["name"]), json.loads(row["args"])) for row in got],
         [(event["name"], event["args"]) for event in events])
    assert not any(re.search(r"\\[^u]", row["args"]) for row in got)


for_seeds(8, check)
