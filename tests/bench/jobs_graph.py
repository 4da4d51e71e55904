"""The critical path and the replay, beside the trace-link that feeds them."""
from inputs import pytorch_json
from jobs_scale import compare_sizes


def run(bench):
    for command in "trace-path", "trace-replay 'class == \"comm\" ? dur / 2 : dur'":
        title = command.split()[0] + ", 100 MB of JSON"
        if bench.wants(title):
            records = bench.input("pytorch.tsv", f'trace-dump {pytorch_json(bench)} >"$OUT"')
            linked = bench.input("pytorch-linked.tsv", f'trace-link {records} >"$OUT"')
            bench.beside(title, f"{command} {linked}",
                         ("trace-link", f"trace-link {records}", 1 / 3), mib=64)
            shifted = """trace-cut -a 'ts=ts + {0} * 1000s' 'launch_ts=launch_ts + {0} * 1000s' \\
                'source="{0}"' {1} >"$OUT" """
            parts = [bench.input(f"pytorch-linked-{n}.tsv", shifted.format(n, linked))
                     for n in range(10)]
            # A part alone would fit in the default memory, and hide growth behind the cost of disk.
            compare_sizes(bench, "tenfold: " + command.split()[0], f"{command} -S 8M", parts, parts,
                          64)
