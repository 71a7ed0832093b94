"""The facts that the role gpu_access plans from."""

from __future__ import annotations

from typing import TypedDict

from ..slurm.model import LeftOut
from ..system.model import FileState


class AccessFacts(TypedDict):
    can_restrict: bool  # systemd is running, and cgroups are writable
    files: dict[str, FileState]
    folders: dict[str, str]
    user_ids: dict[str, int]  # the ids of the exempt users that exist on the host
    left_out: list[LeftOut]
    bypasses: list[str]
    checked: str | None  # the fingerprint of the rules that systemd has loaded and that passed their check
