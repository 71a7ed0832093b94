"""Replace the usage database with a copy: of what can still be read, or of a file that a reader keeps locked."""

from __future__ import annotations

import contextlib
import itertools
import os
import sqlite3
from collections.abc import Iterator

from ...system import files

# For each table, the first column of its key, and the distance between two values of that column.
KEYS = {"hours": ("hour", 3600), "runs": ("job", 1)}
# Each damaged page costs a failed query for each of its keys. Where nothing can be read, the search stops after these.
MAX_QUERIES = 100000


@contextlib.contextmanager
def replacement(path: str) -> Iterator[sqlite3.Connection]:
    """Yield a new database, which then takes the place of `path` in one step."""
    new = f"{path}.new"
    files.write(new, b"", 0o600)
    connection = sqlite3.connect(new)
    with contextlib.closing(connection), connection:
        yield connection
    os.replace(new, path)


def leave_readers_behind(path: str) -> None:
    """A reader's lock keeps a file from being written. That reader keeps the old file."""
    with replacement(path) as new, contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as old:
        # A backup would wait for ever for a writer.
        old.execute("BEGIN")
        old.execute("SELECT count(*) FROM sqlite_master").fetchall()
        old.backup(new)


def readable_rows(old: sqlite3.Connection, table: str) -> Iterator[tuple[object, ...]]:
    """Yield the rows that can be read, by halving each range of keys in which reading fails."""
    (column, step), ranges = KEYS[table], [(0, 1 << 32)]
    for _query in range(MAX_QUERIES):
        if not ranges:
            return
        low, high = ranges.pop(0)
        try:
            yield from old.execute(
                f"SELECT * FROM {table} WHERE {column} >= ? AND {column} < ?", (low, high)
            ).fetchall()
        except sqlite3.DatabaseError:
            middle = (low + high) // 2
            ranges += [(low, middle), (middle, high)] if high - low > step else []


def rescue(path: str, schema: str) -> str:
    """Replace a damaged file with what can be read of it. Return the name under which the damaged file is kept."""
    names = itertools.chain([f"{path}.damaged"], (f"{path}.damaged.{number}" for number in itertools.count(2)))
    kept = next(name for name in names if not os.path.lexists(name))
    with replacement(path) as new, contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as old:
        new.executescript(schema)
        with contextlib.suppress(sqlite3.DatabaseError):
            for table in KEYS:
                marks = ", ".join("?" * len(old.execute(f"SELECT * FROM {table} LIMIT 0").description))
                new.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", readable_rows(old, table))
        new.commit()
        os.link(path, kept, follow_symlinks=False)
    return kept
