"""Begin a change: keep a checkpoint of the files that it replaces."""

from __future__ import annotations

import contextlib

from ...system import files, records
from .. import record
from ..client import DaemonError, Slurm
from ..install import CHECKPOINT
from ..model import ConfigRecord
from . import limits, protection


def begin(slurm: Slurm, planned: ConfigRecord, checkpoint: bool, renew: bool) -> dict[str, object]:
    """Start a change: save a checkpoint and the new record, block new jobs, and return the state of the queue.

    A checkpoint left by an interrupted run has the last files that worked, so it is kept unless `renew` is set.
    """
    answers = slurm.controller_runs_here()
    if checkpoint:
        known = slurm.managed_files()
        new = files.observe_files(path for path in planned["site_files"] if path not in known)
        earlier = slurm.checkpoint()
        # If a run that replaced Slurm was killed, and the new one answers, there is no way back.
        kept = ({} if renew or (answers and "replaced" in earlier) else earlier) or {
            "files": files.observe_files(known),
            "config": slurm.record(),
            "qos_limits": limits.in_force(slurm) if answers else None,
        }
        records.save(CHECKPOINT, **{**kept, "files": {**new, **kept["files"]}})
    record.save(planned)
    # A slurmctld that hangs is about to be restarted, and starts no job meanwhile.
    with contextlib.suppress(DaemonError):
        if checkpoint and answers:
            protection.forget_old_reasons(slurm)
            protection.hold_new_starts(slurm)
        return {"queue": protection.states(slurm) if answers else {}}
    return {"queue": {}}
