"""End a change: keep it, or go back to the checkpoint."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence

from ...errors import Refusal
from ...hardware.model import MigLayout
from ...system import files, records
from ...system import services as system_services
from .. import folders, history, paths, record, services
from ..apply import controller, limits, mig_devices, protection, switch
from ..check.daemons import Checker, DrainedError
from ..client import Slurm
from ..install import CHECKPOINT
from ..model import Applied


def keep(slurm: Slurm, applied: Applied | None = None, unchecked: bool = False) -> dict[str, bool]:
    """Finish a change: let jobs start, delete the checkpoint, and add `applied` to the history.

    If the change is `unchecked` (no test job could run), the checkpoint stays until a later run has tested it.
    """
    protection.allow_new_starts(slurm)
    checkpoint = slurm.checkpoint()
    # Once jobs use a new Slurm, its backups are out of date.
    if checkpoint and unchecked and "replaced" not in checkpoint:
        records.save(CHECKPOINT, **{**checkpoint, "unchecked": True})
    else:
        records.forget(CHECKPOINT)
    if applied:
        history.add(applied)
    return {}


def undo(
    slurm: Slurm, queue_before: Mapping[str, list[str]], divided: Sequence[MigLayout], switched: bool
) -> dict[str, object]:
    """Restore the checkpoint and restart the daemons.

    `divided` has the MIG layouts that the change created, and `switched` says that this run has replaced Slurm itself.
    """
    checkpoint = slurm.checkpoint()
    if not checkpoint:
        return {"outcome": ""}
    full = folders.without_room(slurm.config().settings, slurm.config_dir, slurm.daemons())
    if full:
        return {"outcome": f"The change is not undone, because {full[0]} is full. Make room there, and run again."}
    if "replaced" in checkpoint:
        obstacle = switch.why_not_back(slurm, checkpoint["replaced"], queue_before if switched else None)
        if obstacle:
            keep(slurm)
            return {"outcome": f"The upgrade is not undone, because {obstacle}. Correct the fault, and run again."}
        switch.go_back(slurm, checkpoint["replaced"])
    # Stop the daemons first, while slurm.conf still names the pid files that they use.
    for name in reversed(paths.DAEMONS):
        system_services.stop(services.describe(slurm)[name])
    for path in slurm.managed_files():
        kept = checkpoint["files"].get(path)
        if kept and files.read(path) != kept["content"]:
            files.write(path, kept["content"].encode(), int(kept["mode"], 8))
        elif not kept and os.path.exists(path):
            os.unlink(path)
    record.save(checkpoint.get("config"))
    outcome = "The previous files are back, and Slurm runs on them."
    if "replaced" in checkpoint:
        slurm = Slurm.find(to_set_up=True)
        outcome = f"Slurm {checkpoint['replaced']['version']} is back, with its files, its queue and its history."
    try:
        mig_devices.restore_layouts(slurm.record()["devices"], divided)
        controller.resume(slurm)
        if checkpoint.get("qos_limits") and "slurmdbd" in slurm.daemons():
            limits.apply(slurm, checkpoint["qos_limits"])
        with contextlib.suppress(DrainedError):
            Checker(slurm).await_node(may_resume=True, undone=True)
        protection.free_stuck(slurm, queue_before)
    except Refusal as refusal:
        outcome = f"The previous files are back, but they fail too: {refusal}"
    keep(slurm)
    return {"changed": True, "outcome": outcome}
