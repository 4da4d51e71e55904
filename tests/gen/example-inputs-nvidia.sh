#!/bin/sh
# Writes the inputs of tracepipe-nvidia(7) into the current folder.
set -eu
gen=$(dirname "$0")

python3 "$gen/nsight.py" report.sqlite
python3 "$gen/nvidia.py" report >report.nsys-rep
python3 "$gen/nvidia.py" ncu-raw >counters.csv
