#!/bin/sh
# The recipe for a CI job includes this, as it would the installed copy.
cp "$TESTS/../scripts/tracepipe.mk" .
