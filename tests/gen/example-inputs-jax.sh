#!/bin/sh
# Writes the inputs of tracepipe-jax(7) into the current folder.
set -eu
gen=$(dirname "$0")

mkdir -p logs/plugins/profile/run
python3 "$gen/xplane.py" >logs/plugins/profile/run/node.xplane.pb
