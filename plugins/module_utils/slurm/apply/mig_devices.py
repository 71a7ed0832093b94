"""Create the MIG devices that the plan asks for, and restore the previous ones if the change fails."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from ...app import interface as app
from ...errors import Refusal
from ...hardware import mig
from ...hardware.model import MigLayout
from ...system import host
from .. import record
from ..client import Slurm, unless_down
from ..model import Scheduled
from ..paths import ROLE
from . import protection


def divide(slurm: Slurm, layouts: Sequence[MigLayout], in_use: bool, force: bool) -> dict[str, object]:
    """Apply the MIG layouts. On success, new jobs stay blocked until Slurm's files have been updated to match."""
    if in_use:
        unless_down(protection.hold_new_starts, slurm)
    try:
        if host.jobs_run() and not force:
            raise Refusal(f"MIG devices can change only while no job runs here. Wait, or set {ROLE}_force=true.")
        # The driver refuses some changes while the sampler has the GPU open.
        with app.paused():
            changes = [mig.apply(layout) for layout in layouts]
    except Refusal:
        with contextlib.suppress(Refusal):
            restore_layouts(slurm.record()["devices"], layouts)
        protection.allow_new_starts(slurm)
        raise
    return {"changed": any(changes), "layouts": layouts}


def restore_layouts(before: Sequence[Scheduled], changed: Sequence[MigLayout]) -> None:
    """Restore the MIG layouts of the GPUs in `changed` from `before`, the devices that Slurm had."""
    uuids = {layout["uuid"] for layout in changed}
    with app.paused():
        for layout in record.mig_layouts(before):
            if layout["uuid"] in uuids:
                mig.apply(layout)
