"""Store GPU usage in SQLite, as totals for each hour and for each run of a job."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import Refusal
from ...slurm.answers import Job
from .model import Sample
from .settings import DATABASE

FORMAT = 1
HOUR, DAY = 3600, 86400
# Durations are in seconds. In `hours` they are weighted by the fraction of the GPU that was held.
SCHEMA = f"""
BEGIN;
CREATE TABLE hours (
  hour INTEGER, gpu INTEGER, user TEXT, held REAL, used REAL, outside REAL, PRIMARY KEY (hour, gpu, user)
) WITHOUT ROWID;
CREATE TABLE runs (
  job INTEGER, start INTEGER, gpu INTEGER, user TEXT, name TEXT, partition TEXT, model TEXT, part REAL,
  gpu_mib INTEGER, asked_mib INTEGER, last INTEGER, held REAL, measured REAL, used REAL, idle REAL,
  peak_gpu_mib INTEGER, peak_mib INTEGER, PRIMARY KEY (job, start, gpu)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
ADD_HOUR = """
INSERT INTO hours VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (hour, gpu, user)
DO UPDATE SET held = held + excluded.held, used = used + excluded.used, outside = outside + excluded.outside
"""
ADD_RUN = """
INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (job, start, gpu)
DO UPDATE SET last = excluded.last, held = held + excluded.held, measured = measured + excluded.measured,
  used = used + excluded.used, idle = idle + excluded.idle, peak_gpu_mib = max(peak_gpu_mib, excluded.peak_gpu_mib),
  peak_mib = max(peak_mib, excluded.peak_mib)
"""
# While the file cannot be written, up to this many rows are kept in memory: about three hours of eight GPUs.
MAX_PENDING_ROWS = 20000


def check_format(connection: sqlite3.Connection, path: str) -> int:
    found = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if found > FORMAT:
        raise Refusal(f"{path} has format {found}, from a later release of gpunode.hpc. Run that release's site.yml.")
    return found


@contextlib.contextmanager
def reading(path: str = DATABASE) -> Iterator[sqlite3.Connection]:
    if not os.path.exists(path):
        raise Refusal("No use of the GPUs has been recorded on this host. The role gpu_monitor records it.")
    if not os.access(path, os.R_OK):
        raise Refusal("Slurm's PrivateData hides other users' jobs here, so only root can read the records.")
    try:
        with contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as connection:
            check_format(connection, path)
            connection.row_factory = sqlite3.Row
            yield connection
    except sqlite3.Error as error:
        raise Refusal(f"{path} cannot be read: {error}. The sampler replaces a damaged file by itself.") from error


class Writer:
    def __init__(self, retention_days: int, path: str = DATABASE) -> None:
        self.retention_days, self.path, self.pruned = retention_days, path, 0.0
        self.pending: list[tuple[str, tuple[Any, ...]]] = []

    def add(self, sample: Sample, seconds: float, jobs: Mapping[int, Job], resident_mib: Mapping[int, int]) -> None:
        """Queue the rows for a sample, which represents the preceding `seconds`."""
        now = int(sample["time"])
        for card in (card for card in sample["gpus"] if card["type"]):
            where = (now - now % HOUR, card["index"])
            for user in {process["user"] for process in card["outside"]}:
                self.pending.append((ADD_HOUR, (*where, user, 0, 0, seconds)))
            for each in card["jobs"]:
                job, held = jobs[each["id"]], max(0, min(seconds, sample["time"] - each["start"]))
                used, measured = held * (each["utilization"] or 0) / 100, held * (each["utilization"] is not None)
                self.pending.append((ADD_HOUR, (*where, job.user, held * each["part"], used * each["part"], 0)))
                labels = (job.user, job.name[:200], job.partition, ", ".join(each["mig"]) or card["name"])
                sizes = (each["part"], card["memory_mib"], job.request.memory_mib // max(1, job.request.node_count))
                times = (now, held, measured, used, held * bool(each["idle_since"]))
                peaks = (each["memory_used_mib"] or 0, resident_mib.get(job.id, 0))
                self.pending.append((ADD_RUN, (*job.run, card["index"], *labels, *sizes, *times, *peaks)))
        del self.pending[:-MAX_PENDING_ROWS]

    def write(self, now: float, is_private: bool) -> None:
        os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600))
        os.chmod(self.path, 0o600 if is_private else 0o644)
        with contextlib.closing(sqlite3.connect(self.path, timeout=1)) as connection:
            if not check_format(connection, self.path):
                connection.executescript(SCHEMA)
            is_due = abs(now - self.pruned) > DAY
            with connection:
                for statement, row in self.pending:
                    connection.execute(statement, row)
                if is_due:
                    connection.execute("DELETE FROM hours WHERE hour < ?", [now - self.retention_days * DAY])
                    connection.execute("DELETE FROM runs WHERE last < ?", [now - self.retention_days * DAY])
        self.pending, self.pruned = [], now if is_due else self.pruned

    def flush(self, now: float, is_private: bool) -> str | None:
        """Write the queued rows, and return a message if that fails. A damaged file is renamed, to start a new one."""
        try:
            self.write(now, is_private)
        except (OSError, Refusal, sqlite3.OperationalError) as error:
            return f"Usage is not being recorded: {error}"
        except sqlite3.DatabaseError as error:
            os.replace(self.path, f"{self.path}.damaged")
            return f"The usage records were damaged ({error}), and are kept as {self.path}.damaged."
        return None
