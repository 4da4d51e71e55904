#!/bin/sh
# The AMD files of the recipes in tracepipe-amd(7).
set -eu
gen=$(dirname "$0")

python3 "$gen/rocm.py" rocpd-counters 4100_results.db
python3 "$gen/rocm.py" csv rocprof-out/4100
python3 "$gen/spm.py" binary >spm.bin
