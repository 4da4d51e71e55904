"""The commands that write SQLite databases."""
from inputs import records


def run(bench):
    title = "tx-format -t sqlite, 3M records"
    if bench.wants(title):
        path = records(bench)
        peer = f"sqlite3 '' '.mode ascii' '.separator \\t \\n' '.import {path} records'"
        bench.beside(title, f"tx-format -t sqlite {path}", ("sqlite3 .import", peer, 1), mib=64)
    title = "rocpd-time-window -o, half of 2M events"
    if bench.wants(title):
        path = bench.input("rocpd-2M.db", 'python3 "$GEN/rocm.py" rocpd "$OUT" 95239')
        bench.beside(title, f"rocpd-time-window -i {path} --start 25% --end 75% -o {path}.half "
                     f"&& rm {path}.half", ("trace-dump", f"trace-dump {path}", 1 / 6), mib=64)
