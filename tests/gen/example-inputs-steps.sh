#!/bin/sh
# An inference server and a plain CUDA program, neither of which marks its steps.
python3 "$TESTS/gen/unmarked.py" server 21 >server.tsv
python3 "$TESTS/gen/unmarked.py" solver 30 >solver.tsv
