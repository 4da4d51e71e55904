"""Finding steps, beside the trace-link that follows it."""
from inputs import pytorch_json
from jobs_scale import compare_sizes


def run(bench):
    title = "trace-steps, 100 MB of JSON"
    if not bench.wants(title):
        return
    records = bench.input("pytorch.tsv", f'trace-dump {pytorch_json(bench)} >"$OUT"')
    unmarked = bench.input("pytorch-unmarked.tsv",
                           f"""trace-where 'class != "step"' {records} >"$OUT" """)
    bench.beside(title, f"trace-steps {unmarked}",
                 ("trace-link", f"trace-link {unmarked}", 1), mib=64)
    shifted = """trace-cut -a 'ts=ts + {0} * 1000s' 'source="{0}"' {1} >"$OUT" """
    parts = [bench.input(f"pytorch-unmarked-{n}.tsv", shifted.format(n, unmarked))
             for n in range(10)]
    compare_sizes(bench, "tenfold: trace-steps", "trace-steps", parts, parts, 64)
