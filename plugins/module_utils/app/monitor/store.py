"""Store GPU usage in SQLite, as totals for each hour and for each run of a job."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

from ...errors import Refusal
from ...slurm.answers import Job, is_own_job
from . import salvage
from .model import Sample
from .settings import DATABASE

FORMAT = 1
HOUR, DAY, WEEK = 3600, 86400, 7 * 86400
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


def trusted_time(connection: sqlite3.Connection, now: float) -> float:
    """Return the time from which the age of records is counted.

    A long gap in the records may mean that the clock has jumped. For a week, the start of that gap then counts.
    """
    (before,) = connection.execute("SELECT max(hour) FROM hours WHERE hour <= ?", [now - WEEK]).fetchone()
    (after,) = connection.execute("SELECT min(hour) FROM hours WHERE hour > ?", [now - WEEK]).fetchone()
    return float(before) if before and min(after or now, now) - before > WEEK else now


class Writer:
    def __init__(self, retention_days: int, path: str = DATABASE) -> None:
        self.retention_days, self.path, self.pruned = retention_days, path, 0.0
        self.checked, self.modified = 0.0, 0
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
                if not is_own_job(job.user, job.name, now - each["start"]):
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
            # Reading is enough to find damage, and writing may never touch the damaged page.
            if abs(now - self.checked) > HOUR or os.stat(self.path).st_mtime_ns != self.modified:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
                if verdict != "ok":
                    raise sqlite3.DatabaseError(" ".join(verdict.split()))
                self.checked = now
            is_due = abs(now - self.pruned) > DAY
            with connection:
                for statement, row in self.pending:
                    connection.execute(statement, row)
                if is_due:
                    oldest = trusted_time(connection, now) - self.retention_days * DAY
                    connection.execute("DELETE FROM hours WHERE hour < ?", [oldest])
                    connection.execute("DELETE FROM runs WHERE last < ?", [oldest])
        self.modified = os.stat(self.path).st_mtime_ns
        self.pending, self.pruned = [], now if is_due else self.pruned

    def flush(self, now: float, is_private: bool) -> str | None:
        """Write the queued rows, and return a message if that fails. A damaged or locked file is replaced."""
        problem = None
        try:
            try:
                self.write(now, is_private)
                return None
            except sqlite3.OperationalError as error:
                if "locked" not in str(error):
                    raise
                salvage.leave_readers_behind(self.path)
            except sqlite3.DatabaseError as error:
                kept = salvage.rescue(self.path, SCHEMA)
                problem = (
                    f"The usage records were damaged ({error}). What could be read is saved, and the file is {kept}."
                )
            self.write(now, is_private)
        except (OSError, Refusal, sqlite3.Error) as error:
            return f"Usage is not being recorded: {error}"
        return problem
