"""Keep a checkpoint of the files that a change replaces, and go back to it if the change fails."""

from __future__ import annotations

import contextlib
import os

from ..errors import Refusal
from ..system import files, records
from ..system import services as system_services
from . import database, paths, record, services
from .check import Checker, DrainedError
from .install import CHECKPOINT, Install
from .model import ConfigRecord


def begin(slurm: Install, planned: ConfigRecord, checkpoint: bool) -> dict[str, bool]:
    """A checkpoint that an interrupted run left behind stays, because it has the last files that worked."""
    if checkpoint:
        known = slurm.managed_files()
        new = files.observe_files(path for path in planned["site_files"] if path not in known)
        kept = records.load(CHECKPOINT) or {"files": files.observe_files(known), "config": slurm.record()}
        records.save(CHECKPOINT, files={**new, **kept["files"]}, config=kept.get("config"))
    records.save(record.NAME, config=planned)
    return {}


def keep(_slurm: Install) -> dict[str, bool]:
    records.forget(CHECKPOINT)
    return {}


def undo(slurm: Install) -> dict[str, object]:
    checkpoint = records.load(CHECKPOINT)
    if not checkpoint:
        return {"outcome": ""}
    # The daemons stop while the files still say where their pid files are.
    for name in reversed(paths.DAEMONS):
        system_services.stop(services.describe(slurm)[name])
    for path in slurm.managed_files():
        kept = checkpoint["files"].get(path)
        if kept and files.read(path) != kept["content"]:
            files.write(path, kept["content"].encode(), int(kept["mode"], 8))
        elif not kept and os.path.exists(path):
            os.unlink(path)
    records.save(record.NAME, config=checkpoint.get("config"))
    outcome = "The previous files are back, and Slurm runs on them."
    try:
        resume(slurm)
        with contextlib.suppress(DrainedError):
            Checker(slurm).await_node(may_resume=True, undone=True)
    except Refusal as refusal:
        outcome = f"The previous files are back, but they fail too: {refusal}"
    records.forget(CHECKPOINT)
    return {"changed": True, "outcome": outcome}


def pause(slurm: Install) -> dict[str, bool]:
    """Stop slurmctld. Jobs keep running, and those that end keep trying to report it."""
    return {"changed": system_services.stop(services.describe(slurm)["slurmctld"])}


def resume(slurm: Install) -> dict[str, bool]:
    """Run the daemons that the files in place call for."""
    daemons = slurm.daemons()
    if "slurmdbd" in daemons:
        system_services.start([database.SERVER, services.describe(slurm)["slurmdbd"]])
    return services.start(slurm, daemons, may_reload=False)
