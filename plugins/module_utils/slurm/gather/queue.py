"""Gather the jobs that a change could harm."""

from __future__ import annotations

import contextlib
from pathlib import Path

from ..answers import Job
from ..client import Slurm, SlurmError
from ..model import Jobs

# A job_state file of up to this size holds no jobs.
EMPTY_STATE_BYTES = 100


def grouped(listed: list[Job]) -> list[Jobs]:
    alike: dict[object, list[Job]] = {}
    for job in listed:
        alike.setdefault((job.user, job.is_waiting, job.partition, job.nodes, job.request), []).append(job)
    return [
        Jobs(
            ids=[str(job.id) for job in (first, *others)],
            user=first.user,
            waiting=first.is_waiting,
            partitions=first.partition.split(","),
            nodes=list(first.nodes),
            node_count=first.request.node_count,
            cpus=first.request.cpus,
            memory_mib=first.request.memory_mib,
            minutes=first.request.minutes,
            gres=dict(first.request.gres),
            features=first.request.features,
        )
        for first, *others in alike.values()
    ]


def jobs(slurm: Slurm) -> list[Jobs] | None:
    """Return the jobs of this host's slurmctld, or None if it does not answer but has saved jobs on disk."""
    if "slurmctld" not in slurm.daemons():
        return []
    if slurm.controller_runs_here():
        with contextlib.suppress(SlurmError):
            # A job that is completing has nothing left to lose.
            return grouped([job for job in slurm.users_jobs() if job.state != "COMPLETING"])
    saved = Path(slurm.config().state_folder, "job_state")
    return None if saved.exists() and saved.stat().st_size > EMPTY_STATE_BYTES else []
