"""A database reads as what SQLite stored, by our scanner or through SQLite, and survives damage.

database.py live [READS]: a database that is being written reads as one of its committed states.
"""
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time

from records import for_seeds, pipe, same

SCHEMA = """
CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE TASK (startNs, endNs, deviceId, streamId, taskType, globalTaskId, taskId);
CREATE TABLE COMPUTE_TASK_INFO (padding, name, globalTaskId {key});
"""


def remove_database():
    for name in "a.db", "a.db-wal", "a.db-shm":
        if os.path.exists(name):
            os.remove(name)


def build(random, count):
    """Returns what each task should be called, and its args."""
    remove_database()
    database = sqlite3.connect("a.db")
    database.execute("PRAGMA synchronous = OFF")
    database.execute(f"PRAGMA page_size = {random.choice([512, 1024, 4096])}")
    database.execute(f"PRAGMA encoding = '{random.choice(['UTF-8', 'UTF-8', 'UTF-16'])}'")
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
    for table in "STRING_IDS", "TASK", "COMPUTE_TASK_INFO":
        if random.random() < 0.2:
            database.execute(f"ALTER TABLE {table} RENAME TO under_{table}")
            database.execute(f"CREATE VIEW {table} AS SELECT * FROM under_{table}")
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


def write_until(stop, ready, mode, reopens, checkpoints):
    """Each commit adds a task with a new string, and gives every task the number of tasks."""
    database, count = None, 3000
    while not stop.is_set():
        if not database:
            database = sqlite3.connect("a.db", timeout=60)
            database.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = {mode};"
                                   f"PRAGMA wal_autocheckpoint = {20 if checkpoints else 0}")
        count += 1
        database.execute("INSERT INTO STRING_IDS VALUES (?, 'task')", (count,))
        database.execute("INSERT INTO TASK VALUES (?1, ?1, 0, 0, ?1, ?1, 0)", (count,))
        database.execute("UPDATE TASK SET taskId = ?", (count,))
        database.commit()
        ready.set()
        if reopens:
            database = database.close()
        time.sleep(0.001)


def check_live(reads, mode, reopens, checkpoints):
    remove_database()
    database = sqlite3.connect("a.db")
    database.executescript(SCHEMA.format(key="") + "INSERT INTO STRING_IDS VALUES (0, 'task')")
    database.executemany("INSERT INTO TASK VALUES (?1, ?1, 0, 0, 0, ?1, 0)", zip(range(3000)))
    database.commit()
    database.close()
    stop, ready, outcomes = threading.Event(), threading.Event(), []
    writer = threading.Thread(target=write_until, daemon=True,
                              args=(stop, ready, mode, reopens, checkpoints))
    writer.start()
    assert ready.wait(60)
    for _ in range(reads):
        done = subprocess.run(["trace-dump", "a.db"], capture_output=True, text=True, timeout=60)
        tasks = done.stdout.count('"taskId":')
        whole = tasks and done.stdout.count(f'"taskId":{tasks}}}') == tasks
        outcomes.append(done.stderr if done.returncode else "committed" if whole else "never was")
    assert writer.is_alive()
    stop.set()
    writer.join()
    # Nothing can hold off the checkpoints of a writer that comes after the reader.
    if reopens and checkpoints:
        outcomes = [text for text in outcomes if "changed the database while" not in text]
    same(outcomes, ["committed"] * len(outcomes))


if sys.argv[1:2] == ["live"]:
    for writing in ("WAL", False, True), ("WAL", True, False), ("WAL", True, True), \
            ("DELETE", False, False):
        check_live(int(sys.argv[2]) if sys.argv[2:] else 10, *writing)
else:
    for_seeds(12, check_rows)
    for_seeds(1, lambda random: check_rows(random, 20000))  # an index that spills
    for_seeds(int(os.environ.get("DAMAGE_SEEDS", 8)), check_damage)
