#!/bin/sh
# The traces that tracepipe-recipes(7) puts side by side.
set -eu

sh "$(dirname "$0")/example-inputs-ascend.sh"
sh "$(dirname "$0")/example-inputs-nvidia.sh"
