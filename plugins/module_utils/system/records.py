"""JSON records that are kept between runs, such as the files that a daemon loaded and the checks that passed."""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any

from . import files

FOLDER = "/var/lib/gpunode"
# The state of the command gpunode, which lasts until the next boot.
MONITOR_FOLDER = "/run/gpunode-monitor"
FORMAT = 1


def load(name: str, folder: str = FOLDER) -> dict[str, Any]:
    """Load a record. One that is missing, damaged or in another format loads as empty, so its work is repeated."""
    try:
        record = json.loads(files.read(f"{folder}/{name}.json") or "")
    except ValueError:
        return {}
    return record if isinstance(record, dict) and record.get("format") == FORMAT else {}


def save(name: str, folder: str = FOLDER, mode: int = 0o600, /, **content: object) -> None:
    os.makedirs(folder, mode=0o755, exist_ok=True)
    files.write(f"{folder}/{name}.json", json.dumps({"format": FORMAT, **content}, indent=2).encode(), mode)


def forget(name: str, folder: str = FOLDER) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(f"{folder}/{name}.json")
