"""What the role gpu_monitor knows of a host."""

from __future__ import annotations

from typing import TypedDict

from ..system.model import FileState


class MonitorFacts(TypedDict):
    systemd: bool
    files: dict[str, FileState]
    folders: dict[str, str]
    is_current: bool  # the sampler is running with the current settings, and starts at boot
    is_active: bool  # the sampler is running, or starts at boot
