"""The sampler's settings and the paths of its files."""

from __future__ import annotations

import configparser
import os
from typing import NamedTuple

from ...system import files, records

FILE = "/etc/gpunode/monitor.ini"
SERVICE = "gpunode-sampler"
UNIT = f"/etc/systemd/system/{SERVICE}.service"
PID_FILE = f"{records.MONITOR_FOLDER}/sampler.pid"
DATABASE = f"{records.FOLDER}/usage.sqlite"
# The folder that the node exporter of Debian and Ubuntu reads.
EXPORTER_FOLDER = "/var/lib/prometheus/node-exporter"
METRICS_NAME = "gpunode.prom"


class Settings(NamedTuple):
    interval: int
    retention_days: int
    metrics_folder: str
    idle_warn_seconds: int  # 0 turns the warning off
    idle_cancel_seconds: int
    idle_exempt_users: list[str]


def load() -> Settings | None:
    """Return the settings, or None if the sampler is turned off."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(files.read(FILE) or "")
    if not parser.has_section("sampler"):
        return None
    given = parser["sampler"]
    return Settings(
        interval=int(given["interval"]),
        retention_days=int(given["retention_days"]),
        metrics_folder=given["metrics_folder"],
        idle_warn_seconds=int(given["idle_warn_seconds"]),
        idle_cancel_seconds=int(given["idle_cancel_seconds"]),
        idle_exempt_users=given["idle_exempt_users"].split(),
    )


def metrics_path(folder: str) -> str:
    """Return the metrics file's path. By default it is in the packaged node exporter's folder, if that exists."""
    usual = EXPORTER_FOLDER if os.path.isdir(EXPORTER_FOLDER) else records.MONITOR_FOLDER
    return f"{folder or usual}/{METRICS_NAME}"
