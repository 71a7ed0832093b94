"""Let a service of the command gpunode follow the command's upgrades."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...slurm.paths import COMMAND
from ...system import files


def rounds(subcommand: str) -> Iterator[None]:
    """Yield until the launcher changes. Then run the subcommand of the new version, or end if there is none."""
    launcher = files.read(COMMAND)
    while files.read(COMMAND) == launcher:
        yield
    if os.path.exists(COMMAND):
        os.execv(COMMAND, [COMMAND, subcommand])
