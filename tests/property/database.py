"""Our walk of a database's pages gives what SQLite stored, and survives any damage."""
import json
import os
import sqlite3
import subprocess

from records import for_seeds, pipe, same

SCHEMA = """
CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE TASK (startNs, endNs, deviceId, streamId, taskType, globalTaskId, taskId);
CREATE TABLE COMPUTE_TASK_INFO (padding, name, globalTaskId {key});
"""


def build(random, count):
    """Returns what each task should be called, and its args."""
    if os.path.exists("a.db"):
        os.remove("a.db")
    database = sqlite3.connect("a.db")
    database.execute("PRAGMA synchronous = OFF")
    database.execute(f"PRAGMA page_size = {random.choice([512, 1024, 4096])}")
    key = random.choice(["", "INTEGER PRIMARY KEY", "INT PRIMARY KEY"]) if count < 1000 else ""
    database.executescript(SCHEMA.format(key=key))
    names = {random.getrandbits(random.choice([4, 14, 31, 62])):
             f"k{n}" + "x" * random.choice([0, 9, 470, 5000] if count < 1000 else [0])
             for n in range(20)}
    database.executemany("INSERT INTO STRING_IDS VALUES (?, ?)", [*names.items(), (-2, "task")])
    ids = random.sample(range(-count, 2 * count), count)
    if count < 1000 and random.random() < 0.5:
        ids.sort()
    wanted, kernels = [], []
    for start, task in enumerate(ids):
        # Integers of every stored width, but not the two that mean "none".
        value = random.choice([-2, 2]) * random.getrandbits(random.randrange(1, 62))
        name = random.choice([*names, None])
        database.execute("INSERT INTO TASK VALUES (?, ?, 0, 0, -2, ?, ?)",
                         (start, start, task, value))
        if name is not None:
            kernels.append((b"\0" * random.choice([0] * 30 + [700]), name, task))
        wanted.append((names.get(name, "task"), {"globalTaskId": task, "taskId": value}))
    database.executemany("INSERT INTO COMPUTE_TASK_INFO VALUES (?, ?, ?)", kernels)
    database.execute("DELETE FROM TASK WHERE startNs % 7 = 3")
    database.commit()
    database.close()
    return [row for start, row in enumerate(wanted) if start % 7 != 3]


def check_rows(random, count=300):
    wanted = build(random, count)
    same([(row["name"], json.loads(row["args"])) for row in pipe("trace-dump a.db")], wanted)


def check_damage(random):
    build(random, 60)
    with open("a.db", "rb") as file:
        whole = file.read()
    for _ in range(10):
        damaged = bytearray(whole)
        for _ in range(random.choice([1, 4, 40])):
            # The first bytes of a page hold its structure.
            page = random.randrange(0, len(whole), 512)
            damaged[max(16, page + random.randrange(random.choice([16, 512])))] = random.choice(
                [0, 1, 2, 5, 13, 255, random.randrange(256)])
        done = subprocess.run(["trace-dump"], input=damaged, capture_output=True, timeout=20)
        assert done.returncode == 0 or (done.returncode == 2 and done.stderr), done.stderr


for_seeds(12, check_rows)
for_seeds(1, lambda random: check_rows(random, 20000))  # an index that spools
for_seeds(int(os.environ.get("DAMAGE_SEEDS", 8)), check_damage)
