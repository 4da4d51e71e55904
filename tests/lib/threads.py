"""Holds trace-dump on many threads against trace-dump on one."""
import subprocess


def dump(options, path, piped):
    with open(path, "rb") as file:
        done = subprocess.run(["trace-dump", *options, "-" if piped else path], capture_output=True,
                              input=file.read() if piped else b"", timeout=120, check=False)
    return done.returncode, done.stderr, done.stdout


def same_on_threads(chance, path, *options, piped=False):
    """Returns the status, messages and records. A piece is a 128th of the memory of -S."""
    memory = ["-S", chance.choice(["8K", "40K", "100K", "500K"])]
    threads = ["-j", chance.choice(["2", "3", "9"])]
    wanted = dump(["-j", "1", *memory, *options], path, piped)
    got = dump([*threads, *memory, *options], path, piped)
    assert got[:2] == wanted[:2], (threads, memory, got[:2], wanted[:2])
    assert got[2] == wanted[2], (threads, memory, "the records differ")
    return got
