"""Inputs that several groups of jobs share."""
import os


def pytorch_json(bench):
    """100 MB of PyTorch JSON."""
    return bench.input("pytorch.json", 'python3 "$GEN/pytorch.py" --steps 170 --layers 28 >"$OUT"')


def records(bench):
    """3 million records, with args, of a longer run of the same job."""
    return bench.input("records.tsv", """
        python3 "$GEN/pytorch.py" --steps 1840 --layers 28 | trace-dump >"$OUT.all"
        head -n 3000001 "$OUT.all" >"$OUT"
        rm "$OUT.all"
        test "$(wc -l <"$OUT")" -eq 3000001""")


def detailed_traces(bench):
    """Names and paths: 450 MB with the shape of real traces, and $BENCH_TRACE if that is set."""
    made = bench.input("with-stacks.json",
                       'python3 "$GEN/with_stacks.py" --steps 230 --layers 28 >"$OUT"')
    own = os.environ.get("BENCH_TRACE")
    given = [(os.path.basename(own), os.path.abspath(own))] if own else []
    return [("with stacks", made)] + given
