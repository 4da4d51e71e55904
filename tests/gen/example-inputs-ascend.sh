#!/bin/sh
# Writes the inputs of tracepipe-ascend(7) into the current folder.
set -eu
gen=$(dirname "$0")

mkdir -p run_ascend_pt/ASCEND_PROFILER_OUTPUT
python3 "$gen/ascend.py" --launches 8 run_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_5.db
python3 "$gen/msproftx.py" PROF_1
