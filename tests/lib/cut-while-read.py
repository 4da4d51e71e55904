"""cut-while-read.py FILE SIZE COMMAND...: cuts a copy of FILE that COMMAND has begun to read.

The copy is the command's standard input, whose offset shows how far it has come. Its messages
and exit status are passed on.
"""
import os
import shutil
import subprocess
import sys

path, size, command = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
for _ in range(50):
    with open(shutil.copy(path, path + ".cut"), "r+b", buffering=0) as copy:
        child = subprocess.Popen(command, stdin=copy, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.PIPE, preexec_fn=lambda: os.nice(8))
        while copy.tell() == 0 and child.poll() is None:
            pass
        copy.truncate(size)
        in_time = copy.tell() <= size
        said = child.communicate()[1]
    if in_time:
        sys.stderr.buffer.write(said)
        sys.exit(child.returncode)
sys.exit("the command always finished reading first")
