"""The state files that the sampler, the health check and the command gpunode share."""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path

from ...errors import Refusal
from ...slurm.paths import BLOCKED_FLAG
from ...system import kernel, records
from ...system.records import MONITOR_FOLDER
from .model import HealthState, Sample

# The record of the GPUs that an admin took offline. Unlike the other records here, it survives a reboot.
OFFLINE_RECORD = "gpu-offline"
# The lock for querying the driver, which may hang. Nothing that a job waits for takes it.
DRIVER_LOCK = "driver-lock"
# A sample is stale after three intervals plus this allowance for a slow driver.
GRACE_SECONDS = 30
# A job is shown as idle after this many samples in which it did nothing.
IDLE_SAMPLES = 3


def make_folder() -> None:
    os.makedirs(MONITOR_FOLDER, exist_ok=True)
    os.chmod(MONITOR_FOLDER, 0o755)


@contextlib.contextmanager
def locked(name: str = "lock") -> Iterator[None]:
    """Hold the lock for changing which GPUs are blocked, or another one. Only root can open the lock files."""
    make_folder()
    with open(os.open(f"{MONITOR_FOLDER}/{name}", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def health() -> HealthState:
    boot = kernel.boot_id()
    fresh = HealthState(
        boot=boot,
        sequence=-1,
        xids={},
        faults={},
        accepted={},
        offline={},
        occupied={},
        occupied_files=[],
        told=[],
        placeholders=[],
        driver_fault=None,
        mig_fault=None,
        drained=None,
    )
    stored = records.load("health", MONITOR_FOLDER)
    if stored.pop("format", None) and stored.get("boot") == boot:
        fresh.update(stored)  # type: ignore[typeddict-item]
    return fresh


def save_health(known: HealthState) -> None:
    """Save the state if it has changed. A full disk is ignored, because the health check can recompute the state."""
    if known != health() or bool(known["offline"] or known["occupied"]) != os.path.exists(BLOCKED_FLAG):
        with contextlib.suppress(OSError):
            records.save("health", MONITOR_FOLDER, 0o644, **known)
            if known["offline"] or known["occupied"]:
                Path(BLOCKED_FLAG).touch()
            else:
                Path(BLOCKED_FLAG).unlink(missing_ok=True)


def offline_by_admin() -> dict[str, str]:
    return dict((records.load(OFFLINE_RECORD, MONITOR_FOLDER) or records.load(OFFLINE_RECORD)).get("reasons", {}))


def save_offline_by_admin(reasons: dict[str, str]) -> None:
    """While the disk is full, the record is kept in memory, and `retry_saving` tries again."""
    try:
        records.save(OFFLINE_RECORD, records.FOLDER, 0o644, reasons=reasons)
    except OSError:
        records.save(OFFLINE_RECORD, MONITOR_FOLDER, 0o644, reasons=reasons)
    else:
        records.forget(OFFLINE_RECORD, MONITOR_FOLDER)


def retry_saving() -> None:
    if records.load(OFFLINE_RECORD, MONITOR_FOLDER):
        save_offline_by_admin(offline_by_admin())


def latest_sample() -> Sample | None:
    return records.load("sample", MONITOR_FOLDER).get("sample")


def save_sample(sample: Sample) -> None:
    records.save("sample", MONITOR_FOLDER, 0o644, sample=sample)


def is_stale(sample: Sample, now: float | None = None) -> bool:
    return abs((now or time.time()) - sample["time"]) > 3 * sample["interval"] + GRACE_SECONDS


def require_readable() -> None:
    """A record that cannot be read would load as empty, and busy or offline GPUs would then seem free."""
    for folder in (records.FOLDER, MONITOR_FOLDER):
        if os.path.exists(folder) and not os.access(folder, os.X_OK):
            raise Refusal(
                f"You may not read {folder}, so the state of the GPUs is unknown. The admin can run site.yml."
            )
