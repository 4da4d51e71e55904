"""Compares pipelines on real traces with the tables in a data folder's expected/."""
import os
import shlex
import sys
import tempfile

from records import from_text, output_of, same


class Trace:
    """One file's records, dumped and linked once."""

    def __init__(self, path, folder):
        self.path = shlex.quote(path)
        self.records = os.path.join(folder, path.replace("/", "_"))
        output_of(f"trace-dump {self.path} | trace-link >{self.records}")

    def rows(self, pipeline):
        return from_text(output_of(f"<{self.records} {pipeline}"))

    def row(self, pipeline):
        """The only record of a summary, or none."""
        rows = self.rows(pipeline)
        assert len(rows) <= 1, pipeline
        return rows[0] if rows else {}


def agree(got, wanted, columns):
    """`columns` maps each expected column to ours. Order does not count."""
    same(sorted([row.get(ours, "") for ours in columns.values()] for row in got),
         sorted([row[theirs] for theirs in columns] for row in wanted), ",".join(columns))


def named(names, **renamed):
    return {**{name: name for name in names.split()}, **renamed}


def check_tables(checks):
    """For each table named after the folder on the command line, checks each file's rows."""
    data, traces = sys.argv[1], {}
    with tempfile.TemporaryDirectory() as folder:
        for table in sys.argv[2:]:
            with open(f"{data}/expected/{table}.tsv", encoding="utf-8") as file:
                rows = [row for row in from_text(file.read()) if row.get("view", "all") == "all"]
            assert rows, table
            for name in dict.fromkeys(row["file"] for row in rows):
                print(table, name, flush=True)
                if name not in traces:
                    traces[name] = Trace(f"{data}/{name}", folder)
                checks[table.replace("-", "_")](traces[name],
                                                [r for r in rows if r["file"] == name])
