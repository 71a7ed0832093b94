"""The small files through which the sampler, the health check and the command gpunode work together."""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

from ..system import kernel, records
from ..system.records import MONITOR_FOLDER
from .model import HealthState, Sample

# It outlasts a reboot, unlike the others.
BY_ADMIN = "gpu-offline"
# A sample is stale after three intervals, and this much time for a slow driver.
GRACE_SECONDS = 30


def make_folder() -> None:
    os.makedirs(MONITOR_FOLDER, exist_ok=True)
    os.chmod(MONITOR_FOLDER, 0o755)


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """Whoever asks the driver or changes what is offline holds this. Only root can open the file."""
    make_folder()
    with open(os.open(f"{MONITOR_FOLDER}/lock", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as lock:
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
    """A full disk must not stop the health check, which can work the state out again."""
    if known != health():
        with contextlib.suppress(OSError):
            records.save("health", MONITOR_FOLDER, 0o644, **known)


def offline_by_admin() -> dict[str, str]:
    return dict(records.load(BY_ADMIN).get("reasons", {}))


def save_offline_by_admin(reasons: dict[str, str]) -> None:
    records.save(BY_ADMIN, records.FOLDER, 0o644, reasons=reasons)


def latest_sample() -> Sample | None:
    return records.load("sample", MONITOR_FOLDER).get("sample")


def save_sample(sample: Sample) -> None:
    records.save("sample", MONITOR_FOLDER, 0o644, sample=sample)


def is_stale(sample: Sample, now: float | None = None) -> bool:
    return abs((now or time.time()) - sample["time"]) > 3 * sample["interval"] + GRACE_SECONDS
