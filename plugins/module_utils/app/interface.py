"""All that the collection uses of the application. No other file of it is imported from outside its folder."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from ..system import records
from .monitor import disk_care, disks, settings, state
from .monitor.settings import DATABASE, Settings
from .monitor.state import IDLE_SAMPLES, health, is_stale, latest_sample, offline_by_admin
from .notify import sending
from .notify import settings as notify_settings
from .notify.outbox import Outbox
from .storage import folders as storage_folders
from .storage import quotas
from .storage import settings as storage_settings

__all__ = [
    "DATABASE",
    "IDLE_SAMPLES",
    "Outbox",
    "Settings",
    "disk_care",
    "disks",
    "health",
    "is_stale",
    "latest_sample",
    "notify_settings",
    "offline_by_admin",
    "quotas",
    "sending",
    "settings",
    "storage_folders",
    "storage_settings",
]


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Keep the sampler and the health check from using the driver, and from changing which GPUs are blocked."""
    with state.locked(state.DRIVER_LOCK), state.locked():
        yield


def has_offline_gpus() -> bool:
    return bool(state.health()["offline"] or state.health()["placeholders"] or state.offline_by_admin())


def forget_offline_gpus() -> None:
    records.forget(state.OFFLINE_RECORD)
    records.forget(state.OFFLINE_RECORD, records.MONITOR_FOLDER)
    records.forget("health", records.MONITOR_FOLDER)


def forget_samples() -> None:
    """Delete the last sample and its metrics, which would suggest that a stopped sampler had failed."""
    chosen = settings.load()
    records.forget("sample", records.MONITOR_FOLDER)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(settings.metrics_path(chosen.metrics_folder if chosen else ""))


def hourly_use(start: int, end: float, path: str = DATABASE) -> dict[tuple[int, int], list[float]]:
    """Return the seconds for which each GPU was held and used, by its index and the hour's timestamp."""
    # Only the report needs SQLite.
    from .monitor import store

    query = "SELECT gpu, hour, sum(held), sum(used) FROM hours WHERE hour BETWEEN ? AND ? GROUP BY gpu, hour"
    with store.reading(path) as connection:
        return {(gpu, hour): parts for gpu, hour, *parts in connection.execute(query, (start, end))}
