"""Start the daily care of the disks from the sampler: the clean-up, the expiry and the scan."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from ...slurm.paths import COMMAND
from ...system import process, records

STAMP = f"{records.MONITOR_FOLDER}/disk-care-started"
LOCK = f"{records.MONITOR_FOLDER}/disk-care-lock"
HOUR, DAY = 3600, 86400


@contextlib.contextmanager
def alone() -> Iterator[bool]:
    """Try to take the lock without waiting, and yield whether that has worked."""
    with open(os.open(LOCK, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def start_if_due(is_filling: bool, now: float) -> None:
    """Start it after a boot and then daily, or hourly while a disk is filling."""
    with contextlib.suppress(FileNotFoundError):
        if abs(now - os.stat(STAMP).st_mtime) < (HOUR if is_filling else DAY):
            return
    with alone() as has_ended:
        if not has_ended:
            return
    Path(STAMP).touch()
    # It must not stay the sampler's child, which would take a process that waits for a disk for a stuck nvidia-smi.
    process.run(["setsid", "--fork", "nice", "-n10", "ionice", "--ignore", "--class=idle", COMMAND, "disk-care"])


def make_due() -> None:
    Path(STAMP).unlink(missing_ok=True)
