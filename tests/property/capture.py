"""trace-link --capture against a model that compares each replay with every graph."""
from records import for_seeds, pipe, same

COLUMNS = ["ts", "dur", "tid", "device", "class", "name", "link", "args"]


def capture_records(graphs):
    rows = []
    for graph in graphs:
        rows.append({"class": "api", "name": "hipStreamBeginCapture"})
        for kernel, op in graph:
            rows.append({"class": "op", "name": op, "dur": 2})
            rows.append({"class": "api", "name": "hipLaunchKernel",
                         "args": '{"kernel":"%s"}' % kernel})
        rows.append({"class": "api", "name": "hipStreamEndCapture"})
    return [{"ts": ts, "dur": 1, "tid": 1, **row} for ts, row in enumerate(rows)]


def agreed_ops(graphs, kernels):
    fitting = [graph for graph in graphs if [kernel for kernel, _ in graph] == kernels]
    choices = [{graph[place][1] for graph in fitting} for place in range(len(kernels))]
    return [ops.pop() if len(ops) == 1 else "" for ops in choices]


def check(rng):
    def some_kernels():
        return rng.choices("ab", k=rng.randint(1, 4))

    graphs = [[(kernel, rng.choice("xyz")) for kernel in some_kernels()] for _ in range(12)]
    rows = []
    for number in range(300):
        kernels, start = some_kernels(), 1000 + rng.randrange(3000)
        rows.append({"ts": start + rng.randint(-5, 5), "dur": 1, "tid": 1, "class": "api",
                     "name": "hipGraphLaunch", "link": f"launch>{number}"})
        rows += [{"ts": start + 7 * place, "dur": 1, "device": number % 3, "class": "compute",
                  "name": kernel, "link": f"launch<{number}", "op": op}
                 for place, (kernel, op) in enumerate(zip(kernels, agreed_ops(graphs, kernels)))]
    rows.sort(key=lambda row: row["ts"])
    got = pipe(f"trace-link --capture - -S {rng.choice(['64K', '32M'])} | trace-where 'work()'",
               COLUMNS, capture_records(graphs) + rows)
    same([row["op"] for row in got], [row["op"] for row in rows if "op" in row])


for_seeds(10, check)
