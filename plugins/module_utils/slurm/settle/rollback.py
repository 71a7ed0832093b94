"""Keep a checkpoint of the files that a change replaces, and go back to it if the change fails."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence

from ...errors import Refusal
from ...hardware.model import MigLayout
from ...system import files, records
from ...system import services as system_services
from .. import folders, history, paths, record, services
from ..apply import controller, limits, mig_devices, protection
from ..check.daemons import Checker, DrainedError
from ..gather import queue
from ..install import CHECKPOINT, Install
from ..model import Applied, ConfigRecord


def begin(slurm: Install, planned: ConfigRecord, checkpoint: bool, renew: bool) -> dict[str, object]:
    """Start a change: save a checkpoint and the new record, block new jobs, and return the state of the queue.

    A checkpoint left by an interrupted run has the last files that worked, so it is kept unless `renew` is set.
    """
    answers = "slurmctld" in slurm.daemons() and queue.can_ask(slurm)
    if checkpoint:
        known = slurm.managed_files()
        new = files.observe_files(path for path in planned["site_files"] if path not in known)
        kept = ({} if renew else records.load(CHECKPOINT)) or {
            "files": files.observe_files(known),
            "config": slurm.record(),
            "qos_limits": limits.in_force(slurm) if answers else None,
        }
        records.save(CHECKPOINT, **{**kept, "files": {**new, **kept["files"]}})
    record.save(planned)
    if checkpoint and answers:
        protection.forget_old_reasons(slurm)
        protection.hold_new_starts(slurm)
    return {"queue": protection.states(slurm) if answers else {}}


def keep(slurm: Install, applied: Applied | None = None, unchecked: bool = False) -> dict[str, bool]:
    """Finish a change: let jobs start, delete the checkpoint, and add `applied` to the history.

    If the change is `unchecked` (no test job could run), the checkpoint stays until a later run has tested it.
    """
    protection.allow_new_starts(slurm)
    checkpoint = records.load(CHECKPOINT)
    if checkpoint and unchecked:
        records.save(CHECKPOINT, **{**checkpoint, "unchecked": True})
    else:
        records.forget(CHECKPOINT)
    if applied:
        history.add(applied)
    return {}


def undo(slurm: Install, queue_before: Mapping[str, list[str]], divided: Sequence[MigLayout]) -> dict[str, object]:
    """Restore the checkpoint and restart the daemons. `divided` has the MIG layouts that the change created."""
    checkpoint = records.load(CHECKPOINT)
    if not checkpoint:
        return {"outcome": ""}
    full = folders.without_room(slurm.config().settings, slurm.config_dir, slurm.daemons())
    if full:
        return {"outcome": f"The change is not undone, because {full[0]} is full. Make room there, and run again."}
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
    try:
        mig_devices.restore_layouts(slurm.record()["devices"], divided)
        controller.resume(slurm)
        # An earlier release knew only the limit of the QOS normal.
        earlier = checkpoint.get("qos_limits") or (checkpoint.get("gpu_limit") and {"normal": checkpoint["gpu_limit"]})
        if earlier and "slurmdbd" in slurm.daemons():
            limits.apply(slurm, earlier)
        with contextlib.suppress(DrainedError):
            Checker(slurm).await_node(may_resume=True, undone=True)
        protection.free_stuck(slurm, queue_before)
    except Refusal as refusal:
        outcome = f"The previous files are back, but they fail too: {refusal}"
    keep(slurm)
    return {"changed": True, "outcome": outcome}
