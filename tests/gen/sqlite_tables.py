"""Writes a database from tables of rows."""
import sqlite3


class Strings(dict):
    """Gives each text an id."""

    def __missing__(self, text):
        self[text] = len(self)
        return self[text]

    def rows(self):
        return [(number, text) for text, number in self.items()]


def write(path, schema, tables):
    """`schema` has each table's columns as SQL, and `tables` its rows."""
    database = sqlite3.connect(path)
    database.execute("PRAGMA synchronous = OFF")
    for name, columns in schema.items():
        database.execute(f"CREATE TABLE {name} ({columns})")
        marks = ",".join("?" * (columns.count(",") + 1))
        database.executemany(f"INSERT INTO {name} VALUES ({marks})", tables[name])
    database.commit()
    database.close()
