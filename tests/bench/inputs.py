"""Inputs that several groups of jobs share."""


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
