"""trace-steps finds the steps that a simulated run was made of, and changes nothing else."""
import json

from records import for_seeds, from_text, output_of, same, to_text
from unmarked import COLUMNS, US, Run, ordered


def training(rng, source, pid):
    """A run whose kernels carry their true step, and the number of its steps."""
    run = Run(source, pid)
    layer = [f"k{rng.randrange(9)}" for _ in range(rng.randint(3, 8))]
    body = layer * rng.randint(4, 9)
    body.insert(rng.randrange(len(body)), "loss")
    steps = rng.randint(2, 9)
    for name in body[-rng.randrange(1, len(body)):] if rng.random() < 0.5 else ():
        run.now -= 5 * US
        run.launch(name, link=None)
    for step in range(1, steps + 1):
        for place, name in enumerate(body):
            run.launch(name, dur=rng.randint(1, 30) * US, truth=step)
            if place % 7 == 3:
                run.launch("all_reduce", track="stream 9", truth=step, **{"class": "comm"})
        if rng.random() < 0.5:
            run.wait(rng.randint(0, 500) * US)
    return run, steps


def check(rng):
    places = rng.sample([("a", 1), ("a", 2), ("b", 1)], rng.randint(1, 3))
    runs = {place: training(rng, *place) for place in places}
    text = to_text(COLUMNS + ["truth"], ordered(*(run for run, _ in runs.values())))
    found = output_of("trace-steps", text)
    assert output_of("trace-steps -S 4K", text) == found, "the output depends on -S"
    assert output_of("trace-steps", found) == found, "a second pass adds steps"
    assert output_of("grep -v 'guessed step'", found) == text, "the input was changed"

    linked = from_text(output_of("trace-link", found))
    work = [row for row in linked if row["device"]]
    same([row["step"] for row in work], [row["truth"] for row in work], "steps of the work")
    for (source, pid), (_, count) in runs.items():
        steps = [row for row in linked if (row["class"], row["source"], row["pid"])
                 == ("step", source, str(pid))]
        same([row["name"] for row in steps], [f"guessed step#{n + 1}" for n in range(count)])
        same([int(row["ts"]) + int(row["dur"]) for row in steps[:-1]],
             [int(row["ts"]) for row in steps[1:]], "edges")
        assert all(json.loads(row["args"])["inferred"] == 1 for row in steps)


for_seeds(30, check)
