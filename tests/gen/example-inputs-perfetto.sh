#!/bin/sh
# The trace of the example in tracepipe-perfetto(7).
set -eu

PYTHONPATH=$(dirname "$0") python3 -c 'import protobuf, sys
sys.stdout.buffer.write(b"".join(protobuf.pytorch_export()))' >torch.pftrace
