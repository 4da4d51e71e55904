"""A flow belongs to the innermost whole slice that holds it, however the slices overlap."""
import json
import subprocess

from records import for_seeds, from_text, same


def owner(slices, flow):
    """The one that starts last; of those the shortest, and then the last in the file."""
    holders = [(event["ts"], -event["dur"], event["name"]) for event in slices
               if event["tid"] == flow["tid"]
               and event["ts"] <= flow["ts"] < event["ts"] + max(event["dur"], 1)]
    return max(holders)[2] if holders else None


def check(rng):
    span = rng.choice([10, 100, 3000])
    slices = [{"ph": "X", "name": "%04d" % number, "tid": rng.randrange(2),
               "ts": rng.randrange(span), "dur": rng.choice([0, 1, 2, 5, rng.randrange(span)])}
              for number in range(rng.choice([20, 600]))]
    flows = [{"ph": "s", "id": number, "tid": rng.randrange(2), "ts": rng.randrange(span)}
             for number in range(rng.choice([3, 60]))]
    written = subprocess.run(["trace-dump", "-j", "3", "-S", rng.choice(["32M", "20K", "1K"])],
                             input=json.dumps(slices + flows), encoding="utf-8", check=True,
                             stdout=subprocess.PIPE).stdout
    got = {(link, row["name"]) for row in from_text(written) for link in row["link"].split(",")
           if link}
    same(sorted(got), sorted(("flow>%d" % flow["id"], owner(slices, flow)) for flow in flows
                             if owner(slices, flow)))


for_seeds(40, check)
