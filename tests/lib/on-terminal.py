"""on-terminal.py COMMAND...: runs it with its output on a terminal, and prints that output."""
import os
import subprocess
import sys
import tty

reading, writing = os.openpty()
tty.setraw(writing)
child = subprocess.Popen(sys.argv[1:], stdout=writing)
os.close(writing)
try:
    while data := os.read(reading, 65536):
        sys.stdout.buffer.write(data)
except OSError:  # Linux ends a terminal's output this way.
    pass
sys.exit(child.wait())
